"""What an import means for the datasets that have its name already."""

import filecmp
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from medreview.domain.errors import MedReviewError
from medreview.importing.finding_images import use_image_root
from medreview.store.dataset import Dataset, is_there
from medreview.store.project import Project


class ImportedFile(NamedTuple):
    dataset: Dataset
    found: list[str]  # The paths of the image files that are there.
    is_named: bool  # The user chose the dataset's name.
    has_image_folder: bool  # And the folder of its images.


def check_name_conflicts(project: Project, imported: Sequence[ImportedFile]) -> None:
    """Files in two folders become one dataset only if one is a copy of the other, or the user says so."""
    earlier = project.samples.datasets()
    for file in imported:
        new = file.dataset
        for old in (each for each in earlier if each.name == new.name and _is_elsewhere(each, new)):
            if not file.is_named and _differ(old.origin, new.origin):
                why = "is another file"
            elif path := next((p for p in file.found if _differ(old.locate(p), new.locate(p))), None):
                why = f"means another image by {path}"
            else:
                continue
            raise MedReviewError(
                f"{new.origin}: the dataset {new.name!r} came from {old.origin}, which {why}. "
                "Import this file under a name of its own, with --dataset."
            )
        earlier.append(new)


def follow_images(project: Project, earlier: Sequence[Dataset], imported: Sequence[ImportedFile]) -> None:
    """The samples that were there already use the folder in which this import found their images."""
    for new, found, _, has_image_folder in imported:
        for old in earlier if found else ():
            if old.name != new.name or not (old.origin == new.origin or _has_moved(old, new)):
                continue
            places = {old.locate(path): new.locate(path) for path in found}
            if any(a != b and (has_image_folder or not is_there(a)) for a, b in places.items()):
                use_image_root(project, old, new.image_root)


def _has_moved(old: Dataset, new: Dataset) -> bool:
    return Path(old.origin).name == Path(new.origin).name and not is_there(old.origin)


def _is_elsewhere(old: Dataset, new: Dataset) -> bool:
    return is_there(old.origin) and not Path(old.origin).parent.samefile(Path(new.origin).parent)


def _differ(first: str, second: str) -> bool:
    if first == second or not is_there(first) or Path(first).samefile(second):
        return False
    return not filecmp.cmp(first, second, shallow=False)
