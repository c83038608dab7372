from pathlib import Path

from ruamel.yaml import YAML

DEPLOY = Path(__file__).parents[2] / "deploy"


def test_no_manifest_lets_opensearch_keep_queries():
    load = YAML(typ="safe").load
    compose = load(DEPLOY / "compose.yaml")["services"]["opensearch"]["environment"]
    for settings in (compose, load(DEPLOY / "kubernetes/opensearch/opensearch.yml")):
        for measure in ("latency", "cpu", "memory"):
            assert settings[f"search.insights.top_queries.{measure}.enabled"] in (False, "false")
