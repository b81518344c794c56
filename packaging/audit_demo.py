"""Writes resources/demo_audit.json anew. Run it after a change to the demo's samples or to a check.

python packaging/audit_demo.py
"""

import tempfile
from pathlib import Path

from medreview.demo.project import import_samples
from medreview.demo.stored_audit import AUDIT_FILE, audit_afresh
from medreview.store.project import Project


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "demo.medreview")
        import_samples(path)
        with Project.open(path) as project:
            audit = audit_afresh(project)
    AUDIT_FILE.write_bytes(audit.to_json())
    print(f"Wrote {len(audit.flags)} flags on {len(audit.samples)} samples to {AUDIT_FILE}")


if __name__ == "__main__":
    main()
