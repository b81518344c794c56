"""Text that a script left unfinished or damaged: an empty question, garbled characters, placeholders."""

import html
import re
from collections.abc import Iterator
from functools import lru_cache

from medreview.audit.checks.alike_options import can_lose_an_option
from medreview.domain.flag import Evidence, Flag, Mend, Severity, Source
from medreview.domain.sample import Sample
from medreview.domain.wording import quoted
from medreview.evidence.rules import Rules

_GARBLED, _PLACEHOLDER = "garbled text", "placeholder"
_IMAGE_TOKEN = r"[<\[]\|?/?(?:image|img|video|im_start|im_end|im_patch)[\w -]{0,12}\|?[>\]]"
_NOTHING_ASKED = re.compile(
    rf"(?:{_IMAGE_TOKEN}|\\n|[\W_]|(?:question|q) ?\d*\b|n/a\b|nan\b|none\b|null\b)*+",
    re.IGNORECASE,
)
# UTF-8 that was read as Windows-1252: a first byte, then as many more as that one calls for.
_LATER_BYTE = "[\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"
_MISREAD = re.compile(rf"[ÂÃÎÏ]{_LATER_BYTE}|[â-é]{_LATER_BYTE}{{2}}")
_ESCAPE = re.compile(
    r"&(?:amp|lt|gt|quot|nbsp|apos|deg|#\d{2,5}|#x[0-9a-f]{2,4});|\\u[0-9a-f]{4}"
    r"|</?(?:b|i|p|em|strong|span|div)>|<br ?/?>"
)
_DAMAGE = re.compile(
    r"[\ufffd\x00-\x08\x0e-\x1f]|\?{3}|[a-z][@#$!][a-z].{0,20}[a-z][@#$!][a-z]"
    r"|\b([^\W\d]{2,20}(?: \w{1,20}){0,3})(?: \1\b){2}"  # A model that is stuck says it again and again.
    r"|\b(?=[a-z]{7})[b-df-hj-np-tv-xz]+\b|\b(?:asdf|qwert)|[#$%&@^~]{4}(?<!####)"
)
_CUT_OFF = re.compile(r"\b(?:the|an|and|or|(?:is|of|in|there) a|of this)(?: ?\?)?$")
_LEFT_OVER = re.compile(
    r"(?<![\w^}\\])\$?\{\{? ?(?:[A-Za-z_][\w. ]{1,30}|\d?) ?\}\}?|(?<![\w%])%(?:\(\w+\))?[sd]\b"
    r"|\[(?i:insert|your|enter|placeholder|mask\]|blank\]|object object)[^\]]{0,40}\]?"
    r"|[<\[](?i:organ|finding|lesion|disease|location|side|modality|diagnosis|abnormality|region|anatomy"
    r"|condition|body.part|[a-z]+_name)[>\]](?!.*</)|<(?:unk|pad|mask)>"
    r"|^\s*[<\[](?i:answer|question|think|response|output)[>\]]\s*$|(?<=the )\$[a-z_]{3,}\b(?!.*\$)"
    r"|#(?:VALUE!|REF!|NAME\?|DIV/0!|NUM!)"  # A spreadsheet's formula that failed.
    r"|\b(?:X{4,}|TODO|TBD|FIXME|(?i:lorem ipsum|placeholder))\b"
    r"|\b(?:the|a|of|in|is|measures) (?:None|nan|NaN|undefined|null)(?=[?.,]| [a-z]|$)(?! (?:of|hypo|point))"
    r"|\b(?:nan|NaN|None) ?(?:[cm]m|HU|%)"
)
_EMPTY_OPTION = re.compile(
    r"\s*(?:nan|null|undefined|(?:option|choice|distractor) ?[a-h1-9]|\.{3}|…)?\s*", re.I
)
_NUMBER = re.compile(r"-?[\d.,]+ ?[\w%³]{0,4}")


def check(uid: str, sample: Sample, rules: Rules) -> Iterator[Flag]:
    question = sample.question
    if _asks_nothing(question):
        yield Flag(uid, "empty question", Severity.ERROR, f"The question, {quoted(question)}, asks nothing.")
        return
    if _is_cut_off(question) and not sample.options:  # Options may finish the sentence.
        yield Flag(uid, _GARBLED, Severity.WARNING, f"The question breaks off: {quoted(question[-50:])}.")
    for name, shown, repaired in _faults(question):
        yield _flag(uid, name, "The question", shown, Evidence(new_question=repaired))
    if not sample.options:
        for name, shown, repaired in _faults(sample.answer):
            mend = Mend(repaired, Source.WRITTEN_ANSWER) if repaired else None
            yield _flag(uid, name, "The answer", shown, Evidence(mend=mend))
    for letter, text in sample.options.items():
        if not _NUMBER.fullmatch(text):  # Most options of a large generated set are.
            yield from _option_flags(uid, sample, letter)


def _option_flags(uid: str, sample: Sample, letter: str) -> Iterator[Flag]:
    text = sample.options[letter]
    is_empty, faults = _EMPTY_OPTION.fullmatch(text), _faults(text)
    if not is_empty and not faults:
        return
    is_right = letter == sample.key or letter in sample.keys
    deletion = Evidence(surplus_option=letter if not is_right and can_lose_an_option(sample) else None)
    # Where all are "Option 1" and so on, they name parts of the picture.
    if is_empty and not (text.strip() and all(map(_EMPTY_OPTION.fullmatch, sample.options.values()))):
        said = f"is only {quoted(text)}" if text.strip() else "is empty"
        yield Flag(uid, _PLACEHOLDER, Severity.WARNING, f"Option {letter} {said}.", deletion)
    for name, shown, _ in faults:
        yield _flag(uid, name, f"Option {letter}", shown, deletion if name == _PLACEHOLDER else Evidence())


def _flag(uid: str, name: str, place: str, shown: str, evidence: Evidence) -> Flag:
    fault = "holds a placeholder" if name == _PLACEHOLDER else "is garbled"
    return Flag(uid, name, Severity.WARNING, f"{place} {fault}: {quoted(shown)}.", evidence)


@lru_cache(4096)
def _asks_nothing(question: str) -> bool:
    return _NOTHING_ASKED.fullmatch(question) is not None


def _is_cut_off(question: str) -> bool:
    return _CUT_OFF.search(question.rstrip()[-14:]) is not None


@lru_cache(1 << 14)
def _faults(text: str) -> tuple[tuple[str, str, str | None], ...]:
    """Each with its check, the words at fault, and the text put right if that can be done."""
    faults: list[tuple[str, str, str | None]] = []
    garbled = _MISREAD.search(text) or _ESCAPE.search(text) or _DAMAGE.search(text)
    if garbled:
        repaired = _ESCAPE.sub(_unescaped, _MISREAD.sub(_read_again, text))
        is_whole = not (_MISREAD.search(repaired) or _DAMAGE.search(repaired)) and repaired.strip()
        around = text if len(text) <= 60 else text[max(0, garbled.start() - 15) : garbled.end() + 15]
        faults.append((_GARBLED, around, repaired if is_whole and repaired != text else None))
    left_over = _LEFT_OVER.search(text)
    if left_over:
        faults.append((_PLACEHOLDER, left_over[0], None))
    return tuple(faults)


def _read_again(misread: re.Match[str]) -> str:
    raw = b"".join(each.encode("latin-1" if each <= "\xff" else "cp1252") for each in misread[0])
    return raw.decode(errors="replace")


def _unescaped(escape: re.Match[str]) -> str:
    if escape[0].startswith("<"):
        return "\n" if escape[0] in ("</p>", "</div>") or escape[0].startswith("<br") else ""
    if escape[0].startswith("&"):
        return html.unescape(escape[0])
    return chr(int(escape[0][2:], 16)).encode(errors="surrogatepass").decode(errors="replace")
