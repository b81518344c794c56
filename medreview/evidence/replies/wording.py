"""What every kind of answer shares: thinking set apart, markup dropped, and the words that announce one."""

import re
import unicodedata
from contextlib import suppress

from medreview.evidence import negations

_KEPT_AT_EACH_END = 8000  # An answer is at a reply's start or end, so no length is slow.
_THINKING_MARK = re.compile(r"<(/?)(?:think|thinking|reasoning)>|<unused9([45])>", re.IGNORECASE)
_FAILURE = re.compile(r"\[ERROR\]|Failed to obtain answer", re.IGNORECASE)
_MOJIBAKE = re.compile("â€[^\\s\\x00-\\x7f]|[ÃÂ][\x80-\xbf]")
_SPEAKER = re.compile(r"\A(?:Human|Assistant|ASSISTANT|AI): ?")
_TAGGED = re.compile(r"<answer>|<\|begin_of_box\|>|\\boxed ?\{|\"(?:final_)?answer\" ?:", re.IGNORECASE)
_MARKUP = re.compile(r"</answer>|</s>|<\|\w{1,20}\|>|\\(?:text|math)\w{0,4}|\\[()\[\]]|[*$`{}\"“”#]|__")
_SPACES = re.compile(r"[^\S\n]+")
_BREAKS = re.compile(r" ?\n\s*")
_JOINING_DASH = re.compile(r"(?<=[^\W\d])[-_](?=[^\W\d])")
_POWER = re.compile(r"(?<=\d)(?=[²³⁴⁵⁶])")
_NOT_A_WORD = re.compile(r"[\W_]+")
_TWINS = str.maketrans("’‘–—−‐İ", "''----I")
SENTENCE = re.compile(r"(?:[^\n.!?。;]|(?<=\b[A-Z])\.|[.!?](?=\S))+[.!?。;]?")

# It ends where the answer starts.
ANNOUNCEMENT = re.compile(
    r"(?<!wrong )(?<!incorrect )(?:\banswers?(?: to (?:the|this|your) question| here| choice)?"
    r"|\b(?:correct|best|right|closest|final|appropriate|likely|accurate|my) (?:option|choice|response)"
    r"|\b(?:respuesta|resposta|opción|opção|alternativa|réponse|antwort)(?: correc?t[ae]| más \w+| final)?)"
    r"(?: (?:is|are|would be|should be|must be|will be|es|é|est|ist|lautet)\b[ :]*| ?[:=][ :]*| - )"
    r"(?:(?:therefore|thus|most likely|likely|probably|clearly|definitely),? )?\s?"
    r"|\bi(?: would| will|'d|'ll)? (?:choose|select|pick|go with|lean towards?):?\s"
    r"|(?:答案|答え|正解|回答)(?:[是为為は:、, ]{1,4})\s?",
    re.IGNORECASE,
)
# Models that were trained on figures' captions may give one's credit line.
COPYRIGHT = re.compile(
    r"(?:(?:\b(?:19|20)\d\d ?)?©|\bcopyright\b|\(c\) ?(?=(?:19|20)\d\d\b)"
    r"|\b(?:19|20)\d\d\b(?=.{0,200}all rights reserved)).*",
    re.IGNORECASE,
)
NEGATION = re.compile(rf"{negations.any_of(negations.IN_REPLIES)}|n't\b")
DOUBT = re.compile(
    r"\b(?:cannot|can't|can not|unable|(?:not possible|impossible|difficult|hard) to|unclear|uncertain"
    r"|not (?:sure|clear|able|certain|enough)|insufficient|whether|please provide|don't know)\b|无法|不确定"
)


def is_failure(text: str) -> bool:
    """A harness writes these in place of a reply."""
    return not text or _FAILURE.match(text) is not None


def without_thinking(text: str) -> tuple[str, str]:
    """The reply, and its thinking. A block may be left open, or have been opened by the prompt."""
    if "<" not in text:
        return text, ""
    said: list[str] = []
    thought: list[str] = []
    start, is_thinking = 0, False
    for mark in _THINKING_MARK.finditer(text):
        closes = mark[1] == "/" or mark[2] == "5"
        (thought if is_thinking or closes else said).append(text[start : mark.start()])
        start, is_thinking = mark.end(), not closes
    (thought if is_thinking else said).append(text[start:])
    return "".join(said).strip(), "\n".join(thought).strip()


def shortened(text: str) -> str:
    if len(text) <= 2 * _KEPT_AT_EACH_END:
        return text
    return f"{text[:_KEPT_AT_EACH_END].rpartition(' ')[0]}\n…\n{text[-_KEPT_AT_EACH_END:].partition(' ')[2]}"


def repaired(text: str) -> str:
    """One spelling of each character, also where UTF-8 was once read as Windows-1252."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFKC", _POWER.sub("^", _MOJIBAKE.sub(_decoded, text))).translate(_TWINS)


def plain(text: str) -> str:
    """Without markup, and with single spaces and line breaks. Its lower case has the same length."""
    text = _MARKUP.sub("", _TAGGED.sub(" Answer: ", _SPEAKER.sub("", repaired(shortened(text)))))
    return _BREAKS.sub("\n", _SPACES.sub(" ", _JOINING_DASH.sub(" ", text))).strip()


def words_of(text: str) -> str:
    """In lower case, with no punctuation."""
    return _NOT_A_WORD.sub(" ", text.casefold()).strip()


def sentences(text: str) -> list[re.Match[str]]:
    return list(SENTENCE.finditer(text))


def announced(text: str) -> list[str]:
    """The sentence after each "The answer is", the last first."""
    starts = [found.end() for found in ANNOUNCEMENT.finditer(text)]
    return [found[0] for start in starts[:-6:-1] if (found := SENTENCE.match(text, start))]


def _decoded(found: re.Match[str]) -> str:
    with suppress(UnicodeError):
        return b"".join(bytes([ord(c)]) if c < "\u0100" else c.encode("cp1252") for c in found[0]).decode()
    return found[0]
