"""The file that names the numbers of a label map."""

import json
from pathlib import Path

from medreview.domain.errors import MedReviewError


def read_legend(path: str | None) -> dict[str, str]:
    """A label map's names, by number."""
    try:
        names = json.loads(Path(path).read_bytes()) if path else {}
        pairs = ((str(a).strip(), str(b).strip()) for a, b in names.items())
        return dict((a, b) if a.isdecimal() else (b, a) for a, b in pairs)
    except (ValueError, AttributeError) as error:
        raise MedReviewError(f'{path} must be JSON such as {{"1": "tumour", "2": "oedema"}}.') from error
