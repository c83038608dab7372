"""`mem context`: what is known about a failure, with the catalog's skills that clearly fit it."""

from functools import partial

from hardwon.failures.context import look_up
from hardwon.store.store import Store
from hardwon.types.answers import SkillHit


def _clear_fits(store: Store, text: str, k: int) -> list[SkillHit]:
    from hardwon.catalog.skills import match_skills

    return match_skills(store, text, k=k, strict=True).skills


context = partial(look_up, skills=_clear_fits)
