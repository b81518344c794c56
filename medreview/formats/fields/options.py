"""Options as files write them: an object, a list, or text, which may start with the question."""

import ast
import json
import re
from contextlib import suppress
from string import ascii_lowercase, ascii_uppercase
from typing import Any, NamedTuple

from medreview.domain.file_problems import wrong_value
from medreview.formats.fields.option_objects import are_objects, objects_like, options_of_objects
from medreview.runtime.resource_files import resource_table

MOST_OPTIONS = len(ascii_uppercase)

# How a letter is written, and how to find it.
_STYLES = {
    "{}: ": re.compile(r"\s([A-Z]):(?:\s|$)"),
    "{}. ": re.compile(r"\s([A-Z])\.(?:\s|$)"),
    "({}) ": re.compile(r"\s\(([A-Z])\)"),
    "{}) ": re.compile(r"\s([A-Z])\)"),
}
# Prose has these too, so they count only in a field of options, or where the answer is one of them.
_LOOSE_STYLES = {
    "{}:": re.compile(r"[\s,;]([A-Z]):"),
    "{}.": re.compile(r"[\s,;]([A-Z])\."),
    "{}\uff0e": re.compile(r"(?<![A-Za-z])([A-Z])\uff0e"),
    "{}、": re.compile(r"(?<![A-Za-z])([A-Z])、"),
    "{} ": re.compile(r"(?:^ |\n)([A-Z]) "),
}
_SMALL_STYLES = {"({}) ": re.compile(r"\s\(([a-z])\)"), "{}) ": re.compile(r"\s([a-z])\)")}
_DASHES = ("-", "--", "\u2013", "\u2014", "nan", "NaN")
_FILLERS = (*_DASHES, "N/A", "n/a", "NA", "None", "none", "null")
_BEFORE_OPTIONS = re.compile(r"\s*\b(answer )?(choices|options)\s*:?$", re.IGNORECASE)
_BETWEEN_QUOTES = re.compile(r"""(?<=['"])\s+(?=['"])""")
_LIST_SEPARATORS = ("\n", "|", ";")
# As a program joins them. A comma in prose has a space after it, and one in a number has digits around it.
_JOINED_BY_COMMAS = re.compile(r"(?!.*\d,\d)[^,?]+(?:,[^\s,?][^,?]*)+")


class OptionText(NamedTuple):
    stem: str
    options: dict[str, str]
    style: str = "{}: "
    gap: str = " "
    tail: str = ""  # A line of instructions after the last option.
    comma: str = ""  # After each option but the last.

    def __str__(self) -> str:
        options = (self.style.format(letter) + text for letter, text in self.options.items())
        text = self.gap.join(filter(None, (self.stem, (self.comma + self.gap).join(options))))
        return "\n".join(filter(None, (text, self.tail)))


def split_options(text: str, loosely: bool = False) -> OptionText:
    """Splits "Which? A: Left B: Right". It works from the end, so a stem may hold "A:" itself."""
    found = _split(text, _STYLES)
    if loosely and not found.options:
        found = _split(text, _LOOSE_STYLES)
    if loosely and not found.options:
        found = _split_small(text)
    first = found.options.get("A") or found.options.get("a")
    if not first or first[-1] not in ",;":
        return found
    *others, _ = found.options.values()
    if any(other[-1:] != others[0][-1] for other in others):
        return found
    options = {
        letter: option.removesuffix(others[0][-1]).rstrip() for letter, option in found.options.items()
    }
    return found._replace(options=options, comma=others[0][-1])


def _split_small(text: str) -> OptionText:
    """As in "Which? (a) left (b) right". The letters stay small."""
    for style, mark in _SMALL_STYLES.items():
        stem, *pieces = mark.split(f" {text}")
        letters = "".join(pieces[::2])
        if len(letters) > 1 and ascii_lowercase.startswith(letters) and stem.strip()[-1:] in "?:.":
            return OptionText(
                stem.strip(), dict(zip(letters, map(str.strip, pieces[1::2]), strict=True)), style
            )
    return OptionText(text, {})


def _split(text: str, styles: dict[str, re.Pattern[str]]) -> OptionText:
    for style, mark in styles.items():
        pieces = mark.split(f" {text}")
        letters = "".join(pieces[1::2])
        if "B" not in letters:
            continue
        if not ascii_uppercase.startswith(letters):
            if (start := letters.rfind("A", 0, letters.rfind("B"))) < 0:
                continue
            letters, pieces = _one_run_of_letters(f" {text}", list(mark.finditer(f" {text}"))[start:])
        options = dict(zip(letters, map(str.strip, pieces[2::2]), strict=True))
        if "\n" not in text:
            return OptionText(pieces[0].strip(), options, style)
        gap = "\n" if f"\n{style.format('B').strip()}" in text else " "
        if gap == " " and any("\n" in options[letter] for letter in letters[:-1]):  # Its lines are wrapped.
            return OptionText(pieces[0].strip(), options, style)
        options[letters[-1]], _, tail = (part.strip() for part in options[letters[-1]].partition("\n"))
        return OptionText(pieces[0].strip(), options, style, gap, tail)
    return OptionText(text, {})


def _one_run_of_letters(text: str, marks: list[re.Match[str]]) -> tuple[str, list[str]]:
    """A letter that is out of turn, as in "A: Hepatitis C: acute B: …", belongs to the text."""
    run: list[re.Match[str]] = []
    for mark in marks:
        if ascii_uppercase[len(run) :].startswith(mark[1]):
            run.append(mark)
    pieces = [text[: run[0].start()]]
    for mark, end in zip(run, [*(mark.start() for mark in run[1:]), None], strict=True):
        pieces += (mark[1], text[mark.end() : end])
    return ascii_uppercase[: len(run)], pieces


def structured(value: Any) -> Any:
    """A list or object that a table's cell holds as JSON or as Python prints it; else the value itself."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                parsed = parse(value.strip())
                if parse is ast.literal_eval and isinstance(parsed, list) and len(parsed) == 1:
                    # NumPy prints no commas, and Python would join the texts into one.
                    parsed = parse(_BETWEEN_QUOTES.sub(",", value.strip()))
                if isinstance(parsed, list | dict):
                    return parsed
    return value


def written_like(original: Any, value: Any) -> Any:
    """Undoes `structured`."""
    if not isinstance(original, str):
        return value
    is_python = original.lstrip().startswith(("['", "{'", "[{'"))
    return repr(value) if is_python else json.dumps(value, ensure_ascii=False)


def too_many(count: int) -> ValueError:
    problem = f"there are {count} options, and the limit is {MOST_OPTIONS}"
    return ValueError(f"{problem}. To ask it as an open question, map options to no field (--map options=)")


def lettered(texts: list[Any]) -> dict[str, Any]:
    if len(texts) > MOST_OPTIONS:
        raise too_many(len(texts))
    pairs = zip(ascii_uppercase, texts, strict=False)
    style = _style_of(texts)
    return {
        letter: text.strip()[len(style.format(letter)) - 1 :] if style else text for letter, text in pairs
    }


def trimmed(options: dict[str, Any]) -> dict[str, Any]:
    return {letter: text.strip() if isinstance(text, str) else text for letter, text in options.items()}


def options_in_columns(cells: dict[str, Any]) -> dict[str, Any]:
    """Without the cells that only fill the row up, and without letters that the cells repeat."""
    options = {letter: text for letter, text in trimmed(cells).items() if text not in (None, "")}
    texts = list(options.values())
    if not texts:
        return options
    last = texts[-1]
    # A single "None" is an option, and so is "-" beside "+".
    if last in _FILLERS and (texts[-2:-1] == [last] or (last in _DASHES and "+" not in texts)):
        while texts and texts[-1] == last:
            texts.pop()
    style = letter_style(dict(zip(options, texts, strict=False)))
    if style:
        texts = [str(text)[len(style.format("A").strip()) :].strip() for text in texts]
    return dict(zip(options, texts, strict=False))


def letter_style(cells: dict[str, Any]) -> str:
    """How each column's cell starts with the column's letter, if all do."""
    texts = [text for text in cells.values() if text not in (None, "", *_FILLERS)]
    if not texts or not str(texts[0]).lstrip().startswith(("A", "(A")):
        return ""
    return _style_of(texts) or ""


def without_repeated_options(question: str, options: dict[str, Any]) -> str:
    """Left in the question, they would go stale with the first correction."""
    found = split_options(question)
    if not found.stem or found.tail or found.options != options:
        return question
    return _BEFORE_OPTIONS.sub("", found.stem) or question


def options_in(value: Any) -> OptionText:
    if isinstance(value := structured(value), str):
        if _is_lettered(found := _split_field(value)):
            return found
        if not (separator := _separator_in(value)):
            return OptionText(value, {})
        value = value.split(separator)
    if are_objects(value):
        return OptionText("", trimmed(options_of_objects(value)))
    if not isinstance(value, list | dict | None):
        raise ValueError(wrong_value(["options"], value, "a list, lettered texts in { }, or text"))
    return OptionText("", trimmed(lettered(value) if isinstance(value, list) else value or {}))


def options_like(original: Any, options: dict[str, str], stem: str | None) -> Any:
    """The options in the form that the original had. A stem replaces the one that its text starts with."""
    value = structured(original)
    if are_objects(value):
        return written_like(original, objects_like(value, options))
    if isinstance(value, list):
        style = _style_of(value) or ""
        return written_like(original, [style.format(letter) + text for letter, text in options.items()])
    if not isinstance(value, str):
        return written_like(original, options)
    if _is_lettered(found := _split_field(value)) or not (separator := _separator_in(value)):
        return str(found._replace(options=options, stem=found.stem and (stem or found.stem)))
    return separator.join(options.values())


def _split_field(text: str) -> OptionText:
    found = split_options(text)
    if found.options:
        return found
    loose = split_options(text, loosely=True)
    return found if loose.stem else loose


def _is_lettered(found: OptionText) -> bool:
    """In "Vitamin A. Retinol|Vitamin B. Thiamine", the letters are inside the items of a list."""
    if not found.stem or found.stem.endswith(("?", ":", ".")):
        return bool(found.options)
    return bool(found.options) and _separator_in(found.options["A"].rstrip("|;")) in (None, ",")


def _separator_in(text: str) -> str | None:
    comma = "," if _JOINED_BY_COMMAS.fullmatch(text) else None
    return next((separator for separator in _LIST_SEPARATORS if separator in text), comma)


def _style_of(texts: list[Any]) -> str | None:
    """How each item of a list starts with its own letter, if all do."""
    pairs = [(letter, str(text).lstrip()) for letter, text in zip(ascii_uppercase, texts, strict=False)]
    fits = (s for s in _STYLES if all(text.startswith(s.format(letter).strip()) for letter, text in pairs))
    style = next(fits, None) if len(texts) > 1 else None
    if style == "{}. " and any(_is_species(text) for _, text in pairs):
        return None
    return style


def _is_species(text: str) -> bool:
    """In "A. fumigatus", the letter stands for the genus."""
    return "".join(text[2:].split()[:1]).strip(",;") in resource_table("formats/species").get(text[0], ())
