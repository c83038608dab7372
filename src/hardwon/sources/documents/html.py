"""HTML pages, without the site around them."""

from bs4 import BeautifulSoup
from markdownify import ATX, MarkdownConverter

from hardwon.errors import HardwonError
from hardwon.types.documents import Document

CONTENT = ("main", "[role=main]", "body")
"""Where the page's own text is, best first."""
SURROUNDINGS = (
    "head, title, script, style, template, noscript, svg, button, nav, footer, [role=navigation], "
    "[aria-hidden=true], .headerlink, .hash-link"
)
STYLE = {
    "heading_style": ATX,
    "bullets": "-",
    "table_infer_header": True,
    "escape_underscores": False,  # The log should hold `max_body` as `mem forget` is asked for it.
    "escape_asterisks": False,
}


def html_page(key: str, path: str, text: str) -> Document:
    try:
        page = BeautifulSoup(text, "html.parser")
        title = " ".join(page.title.get_text().split()) if page.title else ""
        content = next(filter(None, map(page.select_one, CONTENT)), page)
        for element in content.select(SURROUNDINGS):
            element.extract()
        converter = MarkdownConverter(**STYLE)
        markdown = converter.convert_soup(content).strip()
    except RecursionError as error:
        raise HardwonError("its HTML is nested too deeply") from error
    # Beside a main heading, <title> adds only the site's name.
    return Document(key=key, path=path, text=markdown, format="converted", title="" if content.h1 else title)
