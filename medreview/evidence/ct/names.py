"""One vocabulary for masks and contrast phases, as datasets, headers, people and agents name them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache

SIDES = ("left", "right")
PAIRED = ("kidney", "adrenal gland")
_LOBES = {"left": 2, "right": 3, None: 5}
PARENCHYMA = "parenchyma"  # An organ without its lesions.
# Each kind of lesion, and the kinds of mask that it takes in.
KINDS = {
    "lesion": ("lesion", "tumor", "cyst", "pdac", "pnet"),
    "tumor": ("tumor", "pdac", "pnet"),
    "cyst": ("cyst",),
    "pdac": ("pdac",),
    "pnet": ("pnet",),
}
_KIND_WORDS = {kind + ending: kind for kind in (*KINDS, PARENCHYMA) for ending in ("", "s")} | {
    **dict.fromkeys(("tumour", "tumours", "cancer", "carcinoma", "metastasis", "metastases"), "tumor"),
    **dict.fromkeys(("mass", "masses", "nodule", "nodules"), "lesion"),
}
_FILLER = ("largest", "the", "of", "in", "mask", "seg", "segmentation")
_RUN_TOGETHER = re.compile(r"(left|right|liver|kidney|lung|portal)(?=[a-z]{3})")
_PAIRED_WORDS = {"kidney", "renal", "lung", "adrenal"}
_SHORT_SIDES = {"l": "left", "lt": "left", "r": "right", "rt": "right"}
_SPOKEN_KINDS = {"tumor": "tumour", "pdac": "PDAC", "pnet": "PNET"}
ROMAN = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii")
_SEGMENT_NUMBERS = {roman: str(number) for number, roman in enumerate(ROMAN, 1)}
_OTHER_NAMES = {
    "liver": "hepatic",
    "kidney": "kidneys|renal|both kidneys",
    "pancreas": "pancreatic",
    "spleen": "splenic",
    "colon": "colonic|colorectal|large bowel",
    "lung": "lungs|pulmonary",
    "gallbladder": "gall bladder",
    "adrenal gland": "adrenal|adrenal glands",
    "small bowel": "intestine|small intestine",
    "urinary bladder": "bladder",
    "inferior vena cava": "postcava|ivc",
    "pancreas head": "pancreatic head|head pancreas|head",
    "pancreas body": "pancreatic body|body pancreas",
    "pancreas tail": "pancreatic tail|tail pancreas|tail",
    "liver segment 1": "caudate|caudate lobe",
    "coeliac artery": "celiac artery|celiac trunk|celiac aa|celiac axis|coeliac trunk|celiac",
    "superior mesenteric artery": "sma",
    "common hepatic artery": "cha|hepatic artery",
    "portal vein": "portal vein and splenic vein|portal splenic veins",
    "superior mesenteric vein": "smv",
    "collaterals": "varices|portosystemic collaterals",
}
_SITES = {other: site for site, others in _OTHER_NAMES.items() for other in others.split("|")}
# What a lesion's mask may be named after, where its organ has no mask.
ORGANS = {*_OTHER_NAMES, "stomach", "duodenum", "esophagus", "rectum", "prostate", "uterus", "brain"}

# The places that a lesion's location is given by.
PLACES = {
    "liver": tuple(f"liver segment {number}" for number in range(1, 9)),
    "pancreas": ("pancreas head", "pancreas body", "pancreas tail"),
    "kidney": ("left kidney", "right kidney"),
}
UNENHANCED = "unenhanced"
_PHASES = {
    "arterial": r"\barteri",
    "portal venous": r"\bportal\b|\bvenous\b|\bpvp\b",
    "nephrographic": r"\bnephro(graph|gen)",
    "delayed": r"\bdelay|\bexcretory\b|\bequilibrium\b",
    UNENHANCED: r"\b(non?|un|pre|without|w o|wo) ?(iv )?(contrast|enhanced)|\b(native|plain|ncct|nect)\b",
    "enhanced": r"\b(contrast|enhanced|cect)\b",
}


@dataclass(frozen=True)
class Target:
    site: str
    side: str | None = None
    kind: str | None = None  # Of lesion, or PARENCHYMA. None is the organ itself.
    largest: bool = False  # Only the largest lesion.

    @property
    def is_lesion(self) -> bool:
        return self.kind in KINDS

    @property
    def organ(self) -> "Target":
        return Target(self.site, self.side)

    def of_kind(self, kind: str, largest: bool = False) -> "Target":
        return replace(self, kind=kind, largest=largest)

    @property
    def name(self) -> str:
        """As a tool's argument."""
        words = ("largest" if self.largest else None, *self.site.split(), self.side, self.kind)
        return "_".join(filter(None, words))

    @property
    def noun(self) -> str:
        return _SPOKEN_KINDS.get(self.kind or "", self.kind or "")

    def __str__(self) -> str:
        site = "" if self.kind in ("pdac", "pnet") else self.site
        if site.startswith("pancreas") and (self.kind or site != "pancreas"):
            site = site.replace("pancreas", "pancreatic")
        return " ".join(filter(None, ("largest" if self.largest else None, self.side, site, self.noun)))


@lru_cache(4096)
def target_of(text: str) -> Target:
    """`kidney_cyst_left`, `left renal cysts` and `Cyst of the left kidney` are one target."""
    text = _RUN_TOGETHER.sub(r"\1 ", text.casefold().removesuffix(".gz").removesuffix(".nii"))
    words = re.findall(r"[a-z]+|\d+", text)
    if not _PAIRED_WORDS.isdisjoint(words):  # Elsewhere an L may be lumbar.
        words = [_SHORT_SIDES.get(word, word) for word in words]
    kinds = {_KIND_WORDS[word] for word in words if word in _KIND_WORDS}
    kind = next((each for each in (PARENCHYMA, *reversed(KINDS)) if each in kinds), None)
    sides = [side for side in SIDES if side in words]
    rest = [word for word in words if word not in (*SIDES, *_KIND_WORDS, *_FILLER)]
    if kind in KINDS and "segment" not in rest:  # liver_tumor_2 is a tumour of the liver.
        rest = [word for word in rest if not word.isdigit()]
    site = " ".join(rest)
    if rest[:-1] in (["segment"], ["liver", "segment"], ["hepatic", "segment"]):
        site = f"liver segment {_SEGMENT_NUMBERS.get(rest[-1], rest[-1])}"
    elif kind and site == "hepatic vessel":  # The Decathlon's name for liver tumours.
        site = "liver"
    elif kind in ("pdac", "pnet") and not site:
        site = "pancreas"
    side = sides[0] if len(sides) == 1 else None
    return Target(_SITES.get(site, site), side, kind, "largest" in words and kind in KINDS)


def masks_for(target: str | Target, names: Iterable[str]) -> list[str]:
    """Those of the names that a target stands for. A lesion mask with no side may hold either side's."""
    wanted = target_of(target) if isinstance(target, str) else target
    return [name for name in names if _stands_for(wanted, target_of(name))]


def missing_from(organ: Target, names: list[str]) -> str:
    """Why its masks are not the whole organ, as a clause. Empty where they are."""
    sides = {target_of(name).side for name in names}
    if organ.site in PAIRED and organ.side is None and None not in sides and len(sides) == 1:
        return f"only one {organ.site} has a mask"
    if organ.site == "lung" and "lobe" in names[0].casefold() and len(names) < _LOBES[organ.side]:
        return "not every lobe of the lung has a mask"
    return ""


def _stands_for(wanted: Target, mask: Target) -> bool:
    is_lobe = wanted.site == "lung" and mask.site.startswith("lung ") and mask.site.endswith(" lobe")
    if mask.site != wanted.site and not is_lobe:
        return False
    if wanted.is_lesion:
        is_on_its_side = None in (wanted.side, mask.side) or wanted.side == mask.side
        return mask.kind in KINDS[wanted.kind or ""] and is_on_its_side
    return not mask.is_lesion and wanted.side in (None, mask.side)


def phase_of(text: object) -> str | None:
    """None where it names no phase, or two at odds, as "with and without contrast" does."""
    words = " ".join(re.findall("[a-z]+", str(text or "")[:200].casefold()))
    named = [phase for phase, pattern in _PHASES.items() if re.search(pattern, words)]
    is_mixed = UNENHANCED in named and (
        named[0] != UNENHANCED or re.search(r"\b(with|w(?! o)|post)\b", words)
    )
    return named[0] if named and not is_mixed else None
