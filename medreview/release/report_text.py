"""A release's report as plain text, for a preview."""

from html.parser import HTMLParser


def report_text(page: str) -> str:
    parser = _Text()
    parser.feed(page)
    return "\n".join(parser.lines).strip()


class _Text(HTMLParser):
    """A line for each heading, paragraph and row."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: list[str] = []
        self._cells, self._is_hidden = [""], False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in ("head", "span"):  # A span is a mark on a chart's axis.
            self._is_hidden = True
        elif tag in ("td", "th", "div"):
            self._cells.append("")
        elif tag in ("h2", "table") and self.lines[-1]:
            self.lines.append("")

    def handle_endtag(self, tag: str) -> None:
        if tag in ("head", "span"):
            self._is_hidden = False
        elif tag in ("h1", "h2", "p", "tr"):
            cells = [" ".join(cell.split()) for cell in self._cells if cell.strip()]
            if cells:
                self.lines.append(" | ".join(cells))
            self._cells = [""]

    def handle_data(self, data: str) -> None:
        if not self._is_hidden:
            self._cells[-1] += data
