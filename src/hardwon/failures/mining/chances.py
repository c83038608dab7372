"""How likely a proposed fix is real, and worth keeping for another time. `benchmarks/fixes.py` fits the weights."""

import json
import math
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

from hardwon.failures.mining.alignment import advised, akin, blamed, likeness, same_input
from hardwon.failures.mining.error_kinds import is_outside
from hardwon.failures.mining.purposes import Purpose, purpose_of
from hardwon.failures.mining.retries import Retry
from hardwon.failures.mining.steps import NAMES_THE_FILE

Signals = Mapping[str, float]
Weights = Mapping[str, Mapping[str, float]]
"""By question, `real` or `reusable`, and then by signal."""


@cache
def fitted_weights() -> Weights:
    return json.loads(files("hardwon.failures.mining").joinpath("weights.json").read_text(encoding="utf-8"))


def chance(signals: Signals, weights: Mapping[str, float]) -> float:
    return 1 / (1 + math.exp(-sum(weight * signals[name] for name, weight in weights.items())))


def signals_of(retry: Retry, distance: int, interrupted: bool) -> Signals:
    """`distance` counts the commands since the failure, looking around aside. No signal names a tool."""
    failed, run, job, fix = retry.failed, retry.run, retry.job, retry.fix
    culprit, purpose = failed.culprit
    other = retry.checked and not retry.same_work
    alike = 1.0 if same_input(failed, run, job) else likeness(job, culprit)
    edited = any(change.path for change in fix.changes)
    return {
        "always": 1.0,
        "other work": other,
        "unchecked": not retry.checked,
        "other work, akin": other and job.tool != culprit.tool and akin(job, culprit),
        "other work, alike": other * alike,
        "other work, other purpose": other and purpose_of(job) is not purpose and not failed.unknown_task,
        "other work, next": other and distance == 1,
        "culprit guessed": failed.guessed and not (retry.same_work and run.command == failed.command),
        "edits, code not at fault": edited and not failed.about_code and fix.bearing < 2,
        "edits elsewhere": edited and failed.about_code and fix.bearing < 2,
        "loose steps": max(0, min(fix.loose, len(fix.groups) - 1)),
        "drops what is blamed": alike * bool(retry.is_step and blamed(failed, retry.change)),
        "adds what is advised": retry.is_step and advised(failed, retry.change),
        "corrects": retry.corrects,
        "corrects without misuse": retry.corrects and not failed.misused,
        "acts": retry.is_step and not retry.corrects,
        "stops in that job": not run.passed and retry.is_step and retry.checked and run.culprit[0] == job,
        "names the file": fix.bearing >= NAMES_THE_FILE,
        "unrelated": not (fix.related or retry.is_step),
        "changes": math.log(max(fix.candidates, 1)),
        "no sure change": all(change.purpose in (Purpose.RUN, Purpose.RECORD) for change in fix.changes),
        "distance": math.log(distance),
        "new request": interrupted,
        "outside": is_outside(failed.error),
        "misuse": failed.misused,
        "about code": failed.about_code,
        "inline script": bool(culprit.script) and purpose is not Purpose.RECORD,
        "recording": purpose is Purpose.RECORD,
        "conflict": failed.conflicted,
        "only edits": fix.only_edits and not retry.corrects,
    }
