import io

import pytest
from pypdf import PdfWriter
from support.sources import pdf_with

from hardwon.errors import HardwonError
from hardwon.sources.documents.formats import read_document
from hardwon.sources.documents.frontmatter import BadFrontmatter, split_frontmatter
from hardwon.sources.sections import split_sections

PAGE = "---\ntitle: Größe\n---\n# Café\n\n“Naïve” costs – 5 €.\n"


def read(name, content):
    return read_document(name, f"/docs/{name}", content if isinstance(content, bytes) else content.encode("utf-8"))


def sections(name, content):
    return [(section.text, section.line) for section in split_sections(read(name, content))]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_page_reads_the_same_however_it_was_saved(encoding, line_end):
    saved = PAGE.replace("\n", line_end).encode(encoding)
    assert sections("a.md", saved) == [("Größe > Café\n\n“Naïve” costs – 5 €.", 4)]


def test_another_code_page_is_not_misread_as_windows_1252():
    text = "Перед обновлением сервера всегда делайте резервную копию базы данных."
    assert read("a.txt", text.encode("cp1251")).text == text


@pytest.mark.parametrize("content", [b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0", b"SQLite format 3\0", bytes(range(256))])
def test_binary_content_is_skipped_whatever_its_name(content):
    assert "binary" in read("a.md", content).reason


def test_a_stray_nul_byte_does_not_cost_the_page():
    assert read("a.txt", "Words. " * 20 + "\0").text.startswith("Words.")


def test_front_matter_gives_title_tags_and_description_and_the_body_keeps_its_lines():
    page = "---\ntitle: TLS\nlayout: wide\ndescription: Renew it.\ntags: [Ops, web]\n---\n\n## Steps\n\nRun it.\n"
    assert sections("a.md", page) == [("TLS\n\nRenew it.", 2), ("TLS > Steps\n\nRun it.", 8)]
    assert read("a.md", page).details == {"tags": ["ops", "web"]}


def test_front_matter_that_is_not_yaml_names_its_line_and_stays_in_the_page():
    page = "---\ntitle: fine\nnote: a: b\n---\nBody\n"
    with pytest.raises(BadFrontmatter, match="line 3"):
        split_frontmatter(page)
    assert read("a.md", page).text == page


def test_html_loses_the_site_around_it():
    page = """<html><head><title>Site</title><script>track()</script></head><body><nav>Home</nav><main>
    <h1>Proxy<a class="headerlink" href="#p">¶</a></h1><p>Set <code>max_body</code> &lt; 5 in my_site.conf.</p>
    <h2>Example</h2><pre># reload\nnginx -s reload</pre></main><footer>Imprint</footer></body></html>"""
    assert [text for text, _ in sections("a.html", page)] == [
        "Proxy\n\nSet `max_body` < 5 in my_site.conf.",
        "Proxy > Example\n\n```\n# reload\nnginx -s reload\n```",
    ]


def test_restructured_text_keeps_its_lines_and_sphinx_directives():
    page = (
        ".. _top:\n\n=====\nQueue\n=====\n\nCall :func:`drain`.\n\nUsage\n~~~~~\n\n"
        ".. function:: drain(node)\n\n   # not a heading\n   Evicts the pods.\n"
    )
    assert sections("a.rst", page) == [
        ("Queue\n\nCall `drain`.", 4),
        ("Queue > Usage\n\n.. function:: drain(node)\n\n      # not a heading\n      Evicts the pods.", 9),
    ]


def test_restructured_text_pulls_in_no_other_file(tmp_path):
    other = tmp_path / "other.rst"
    other.write_text("\n" * 30 + "Private\n=======\n\nhidden words\n", encoding="utf-8")
    page = f"Page\n====\n\n.. include:: {other}\n\n.. raw:: html\n   :file: {other}\n"
    assert [section.headings for section in split_sections(read("a.rst", page))] == [("Page",)]
    assert "hidden" not in read("a.rst", page).text


def test_a_pdf_is_cited_by_page():
    found = sections("manual.pdf", pdf_with("Open the valve.", "", "# 3 is the fuse"))
    assert [text for text, _ in found] == [
        "manual.pdf > Page 1\n\nOpen the valve.",
        "manual.pdf > Page 3\n\n# 3 is the fuse",
    ]


def test_a_pdf_that_gives_no_text_says_why():
    locked, content = PdfWriter(io.BytesIO(pdf_with("Secret."))), io.BytesIO()
    locked.encrypt("open sesame")
    locked.write(content)
    assert "password" in read("a.pdf", content.getvalue()).reason
    assert "OCR" in read("a.pdf", pdf_with("")).reason
    with pytest.raises(HardwonError, match="cannot be read as a PDF"):
        read("a.pdf", pdf_with("Cut short.")[:200])
