from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML
from support.catalog import PLAYBOOKS, BrokenModel, play, write

from hardwon import PlaybookMetadata, TaskMapper
from hardwon.catalog.match.mappings import MappingsInMemory
from hardwon.errors import HardwonError, NotFound, Unavailable

PARAPHRASE = "we could do with a caching proxy for the web, please set one up"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write(tmp_path_factory.mktemp("catalog"), PLAYBOOKS)


@pytest.fixture(scope="module")
def playbooks(folder):
    found = TaskMapper.from_folder(folder).playbooks
    return [p.model_copy(update={"path": Path(p.path).relative_to(folder).as_posix()}) for p in found]


@pytest.fixture
def mapper(playbooks, embedder, folder):
    return TaskMapper(playbooks, embedder=embedder, cache=folder / "vectors.npz")


@pytest.mark.parametrize(
    ("intent", "path"),
    [
        ("roll out zulip", "zulip/main.yml"),
        ("Please tear Zulip down!", "remove_zulip.yml"),
        ("we don't need zulip any more", "remove_zulip.yml"),
        ("create a zulip backup", "zulip/backup.yml"),
        ("don't forget to back zulip up", "zulip/backup.yml"),
        ("deplyo zuilp", "zulip/main.yml"),
        ("deploy the ledger to production", "envs/prod/ledger.yml"),
        ("install the accounting app on stg", "envs/stage/ledger.yml"),
        ("reboot all servers", "ops/reboot.yml"),
        ("run x1.yml", "ops/x1.yml"),
    ],
)
def test_an_exact_match_needs_no_model(playbooks, intent, path):
    result = TaskMapper(playbooks, embedder=BrokenModel()).match(intent)
    assert (result.method, result.path, result.playbook_path, result.confidence) == ("exact", path, path, 1)


@pytest.mark.parametrize(
    ("intent", "path"),
    [
        (PARAPHRASE, "squid.yml"),
        ("save a copy of the team chat", "zulip/backup.yml"),
        ("back up zulip so that we can restore it later", "zulip/backup.yml"),
        ("staging looks fine, deploy the ledger to prod", "envs/prod/ledger.yml"),
        ("deploy the ledger to staging, not production", "envs/stage/ledger.yml"),
    ],
)
def test_other_words_are_matched_by_meaning(mapper, intent, path):
    result = mapper.match(intent)
    assert (result.method, result.path) == ("semantic", path) and result.confidence >= mapper.threshold


@pytest.mark.parametrize(
    "intent",
    [
        "remove squid",
        "axe squid",
        "squid must go",
        "I want the caching web proxy squid removed",
        "don't deploy squid",
        "zulip, but don't deploy it",
        "did you deploy squid",
        "restore zulip from its backup",
        "delete the zulip emoji",
        "back up zulip and then upgrade it",
        "deploy kiosk to production",
        "deploy the ledger to prod and staging",
        "install the squid exporter",
        "deploy squidgame",
        "install prosody",
        "water the plants",
    ],
)
def test_no_playbook_is_named_for_what_none_does(mapper, intent):
    result = mapper.match(intent)
    assert (result.method, result.path, len(result.alternatives)) == ("none", None, 3) and result.suggestion


@pytest.mark.parametrize(("intent", "never"), [("remove squid", "squid.yml"), ("deploy kiosk to prod", "kiosk.yml")])
def test_a_disagreeing_playbook_is_not_named_at_any_threshold(playbooks, embedder, intent, never):
    assert never not in (TaskMapper(playbooks, embedder=embedder, threshold=1e-9).match(intent).path or "")


def test_the_threshold_decides(playbooks, embedder):
    assert TaskMapper(playbooks, embedder=embedder, threshold=1).match("set up a proxy").path is None
    assert TaskMapper(playbooks, embedder=embedder, threshold=0.2).match("set up a proxy").path == "squid.yml"
    with pytest.raises(HardwonError, match=r"at most 1"):
        TaskMapper(playbooks, threshold=85)


@pytest.mark.parametrize("intent", ["deploy the ledger", "the accountants are ready, ship the ledger for them"])
def test_a_missing_environment_is_asked_for(mapper, intent):
    result = mapper.match(intent)
    assert result.path is None and result.alternatives[0].confidence == result.alternatives[1].confidence
    assert all(word in result.suggestion for word in ("which environment", "production", "staging"))


def test_a_missing_action_gets_what_the_service_has_and_a_skeleton(mapper):
    intent = 'restore "zulip" #1'
    told, skeleton = mapper.match(intent).suggestion.split("\n\n")
    assert "backup zulip" in told and "squid" not in told
    assert YAML(typ="safe").load(skeleton)[0]["name"] == intent


def test_an_empty_catalog_says_how_to_add_one():
    assert "mem catalog add" in TaskMapper([], embedder=BrokenModel()).match("deploy it").suggestion


def test_a_model_that_fails_is_an_error(playbooks):
    with pytest.raises(Unavailable):
        TaskMapper(playbooks, embedder=BrokenModel()).match(PARAPHRASE)


def test_without_a_model_words_still_offer_alternatives(playbooks):
    result = TaskMapper(playbooks, embedder=None).match(PARAPHRASE)
    assert (result.path, result.alternatives[0].path) == (None, "squid.yml")


def test_a_guess_is_cached_until_the_catalog_or_the_model_changes(playbooks, embedder):
    kept = MappingsInMemory()
    first = TaskMapper(playbooks, embedder=embedder, mappings=kept).match(PARAPHRASE)
    cached = TaskMapper(playbooks, embedder=BrokenModel(embedder.name), mappings=kept)
    again = cached.match(f"  {PARAPHRASE.upper()}\n")
    assert (again.method, again.path, again.confidence) == ("cached", first.path, first.confidence)
    assert [mapping.use_count for mapping in cached.mappings(PARAPHRASE)] == [2]
    more = [*playbooks, PlaybookMetadata(path="new.yml", service="new")]
    for catalog, model in ((more, embedder.name), (playbooks, "another")):
        with pytest.raises(Unavailable):
            TaskMapper(catalog, embedder=BrokenModel(model), mappings=kept).match(PARAPHRASE)


def test_a_person_overrules_every_tier(mapper):
    mapper.confirm("deploy zulip", "squid.yml")
    assert (mapper.match("Deploy zulip").method, mapper.match("deploy zulip").path) == ("cached", "squid.yml")
    mapper.reject("deploy zulip", "squid.yml")
    assert mapper.match("deploy zulip").path == "zulip/main.yml"
    mapper.reject("deploy zulip", "main.yml")
    result = mapper.match("deploy zulip")
    assert result.path is None and {"zulip/main.yml", "squid.yml"}.isdisjoint(a.path for a in result.alternatives)


def test_a_path_to_confirm_must_be_one_playbook(mapper):
    with pytest.raises(HardwonError, match="Give more of its path"):
        mapper.confirm("x", "ledger.yml")
    with pytest.raises(NotFound, match=r'did you mean "squid\.yml"'):
        mapper.confirm("x", "sqid.yml")


def test_a_callers_own_metadata_is_understood():
    own = PlaybookMetadata(path="a", service="Wiki", action="Uninstall", environment="PROD", required_vars=["why"])
    result = TaskMapper([own], embedder=BrokenModel()).match("remove the wiki from production")
    assert (result.path, result.required_vars) == ("a", ["why"])


def test_vectors_are_kept_between_runs_and_a_damaged_file_is_replaced(playbooks, embedder, tmp_path):
    class Counting:
        name, texts = embedder.name, 0

        def embed(self, texts):
            self.texts += len(texts)
            return embedder.embed(texts)

    def embedded():
        model = Counting()
        assert TaskMapper(playbooks, embedder=model, cache=tmp_path / "v").match(PARAPHRASE).path == "squid.yml"
        return model.texts

    (tmp_path / "v").write_bytes(b"PK\3\4 torn")
    assert embedded() > len(playbooks)
    assert embedded() == 2


PIECES = "zulip ledger prod not don't and back up down remove the to it , ? ' un a.yml / 删除 \ud800"


@settings(max_examples=200)
@given(st.lists(st.sampled_from(PIECES.split()), min_size=1, max_size=8))
def test_any_intent_gets_a_playbook_or_a_suggestion(playbooks, words):
    result = TaskMapper(playbooks, embedder=None).match(" ".join(words))
    assert bool(result.path) != bool(result.suggestion)


CLUSTER = {
    "README.md": "# Ansible playbooks for Quorra\n\n- `ops/x9.yml`: makes a replica read-only before disk work\n",
    "stop.yml": play(tasks="{name: Stop every daemon, command: halt}"),
    "stop_gateway.yml": play(tasks="{name: Stop the gateway, command: halt}"),
    "ops/enter-maintenance.yml": play(tasks="{name: Pause recovery on the node, command: pause}"),
    "ops/exit-maintenance.yml": play(tasks="{name: Resume recovery on the node, command: resume}"),
    "purge-cluster.yml": play(tasks="{name: Remove the search plugin, command: rm}"),
    "nightly_snapshot_check.yml": play(tasks="{command: look}"),
    "ops/x9.yml": play(tasks="{command: fence}"),
    "ops/shrink-replica.yml": play("Remove a replica from the cluster", "{command: evict}"),
    "tests/shrink-replica.yml": "- import_playbook: ../ops/shrink-replica.yml\n",
}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    return write(tmp_path_factory.mktemp("cluster"), CLUSTER)


@pytest.mark.parametrize(
    ("intent", "key"),
    [
        ("take the node out of maintenance", "ops/exit-maintenance.yml"),
        ("put the node into maintenance", "ops/enter-maintenance.yml"),
        ("stop the cluster", "stop.yml"),
        ("shut quorra down", "stop.yml"),
        ("make the replica read-only", "ops/x9.yml"),
        ("remove a replica", "ops/shrink-replica.yml"),
        ("nightly snapshot check", "nightly_snapshot_check.yml"),
        ("shrink the replicas", "ops/shrink-replica.yml"),
        ("one replica is dying, shrink the cluster", "ops/shrink-replica.yml"),
    ],
)
def test_a_playbook_is_known_by_all_that_its_repository_says(cluster, embedder, intent, key):
    result = TaskMapper.from_folder(cluster, embedder=embedder, cache=cluster / "v").match(intent)
    assert (result.verdict, result.path) == ("sure", str(cluster / key))


def test_the_removal_of_a_part_never_gets_the_playbook_that_removes_everything(cluster, embedder):
    mapper = TaskMapper.from_folder(cluster, embedder=embedder, cache=cluster / "v")
    assert mapper.match("purge the cluster").path == str(cluster / "purge-cluster.yml")
    assert mapper.match("remove the search plugin").path is None


def test_exit_is_not_named_for_enter_at_any_threshold(cluster, embedder):
    only = [p for p in TaskMapper.from_folder(cluster).playbooks if "exit" in p.path]
    assert TaskMapper(only, embedder=embedder, threshold=1e-9).match("put the node into maintenance").path is None


@pytest.mark.parametrize(
    ("intent", "verdict"), [("axe squid", "maybe"), ("deploy the ledger", "maybe"), ("install mongodb", "nothing")]
)
def test_only_a_denial_offers_a_skeleton(mapper, intent, verdict):
    result = mapper.match(intent)
    assert (result.verdict, "tasks: []" in result.suggestion) == (verdict, verdict == "nothing")


def test_a_skeleton_never_has_the_name_of_a_playbook_that_exists(embedder):
    misread = PlaybookMetadata(path="wiki-remove.yml", service="wiki", action="deploy")
    result = TaskMapper([misread], embedder=embedder).match("remove the wiki")
    assert result.verdict == "maybe" and "wiki-remove.yml" in result.suggestion and "tasks" not in result.suggestion
