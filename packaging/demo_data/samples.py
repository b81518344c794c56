"""Puts the questions in order, and writes them apart from the list of planted errors."""

import json
from pathlib import Path

from . import ct_samples, mri_samples, xray_samples


def write(root: Path) -> int:
    """Returns the number of samples. The images must be there already: answers are measured on them."""
    groups = [
        (ct_samples.SUBJECT, ct_samples.drafts(root)),
        (xray_samples.SUBJECT, xray_samples.drafts()),
        (mri_samples.SUBJECT, mri_samples.drafts(root)),
    ]
    # The modalities take turns, so that the first few samples show every kind of viewer.
    turns = [(turn, subject, draft) for subject, drafts in groups for turn, draft in enumerate(drafts)]
    ordered = [(subject, draft) for _, subject, draft in sorted(turns, key=lambda entry: entry[0])]
    ordered += [(ct_samples.SUBJECT, draft) for draft in ct_samples.for_evidence(root)]
    ordered += [(xray_samples.SUBJECT, draft) for draft in xray_samples.for_evidence()]
    lines, planted = [], {}
    for number, (subject, draft) in enumerate(ordered, start=1):
        sample_id = f"demo-{number:02}"
        lines.append(json.dumps(draft.record(sample_id, subject), ensure_ascii=False) + "\n")
        if draft.flaw:
            planted[sample_id] = draft.flaw
    (root / "samples.jsonl").write_bytes("".join(lines).encode())
    (root / "planted.json").write_bytes((json.dumps(planted, ensure_ascii=False, indent=2) + "\n").encode())
    return len(lines)
