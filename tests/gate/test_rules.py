import re

import pytest

from hardwon.gate.rules import COMPLAINTS, OCCASIONS, RULES, SETTLED, WITHDRAWALS, is_lasting, rule_cues


@pytest.mark.parametrize(
    ("table", "cues"),
    [
        (RULES, {"lasting"}),
        (SETTLED, {"lasting"}),
        (OCCASIONS, {"occasion"}),
        (WITHDRAWALS, {"withdraws"}),
        (COMPLAINTS, set()),
    ],
)
def test_each_pattern_is_found_in_its_example_and_decides_it(table, cues):
    for example, pattern in table.items():
        assert re.search(pattern, example, re.IGNORECASE), example
        assert rule_cues(example) == cues, example


@pytest.mark.parametrize(
    "text",
    [
        "ok and please always pass `--frozen`",
        "Could you always sort the imports?",
        "Never merge until CI is green.",
        "From today, always sign your commits.",
        "Denk dran: Tabellen heißen im Plural.",
        "Verwende immer Tabs.",
        "Usa siempre comillas dobles.",
        "Recuerda: los precios van en céntimos.",
        "Никогда не коммить секреты.",
        "Запомни: база только для чтения.",
        "记住：时间一律用 UTC。",
    ],
)
def test_a_plain_rule_is_lasting(text):
    assert is_lasting(text)


@pytest.mark.parametrize(
    "text",
    [
        "The build always fails on Mondays.",
        "Always the same error.",
        "Always getting a 502 from the proxy",
        "You always forget the tests.",
        "We always get a timeout.",
        "it spins, never loads",
        "Never mind.",
        "never seen that before",
        "Hot reload: never thought about it",
        "Should we always squash?",
        "Why do you never run the linter?",
        'The banner reads "Always be shipping".',
        "Remember to push.",
        "Today always deploy to staging.",
        "Never touch the schema in this PR.",
        "Das hat noch nie funktioniert.",
        "Der Test ist immer rot.",
        "Siempre falla al arrancar.",
        "Ça plante toujours.",
        "Тесты всегда падают.",
        "页面总是加载失败。",
        "部署以后页面就坏了。",
    ],
)
def test_a_complaint_a_question_or_an_order_for_now_is_not(text):
    assert not is_lasting(text)
