"""MM-NeuroOnco's silver labels: fusing two descriptions of a slice, and what a verifier may do to them."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any
from unicodedata import normalize

from medreview.evidence.negations import OF_A_SIGN, any_of

SIGNS = ("shape", "margins", "texture", "enhancement", "edema", "signal_intensity")
FIELDS = ("sequence", "location", *SIGNS)
_IN_META = {"sequence": "predicted_modality", "location": "predicted_location"}
_NO_VALUE = {"", "null", "none", "unknown", "nan", "n/a"}
_GRADED = ("enhancement", "edema")
_NOT_ASSESSED = re.compile(r"assess|applicable|evalua|determin|uncertain|unsure|unclear|cannot|unable")
_ABSENT = re.compile(rf"^(absen|{any_of(OF_A_SIGN)}|(non|un) ?enhanc)|\b(absent|none)$")
_FOUND = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
T1, CONTRAST = "T1", "T1 with contrast"
# The first that matches the name, without its spaces, decides.
_SEQUENCES = {
    "FLAIR": r"flair",
    T1: r"^(?=.*t1).*(non|no|pre|without|un)(contrast|enhanced|gad)",
    CONTRAST: r"^(?=.*t1).*(contrast|\+c|gd|gad|enhanced|t1w?i?ce?$|^cet1)",
    "T2": r"t2",
}
_COARSER = {
    ("sequence", CONTRAST): T1,
    ("margins", "spiculated"): "indistinct",
    ("texture", "necrotic"): "heterogeneous",
    ("texture", "necrotic center"): "heterogeneous",
}


class Action(StrEnum):
    KEEP = "keep"
    DOWNGRADE = "downgrade"
    ERASE = "erase"


@dataclass(frozen=True)
class Label:
    lesion: bool
    values: dict[str, str] = field(default_factory=dict)  # By field. One with no value is left out.

    @classmethod
    def from_record(cls, record: Any) -> "Label":
        """From `{meta_info, structured_signs}`. A ValueError says what is wrong with it."""
        record = _by_plain_key(record)
        meta = _by_plain_key(record.get("meta_info")) if isinstance(record, dict) else None
        if not isinstance(meta, dict):
            raise ValueError("the label has no meta_info")
        if (lesion := _FOUND.get(str(meta.get("lesion_found")).strip().lower())) is None:
            raise ValueError("lesion_found must be true or false")
        signs = _by_plain_key(record.get("structured_signs") or {})
        if not isinstance(signs, dict):
            raise ValueError("structured_signs must be an object")
        given = {name: meta.get(_IN_META[name]) if name in _IN_META else signs.get(name) for name in FIELDS}
        return _label(lesion, {name: _plain(name, value) for name, value in given.items()})

    def to_record(self) -> dict[str, Any]:
        meta = {key: self.values.get(name) for name, key in _IN_META.items()}
        return {
            "meta_info": meta | {"lesion_found": str(self.lesion)},
            "structured_signs": {name: self.values.get(name) for name in SIGNS},
        }


def fuse(first: Label, second: Label) -> Label | None:
    """None if the slice is dropped."""
    if first.lesion != second.lesion:
        return None
    if not first.lesion:
        return Label(False)
    values = {name: _fused_sign(name, first.values.get(name), second.values.get(name)) for name in SIGNS}
    sequences = {each.values["sequence"] for each in (first, second) if "sequence" in each.values}
    if sequences == {"T2", "FLAIR"}:
        sequences = {"FLAIR"}
    elif sequences == {T1, CONTRAST}:
        sequences = {CONTRAST}
    if sequences == {CONTRAST} and not values["enhancement"]:  # Nothing is left to show there was contrast.
        sequences = {T1}
    if len(sequences) > 1:
        return None
    values["sequence"] = next(iter(sequences), None)
    values["location"] = first.values.get("location") or second.values.get("location")
    return _label(True, values)


def downgraded(name: str, value: str) -> str | None:
    """What a value says with less detail. None if nothing is left of it."""
    if name in _GRADED:
        return None if value == "absent" else "present"
    return _COARSER.get((name, value))


def verify(fused: Label, actions: Mapping[str, Action]) -> Label:
    """A verifier gives actions and never values, so it has no way to add one."""
    values = {
        name: {Action.KEEP: value, Action.DOWNGRADE: downgraded(name, value)}.get(actions[name])
        for name, value in fused.values.items()
    }
    if (fused.values.get("sequence"), values.get("sequence")) == (CONTRAST, T1):
        values["enhancement"] = None  # Nothing enhances without contrast.
    return _label(fused.lesion, values)


def actions_between(fused: Label, verified: Label) -> dict[str, Action]:
    """A value that no action could have led to counts as erased."""
    actions = dict.fromkeys(fused.values, Action.ERASE)
    for name, value in fused.values.items():
        if verified.lesion and (stands := verified.values.get(name)):
            if _same(stands, value):
                actions[name] = Action.KEEP
            elif stands == downgraded(name, value):
                actions[name] = Action.DOWNGRADE
    return actions


def information_rate(labels: Iterable[Label]) -> float | None:
    """AIR: the share of the six signs that have a value, over the slices with a lesion."""
    counts = [len(each.values.keys() & SIGNS) for each in labels if each.lesion]
    return sum(counts) / (len(SIGNS) * len(counts)) if counts else None


def _label(lesion: bool, values: Mapping[str, str | None]) -> Label:
    return Label(lesion, {name: value for name in FIELDS if (value := values.get(name))})


def _fused_sign(name: str, first: str | None, second: str | None) -> str | None:
    if first is None or second is None:
        return None
    if _same(first, second):
        return first
    pair = {first.replace(" ", ""), second.replace(" ", "")}
    if name == "signal_intensity" and pair in ({"hyperintense", "isointense"}, {"hypointense", "isointense"}):
        return "isointense"
    return "present" if name in _GRADED and "absent" not in pair else None


def _same(first: str, second: str) -> bool:
    return first.replace(" ", "") == second.replace(" ", "")


def _words(value: Any) -> str:
    return " ".join(re.sub(r"[_*-]", " ", normalize("NFKC", str(value))).casefold().split()).rstrip(".")


def _by_plain_key(record: Any) -> Any:
    """`Signal Intensity` is `signal_intensity`."""
    if not isinstance(record, dict):
        return record
    return {_words(key).replace(" ", "_"): value for key, value in record.items()}


def _plain(name: str, value: Any) -> str | None:
    if isinstance(value, dict | list) or len(str(value)) > 200:
        raise ValueError(f"{_IN_META.get(name, name)} must be a few words")
    text = _words(value)
    if text in _NO_VALUE:
        return None
    if name == "sequence":
        known = (each for each, pattern in _SEQUENCES.items() if re.search(pattern, text.replace(" ", "")))
        return next(known, T1 if "t1" in text else text.upper())
    if name in _GRADED:  # Whatever is left counts as a degree, and fuses with another into "present".
        if _NOT_ASSESSED.search(text):
            return None
        if _ABSENT.search(text):
            return "absent"
        if text in ("true", "yes"):
            return "present"
    return text
