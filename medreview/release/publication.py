"""What the lead states about a release. The project remembers it for the next one."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass

from medreview.store.database import StoreError
from medreview.store.project import Project

_SETTING = "publication"
LABELS = {"licence": "Licence", "citation": "Citation", "source": "Source", "ethics": "Ethics statement"}


@dataclass(frozen=True)
class Publication:
    """In the lead's own words. Whatever is empty was not stated, and nothing takes its place."""

    licence: str = ""
    citation: str = ""
    source: str = ""
    ethics: str = ""

    def with_statements(self, given: Mapping[str, str | None]) -> "Publication":
        """None keeps a statement, and an empty text removes it."""
        changes = {name: _tidied(text) for name, text in given.items() if text is not None}
        return Publication(**asdict(self) | changes)

    def labelled(self) -> dict[str, str]:
        return {LABELS[name]: text for name, text in asdict(self).items()}

    def warnings(self) -> list[str]:
        missing = [label.lower() for label, text in self.labelled().items() if not text]
        return [f"The dataset card states no {', no '.join(missing)}."] if missing else []


def remembered_publication(project: Project) -> Publication:
    kept = project.setting(_SETTING)
    if not isinstance(kept, dict):
        return Publication()
    return Publication(**{name: kept[name] for name in LABELS if isinstance(kept.get(name), str)})


def remember_publication(project: Project, publication: Publication) -> None:
    if publication != remembered_publication(project):
        with suppress(StoreError):  # A project that cannot be written can still be previewed.
            project.save_setting(_SETTING, asdict(publication))


def _tidied(text: str) -> str:
    """A terminal may hand over bytes that are no UTF-8."""
    return "\n".join(text.encode(errors="replace").decode().strip().splitlines())
