"""Shows a correction against the original. All text is escaped here, before any markup is added."""

import re
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from html import escape

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from medreview.ui.widgets import theme
from medreview.ui.widgets.basic import label, show_text


def removed(text: str) -> str:
    return f"<s style='color:{theme.REMOVED}'>{escape(text)}</s>" if text.strip() else ""


def added(text: str) -> str:
    return f"<u style='color:{theme.ADDED}'>{escape(text)}</u>" if text else ""


def marked_up(original: str, edited: str) -> str:
    """Removed words are struck out and new ones underlined."""
    before, after = re.findall(r"\S+\s*", original), re.findall(r"\S+\s*", edited)
    matcher = SequenceMatcher(None, [word.strip() for word in before], [word.strip() for word in after])
    opcodes = matcher.get_opcodes() if matcher.ratio() > 0.4 else [("replace", 0, len(before), 0, len(after))]
    parts = []
    for kind, i0, i1, j0, j1 in opcodes:
        old, new = "".join(before[i0:i1]).strip(), "".join(after[j0:j1])
        parts.append(
            escape(new) if kind == "equal" else " ".join(filter(None, (removed(old), added(new.strip()))))
        )
    return as_paragraph("".join(part if part[-1:].isspace() else f"{part} " for part in parts))


def as_paragraph(markup: str) -> str:
    return f"<span style='white-space:pre-wrap'>{markup}</span>"


def origins(original: Sequence[str], edited: Sequence[str]) -> list[int | None]:
    """For each edited text, the original that it most likely came from. They may have been reordered."""
    if original == edited:
        return list(range(len(edited)))
    found: list[int | None] = [None] * len(edited)
    likeness = (
        (-SequenceMatcher(None, old.split(), new.split()).quick_ratio(), abs(source - place), source, place)
        for source, old in enumerate(original)
        for place, new in enumerate(edited)
    )
    for score, distance, source, place in sorted(likeness):
        rewritten_in_place = distance == 0 and len(original) == len(edited)
        if found[place] is None and source not in found and (-score > 0.35 or rewritten_in_place):
            found[place] = source
    return found


def removals_label() -> QLabel:
    widget = label(wrap=True)
    widget.setTextFormat(Qt.TextFormat.RichText)
    return widget


def show_removals(widget: QLabel, texts: Iterable[str]) -> None:
    """The deleted items of a list, struck out, one to a line."""
    lines = [removed(text) for text in texts]
    show_text(widget, as_paragraph("<br>".join(lines)) if lines else "")
