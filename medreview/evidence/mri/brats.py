"""The names of a BraTS label map's numbers. They differ between editions, so one in doubt gets none."""

import re
from collections.abc import Set
from pathlib import Path

_CORE, _EDEMA, _ENHANCING = "necrotic or non-enhancing core", "edema", "enhancing tumor"
_UNTIL_2021 = {1: _CORE, 2: _EDEMA, 4: _ENHANCING}
_SINCE_2023 = {1: _CORE, 2: _EDEMA, 3: _ENHANCING, 4: "resection cavity"}
_DECATHLON = {1: _EDEMA, 2: "non-enhancing tumor", 3: _ENHANCING}
# By how each edition names its cases. The children's set (PED) changed its numbers under one name.
_EDITIONS = (
    (re.compile(r"BraTS-(GLI|SSA|MEN|MET)-\d{5}-\d{3}"), _SINCE_2023),
    (re.compile(r"BraTS(17|18|19|20|2021)_", re.IGNORECASE), _UNTIL_2021),
    (re.compile(r"BRATS_\d{3}\.nii"), _DECATHLON),
)
_ATLAS_SIZE = (240, 240, 155)


def brats_names(path: Path, labels: Set[int], size: tuple[int, ...]) -> dict[int, str]:
    """By label. Empty unless the file's name, or its grid with the skipped 3, shows the edition."""
    case = f"{path.parent.name}/{path.name}"
    for pattern, names in _EDITIONS:
        if pattern.search(case):
            return names if labels <= names.keys() else {}
    skips_three = labels in ({1, 2, 4}, {2, 4})
    if skips_three and size == _ATLAS_SIZE and "brats-" not in case.lower():
        return _UNTIL_2021
    return {}
