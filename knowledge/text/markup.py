"""A product page's text is often exported with its HTML or Markdown, and a news story's with a bare < that is none."""

import html
import re
from html.parser import HTMLParser

BLOCKS = ("p", "div", "br", "li", "tr", "td", "th", "dt", "dd", "h1", "h2", "h3", "h4", "h5", "h6", "section", "img")
CELLS, ROWS = ("td", "th", "dt", "dd"), ("tr", "dl", "table")
HIDDEN = ("script", "style")
LONGEST_LABEL = 20  # characters; a longer cell is prose that a table lays out

_MARKUP = re.compile(r"</[a-z]\w{0,9}>|<(?:br|img)\b", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:amp;)*(\w{2,10};|#\d{1,7};|#x[\da-f]{1,6};)", re.IGNORECASE)  # some exports escape twice
_MARKDOWN = re.compile(r"^#{1,6} |\]\(https?:|(?<![\w*])\*\*[^*\s][^*\n]{0,80}\*\*|^\| ?:?-{3}", re.MULTILINE)
_TIMES = re.compile(r"(?<=[^\W_])\*(?=\d)")  # 30*40*50cm has no emphasis


def without_markup(text: str) -> str:
    if _MARKDOWN.search(text):
        from markdown_it import MarkdownIt

        text = MarkdownIt("commonmark").enable("table").render(_TIMES.sub(r"\\*", text))
    elif not _MARKUP.search(text):
        return _decoded(text)
    page = _Page()
    page.feed(text)
    page.close()
    page.end_row()
    return _decoded("".join(page.parts))


def _decoded(text: str) -> str:
    """Only a whole entity is decoded, so a link's &copy=1 stays."""
    return _ENTITY.sub(lambda entity: html.unescape(f"&{entity[1]}"), text)


class _Page(HTMLParser):
    """A table's cell keeps its label, from the row of headers or else from the cell before it."""

    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self.cells: list[tuple[str, int]] = []  # the tag of each in this row, and where its parts start
        self.headers: list[str] = []
        self.is_hidden = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.handle_endtag(tag)
        if tag == "dt":  # the last term may have had several values
            self.end_row()
        self.is_hidden = tag in HIDDEN
        if tag in CELLS:
            self.cells.append((tag, len(self.parts)))

    def handle_endtag(self, tag: str) -> None:
        if tag in ROWS:
            self.end_row()
            self.headers = self.headers if tag == "tr" else []
        self.parts += "\n" * (tag in BLOCKS)
        self.is_hidden = False

    def handle_data(self, data: str) -> None:
        if not self.is_hidden:
            self.parts.append(data)

    def end_row(self) -> None:
        if not self.cells:
            return
        (tags, starts), self.cells = zip(*self.cells, strict=True), []
        cells = ["".join(self.parts[start:end]).strip() for start, end in zip(starts, [*starts[1:], None], strict=True)]
        del self.parts[starts[0] :]
        if len(cells) > 1 and set(tags) == {"th"}:
            self.headers = cells
        elif len(self.headers) == len(cells) > 2:
            self.parts.append("，".join(map(_labelled, self.headers, cells)) + "\n")
        else:
            self.parts += (_labelled(*cells[at : at + 2]) + "\n" for at in range(0, len(cells), 2))


def _labelled(label: str, value: str = "") -> str:
    is_label = value and 0 < len(label) <= LONGEST_LABEL
    return f"{label.rstrip(':：')}{': ' if label.isascii() else '：'}{value}" if is_label else f"{label}\n{value}"
