"""Prompts: ours in `resources/prompts`, unless the user has one of the same name."""

import hashlib
import shutil
from pathlib import Path
from typing import Any

from jinja2 import StrictUndefined, TemplateSyntaxError
from jinja2.sandbox import SandboxedEnvironment

from medreview.domain.errors import MedReviewError
from medreview.runtime.resource_files import RESOURCES, home_folder

_JINJA = SandboxedEnvironment(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)


def prompts_folder() -> Path:
    return home_folder() / "prompts"


def copy_prompts() -> Path:
    """Puts ours beside the user's own, to start from."""
    shutil.copytree(RESOURCES / "prompts", prompts_folder() / "originals", dirs_exist_ok=True)
    return prompts_folder()


class Prompt:
    def __init__(self, name: str) -> None:
        own = prompts_folder() / f"{name}.txt"
        self._path = own if own.is_file() else RESOURCES / "prompts" / own.name
        try:
            self.text = self._path.read_text(encoding="utf-8-sig")
            self._template = _JINJA.from_string(self.text)
        except UnicodeDecodeError as error:
            raise MedReviewError(f"The prompt {self._path} is not UTF-8 text.") from error
        except TemplateSyntaxError as error:
            raise MedReviewError(f"The prompt {self._path}, line {error.lineno}: {error.message}") from error
        if not self.text.strip():
            raise MedReviewError(f"The prompt {self._path} is empty.")
        self.version = f"{name} {hashlib.sha256(self.text.encode()).hexdigest()[:12]}"

    def filled(self, **values: Any) -> str:
        try:
            return self._template.render(values).strip()
        except Exception as error:  # A user's template can raise anything.
            raise MedReviewError(f"The prompt {self._path} cannot be filled in: {error}.") from error
