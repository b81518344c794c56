"""Options as files write them: an object, a list, or text, which may start with the question."""

import ast
import json
import re
from contextlib import suppress
from string import ascii_uppercase
from typing import Any, NamedTuple

from medreview.domain.file_problems import wrong_value
from medreview.runtime.resource_files import resource_table

# How a letter is written, and how to find it.
_STYLES = {
    "{}: ": re.compile(r"\s([A-Z]):(?:\s|$)"),
    "{}. ": re.compile(r"\s([A-Z])\.(?:\s|$)"),
    "({}) ": re.compile(r"\s\(([A-Z])\)"),
    "{}) ": re.compile(r"\s([A-Z])\)"),
}
_BETWEEN_QUOTES = re.compile(r"""(?<=['"])\s+(?=['"])""")
_LIST_SEPARATORS = ("\n", "|", ";")


class OptionText(NamedTuple):
    stem: str
    options: dict[str, str]
    style: str = "{}: "
    gap: str = " "
    tail: str = ""  # A line of instructions after the last option.

    def __str__(self) -> str:
        options = (self.style.format(letter) + text for letter, text in self.options.items())
        return self.gap.join(filter(None, (self.stem, *options, self.tail)))


def split_options(text: str) -> OptionText:
    """Splits "Which? A: Left B: Right". It works from the end, so a stem may hold "A:" itself."""
    for style, mark in _STYLES.items():
        pieces = mark.split(f" {text}")
        letters = "".join(pieces[1::2])
        if "B" not in letters:
            continue
        if not ascii_uppercase.startswith(letters):
            if (start := letters.rfind("A", 0, letters.rfind("B"))) < 0:
                continue
            letters, pieces = _one_run_of_letters(f" {text}", list(mark.finditer(f" {text}"))[start:])
        options = dict(zip(letters, map(str.strip, pieces[2::2]), strict=True))
        if "\n" not in text or f"\n{style.format('B').strip()}" not in text:
            return OptionText(pieces[0].strip(), options, style)
        options[letters[-1]], _, tail = (part.strip() for part in options[letters[-1]].partition("\n"))
        return OptionText(pieces[0].strip(), options, style, "\n", tail)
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
    is_python = original.lstrip().startswith(("['", "{'"))
    return repr(value) if is_python else json.dumps(value, ensure_ascii=False)


def lettered(texts: list[Any]) -> dict[str, Any]:
    if len(texts) > len(ascii_uppercase):
        raise ValueError(f"there are {len(texts)} options, and the limit is {len(ascii_uppercase)}")
    pairs = zip(ascii_uppercase, texts, strict=False)
    style = _style_of(texts)
    return {
        letter: text.strip()[len(style.format(letter)) - 1 :] if style else text for letter, text in pairs
    }


def trimmed(options: dict[str, Any]) -> dict[str, Any]:
    return {letter: text.strip() if isinstance(text, str) else text for letter, text in options.items()}


def options_in(value: Any) -> OptionText:
    if isinstance(value := structured(value), str):
        if _is_lettered(found := split_options(value)):
            return found
        if not (separator := _separator_in(value)):
            return OptionText(value, {})
        value = value.split(separator)
    if not isinstance(value, list | dict | None):
        raise ValueError(wrong_value(["options"], value, "a list, lettered texts in { }, or text"))
    return OptionText("", trimmed(lettered(value) if isinstance(value, list) else value or {}))


def options_like(original: Any, options: dict[str, str], stem: str | None) -> Any:
    """The options in the form that the original had. A stem replaces the one that its text starts with."""
    value = structured(original)
    if isinstance(value, list):
        style = _style_of(value) or ""
        return written_like(original, [style.format(letter) + text for letter, text in options.items()])
    if not isinstance(value, str):
        return written_like(original, options)
    if _is_lettered(found := split_options(value)) or not (separator := _separator_in(value)):
        return str(found._replace(options=options, stem=found.stem and (stem or found.stem)))
    return separator.join(options.values())


def _is_lettered(found: OptionText) -> bool:
    """In "Vitamin A. Retinol|Vitamin B. Thiamine", the letters are inside the items of a list."""
    if not found.stem or found.stem.endswith(("?", ":", ".")):
        return bool(found.options)
    return bool(found.options) and not _separator_in(found.options["A"].rstrip("|;"))


def _separator_in(text: str) -> str | None:
    return next((separator for separator in _LIST_SEPARATORS if separator in text), None)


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
