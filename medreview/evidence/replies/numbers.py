"""Reads a number, in the unit that the question asks for."""

import re
from typing import NamedTuple

from medreview.evidence.replies.wording import COPYRIGHT, DOUBT, announced


class PhysicalUnit(NamedTuple):
    measures: str
    size: float


_SPELLINGS = {
    PhysicalUnit("volume", 0.001): r"mm\^?3|cubic millimet(?:er|re)s?",
    PhysicalUnit(
        "volume", 1
    ): r"cm\^?3|cc|ml|cubic (?:cm|centimet(?:er|re)s?)|millilit(?:er|re)s?|毫升|立方厘米",
    PhysicalUnit("volume", 1000): r"l|lit(?:er|re)s?",
    PhysicalUnit("area", 1): r"mm\^?2",
    PhysicalUnit("area", 100): r"cm\^?2",
    PhysicalUnit("length", 1): r"mm|millimet(?:er|re)s?|毫米",
    PhysicalUnit("length", 10): r"cm|centimet(?:er|re)s?|厘米",
    PhysicalUnit("attenuation", 1): r"hu|hounsfield(?: units?)?",
    PhysicalUnit("share", 1): r"%|percent(?:age)?|per cent",
    PhysicalUnit("time", 1): r"days?",
    PhysicalUnit("time", 7): r"weeks?",
    PhysicalUnit("age", 1): r"years?",
    PhysicalUnit("voxels", 1): r"voxels?|pixels?|px",
}
_UNITS = {unit: re.compile(spelling) for unit, spelling in _SPELLINGS.items()}
_UNIT = f"(?P<unit>{'|'.join(_SPELLINGS.values())})(?![a-z0-9])"
_NAMES = "zero one two three four five six seven eight nine ten eleven twelve"
_COUNTS = {name: count for count, name in enumerate(_NAMES.split())}
_COUNTS |= {name: count for count, name in enumerate("零一二三四五六七八九十")} | {"两": 2}
_NUMBER = re.compile(
    r"(?<![a-z0-9.^])(?:(?P<sign>(?<![%)])-|minus )?"
    r"(?P<digits>\d{1,3}(?:[ ']\d{3}){1,4}(?:[.,]\d{1,20})?|\d{1,20}(?:[.,]\d{1,20}){0,5}|\.\d{1,20})(?!\d)"
    r"(?:(?:e| ?[x×] ?10\^)(?P<power>[-+]?\d{1,2}))?"
    rf"|(?P<name>{_NAMES.replace(' ', '|')}|[零一二两三四五六七八九](?=个|$))"
    r"(?![a-z]| (?:of|moment|can|cannot|would|might|must)\b))"
    rf"(?: ?{_UNIT}|(?![a-wyz]|[.,]\d))"
)
_UNIT_ASKED = re.compile(rf"(?:\bin |\(|\bhow many |\bwhat (?=percent)){_UNIT}")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")
_GROUPED_BY_POINTS = re.compile(r"[1-9]\d{0,2}(?:(?:\.\d{3})+,\d+|(?:\.\d{3}){2,})")
_BOUND = re.compile(r"(?:[<>≤≥]=?|\b(?:than|least|most|over|under|above|below|up to|not|between)) ?$")
_JOINED = re.compile(r" ?(?:[-~x×/]|to|or|by) ?\d| or (?:more|less|fewer)| (?:hundred|thousand|dozen)")
_RANGE_BEFORE = re.compile(r"\d ?(?:[-~x×/]|to|or|by|and) ?$")
_NAMING = re.compile(r"\b(figure|image|slice|series|segment|step|grade|stage|type|level|zone) $")
_IN_A_PHRASE = re.compile(r"(?:\b(?:no|the|this|that|any|which|hundred(?: and)?)|(?:en|r|f|x|gh|ne)ty) $")
_REMARK = re.compile(r"\([^()]{0,200}\)|(?:±|\+/-) ?[\d.]{1,20}")
_NONE = re.compile(r"none\b|(?:there (?:is|are) )?no (\w{3,})")


class Quantity(NamedTuple):
    value: float
    unit: PhysicalUnit | None


def quantity_in(answer: str) -> Quantity | None:
    """If the plain text is a number and no more."""
    found = _NUMBER.fullmatch(answer.lower().removesuffix(".").removesuffix("个"))
    return _quantity(found) if found else None


def unit_asked(question: str) -> PhysicalUnit | None:
    found = _UNIT_ASKED.search(question.lower())
    return _unit(found["unit"]) if found else None


def read_number(text: str, question: str, unit: PhysicalUnit | None) -> float | None:
    """From plain text. A range, a bound or several candidates give none."""
    text, question = COPYRIGHT.sub("", text.lower()), question.lower()
    for part in announced(text):
        if values := _values(part, question, unit):
            return values.pop() if len(values) == 1 else None
    if DOUBT.search(text):
        return None
    first_line = text.partition("\n")[0]
    values = _values(first_line if quantity_in(first_line) else text, question, unit)
    none = _NONE.match(text) if "how many" in question else None
    if not values and none and (none[1] or "").removesuffix("s") in question:
        return 0.0
    return values.pop() if len(values) == 1 else None


def _values(text: str, question: str, unit: PhysicalUnit | None) -> set[float | None]:
    """None stands for a number that is no single value."""
    bare = _REMARK.sub("", text)
    if not _NUMBER.search(bare):
        bare = text
    found = list(_NUMBER.finditer(bare))
    in_question = {each[0] for each in _NUMBER.finditer(question)}
    with_unit: set[float | None] = set()
    without: set[float | None] = set()
    for each in found:
        quantity = _quantity(each)
        if each[0] in in_question and len(found) > 1:
            continue
        before = bare[max(0, each.start() - 14) : each.start()]
        if (named := _NAMING.search(before)) and named[1] not in question:
            continue
        if each["name"] and _IN_A_PHRASE.search(before):  # "No one", "twenty-one".
            continue
        is_vague = _BOUND.search(before) or _JOINED.match(bare, each.end()) or _RANGE_BEFORE.search(before)
        if quantity is None or quantity.unit is None:
            without.add(None if is_vague or quantity is None else quantity.value)
        elif unit is None:
            if "how many" not in question:
                without.add(None if is_vague else quantity.value)
        elif quantity.unit.measures == unit.measures:
            with_unit.add(None if is_vague else round(quantity.value * quantity.unit.size / unit.size, 9))
    return with_unit or without


def _quantity(found: re.Match[str]) -> Quantity | None:
    unit = _unit(found["unit"]) if found["unit"] else None
    if found["name"]:
        return Quantity(float(_COUNTS[found["name"]]), unit)
    digits = found["digits"].replace(" ", "").replace("'", "")
    if _GROUPED.fullmatch(digits):
        digits = digits.replace(",", "")
    elif _GROUPED_BY_POINTS.fullmatch(digits):
        digits = digits.replace(".", "")
    try:
        value = float(f"{digits.replace(',', '.')}e{found['power'] or 0}")
    except ValueError:  # A date, or a list.
        return None
    return Quantity(-value if found["sign"] else value, unit)


def _unit(spelling: str) -> PhysicalUnit:
    return next(unit for unit, pattern in _UNITS.items() if pattern.fullmatch(spelling))
