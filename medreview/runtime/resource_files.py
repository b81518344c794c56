import os
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

import platformdirs

_PACKAGE = Path(__file__).parents[1]
# A wheel holds the resources inside the package; a checkout holds them beside it.
RESOURCES = _PACKAGE / "resources" if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent / "resources"


def home_folder() -> Path:
    """Holds the preferences, the demo project, and the user's own rules and prompts."""
    return Path(os.environ.get("MEDREVIEW_HOME") or platformdirs.user_data_dir("MedReview", appauthor=False))


@cache
def resource_table(name: str) -> dict[str, Any]:
    """A TOML file of ours, such as `formats/layouts`."""
    return tomllib.loads((RESOURCES / f"{name}.toml").read_text(encoding="utf-8"))
