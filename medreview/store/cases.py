"""Which scans of a dataset make one case: those that open on one image, or show one patient's visits."""

import re
from collections import Counter
from collections.abc import Sequence

# An id that more scans share than this names a hospital or a whole dataset, not a patient.
_MOST_SCANS = 24
_MOST_SCANS_OF_THE_ONLY_ID = 6
_PLACEHOLDER = re.compile(
    r"\W*(|unknown|unk|anon|anonymous|anonymi[sz]ed|none|null|nan|n/?a|patient|test|-1|x+)\W*", re.IGNORECASE
)


def case_keys(scans: Sequence[tuple[str | None, str | None]]) -> list[str | None]:
    """Takes each scan's patient and first image. With neither, each of its samples is a case by itself."""
    scans_of = Counter(patient for patient, _ in set(scans))
    most = _MOST_SCANS if len(scans_of) > 1 else _MOST_SCANS_OF_THE_ONLY_ID
    patients = {
        patient: f"patient {patient}"
        for patient, count in scans_of.items()
        if patient and count <= most and not _PLACEHOLDER.fullmatch(patient)
    }
    # Questions on one image stay together, even where only some name the patient or each names another.
    on_image = {path: patients[patient] for patient, path in reversed(scans) if patient in patients}
    return [
        on_image.get(path, f"scan {path}") if path else patients.get(patient or "") for patient, path in scans
    ]
