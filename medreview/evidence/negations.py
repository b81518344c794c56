"""The words that deny something. Each kind of text needs its own, so each list says why it differs."""

import re

# In a file's name or a short label, "without" belongs to "T1 without contrast", and denies no diagnosis.
IN_LABELS = frozenset({"no", "not"})
IN_FILE_NAMES = IN_LABELS | {"non"}  # "non_tumor"
_IN_SENTENCES = IN_LABELS | {"without"}

# A model's reply. Not "none", which names an option, nor "ruled out", which is read as a dismissal.
IN_REPLIES = _IN_SENTENCES | {"never", "neither", "nor", "absent", "absence", "negative", "free of"}
# A report, in the notation of rules/reports.toml. Not "nor", which there joins the items of a list.
IN_REPORTS = _IN_SENTENCES | {
    *("neither", "none", "nil", "absent", "absence of", "lack of", "free of", "negative for", "ruled out"),
    *("nothing to suggest", "failed/fails/failure to", "is/are/was/has excluded"),
    "not recurred/reaccumulated/developed",
}
# Only the two words before a term are looked at, so none that would follow it, as "absent" does.
BEFORE_A_TERM = _IN_SENTENCES | {"non", "denies", "denied"}
# "The left lung is clear" and "the left kidney is missing" place nothing on the left.
OF_A_SIDE = _IN_SENTENCES | {"neither", "none", "absent", "missing", "false", "normal", "clear"}
# "Is the liver free of lesions?" swaps the yes and no of a question that masks can answer.
IN_QUESTIONS = _IN_SENTENCES | {"absent", "absence", "free", "clear", "healthy", "unremarkable"}
# The value of a sign, such as edema, which a model may give as a bare "none" or "false".
OF_A_SIGN = _IN_SENTENCES | {"none", "false", "negative"}


def any_of(words: frozenset[str]) -> str:
    """A pattern that matches any of them as a whole word."""
    return rf"\b(?:{'|'.join(map(re.escape, sorted(words)))})\b"
