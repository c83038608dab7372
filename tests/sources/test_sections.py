from hypothesis import given, settings
from hypothesis import strategies as st

from hardwon.sources.sections import SECTION_CHARACTERS, split_sections
from hardwon.types.documents import Document


def sections(text, **fields):
    return split_sections(Document(key="docs/guide.md", path="/docs/guide.md", text=text, **fields))


def body(section):
    return section.text.partition("\n\n")[2]


def test_each_heading_gives_a_section_with_its_path_and_lines():
    page = "# Backups\n\nWhy.\n\n## Restore\n\n### From tape\n\nLoad it.\nWait.\n\nVerify\n------\n\nCompare.\n"
    assert [(s.text, s.line, s.end_line) for s in sections(page)] == [
        ("Backups\n\nWhy.", 1, 3),
        ("Backups > Restore > From tape\n\nLoad it.\nWait.", 7, 10),
        ("Backups > Verify\n\nCompare.", 12, 15),
    ]


def test_a_page_without_one_main_heading_goes_by_its_title_or_file_name():
    page = "# Install\n\nRun it.\n\n# Remove\n\nDelete it.\n"
    assert [s.headings for s in sections(page)] == [("guide", "Install"), ("guide", "Remove")]
    assert sections(page, title="Agent")[1].headings == ("Agent", "Remove")


def test_a_heading_with_nothing_under_it_stays_as_text():
    assert [s.text for s in sections("# Rules\n\nBe kind.\n\n## No deploys on Fridays\n")] == [
        "Rules\n\nBe kind.\n\nNo deploys on Fridays"
    ]


def test_code_is_kept_whole_and_as_written():
    code = "```sh\n# not a heading\n\n" + "grep 'a\\.b' [x](y) &amp;\n" * 40 + "```"
    found = sections("# Run\n\n" + "Some words. " * 80 + f"\n\n{code}\n\n" + "More words. " * 80)
    assert [s.headings for s in found] == [("Run",)] * 3
    assert body(found[1]) == code


def test_code_too_long_for_a_section_is_cut_between_lines_and_fenced_again():
    lines = [f"echo step {number} of the long script" for number in range(100)]
    found = sections("# Run\n\n```sh\n" + "\n".join(lines) + "\n```\n")
    parts = [body(section).split("\n") for section in found]
    assert all(part[0] == "```sh" and part[-1] == "```" for part in parts)
    assert [line for part in parts for line in part[1:-1]] == lines
    assert found[1].line == found[0].end_line + 1


def test_each_part_of_a_long_table_has_its_head():
    rows = "".join(f"| flag-{number}      | what the flag is for |\n" for number in range(80))
    found = sections(f"# Flags\n\n| Flag | Meaning |\n|----------|---|\n{rows}")
    assert len(found) == 2
    assert all(body(section).startswith("| Flag | Meaning |\n|---|---|\n| flag-") for section in found)


def test_a_paragraph_just_over_the_limit_is_halved_at_a_sentence():
    first, second = sections("# Abstract\n\n" + "This sentence is part of a long abstract. " * 38)
    assert body(first) == body(second)
    assert body(first).endswith("abstract.")


def test_markup_that_no_reader_sees_is_dropped():
    page = (
        '# **Regions**<a name="regions"></a>\n\n<!-- draft\n\nnote -->\n'
        "Use us\\-east\\-1 &amp; `a\\-b`, see [limits](limits.md#top), [status](https://example.com) ![](logo.png)\n"
    )
    assert [(s.text, s.end_line) for s in sections(page)] == [
        ("Regions\n\nUse us-east-1 & `a\\-b`, see limits, [status](https://example.com)", 6)
    ]


def test_plain_text_has_no_markup():
    assert [s.text for s in sections("# a comment\nC:\\.cache", format="text")] == ["guide\n\n# a comment\nC:\\.cache"]


FRAGMENTS = ["# ", "## ", "```", "~~~", "\n", "\n", "\n\n", "    ", "- ", "> ", "|", "|-|-|\n", "===", ". ", " " * 900]
FRAGMENTS += ["word ", "word " * 200, "x" * 1700, "語" * 800, "\t"]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=25).map("".join))
def test_any_page_gives_sections_within_the_limit_and_loses_no_word(page):
    found = sections(f"Start\n\n{page}\n\n```\n\nlast")
    assert all(len(s.text) <= SECTION_CHARACTERS and 1 <= s.line <= s.end_line <= page.count("\n") + 7 for s in found)
    kept = "".join(s.text + "".join(s.headings) for s in found)
    assert all(kept.count(mark) >= page.count(mark) for mark in "wx語")
    assert "last" in found[-1].text
