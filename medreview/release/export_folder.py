"""What an export may replace or remove in its folder."""

import json
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from medreview.domain.errors import MedReviewError
from medreview.runtime.unfinished_folder import files_in
from medreview.store.dataset import places_of_origin
from medreview.store.project import Project


def check_place(project: Project, folder: Path, files: list[str], also_read: Sequence[str] = ()) -> None:
    read = _imported(project) | {Path(each).resolve() for each in also_read}
    if clashes := [folder / file for file in files if _is_among(folder / file, read)]:
        raise MedReviewError(
            f"The export would replace {min(clashes)}, which was imported. Choose another folder."
        )


def check_not_a_moved_source(project: Project, folder: Path, files: list[str]) -> None:
    """A question file may have moved without the project. Only its name is then left to know it by."""
    names = {Path(each.header["file"]).name for each in project.samples.datasets() if "file" in each.header}
    ours = set(_exported_earlier(folder, {}))
    for file in files:
        if Path(file).name in names and file not in ours and (folder / file).exists():
            raise MedReviewError(
                f"The export would replace {folder / file}, which has an imported file's name and is not "
                "from the last export. Choose another folder."
            )


def stale_files(project: Project, folder: Path, files: list[str], kind: dict[str, Any]) -> list[str]:
    """Those that the last export of this format and dataset wrote. They hold samples now left out."""
    imported = _imported(project)
    places = {file: folder / file for file in sorted(set(_exported_earlier(folder, kind)).difference(files))}
    return [
        file
        for file, path in places.items()
        if path.is_file() and path.resolve().is_relative_to(folder) and not _is_among(path, imported)
    ]


def leftover_warnings(folder: Path, accounted_for: Collection[str]) -> list[str]:
    """Images that we cannot show to be ours are never removed."""
    others = {f"images/{file}" for file in files_in(folder / "images")}.difference(accounted_for)
    if not others:
        return []
    return [
        f"Files in the folder “images” that this export did not write: {len(others):,}. They may show "
        "samples that are now held back. Export into an empty folder before you pass it on."
    ]


def _exported_earlier(folder: Path, kind: dict[str, Any]) -> list[str]:
    try:
        summary = json.loads((folder / "summary.json").read_bytes())
    except (OSError, ValueError):
        return []
    is_ours = isinstance(summary, dict) and "box_frame" in summary and isinstance(summary.get("files"), list)
    is_alike = is_ours and kind.items() <= summary.items()
    if not is_alike:
        return []
    images = summary.get("images")
    listed = summary["files"] + (images if isinstance(images, list) else [])
    return [file for file in listed if isinstance(file, str)]


def _imported(project: Project) -> set[Path]:
    return {place for each in project.samples.datasets() for place in places_of_origin(project.path, each)}


def _is_among(path: Path, others: set[Path]) -> bool:
    """By the file and not its name, whose case may not count."""
    return path.exists() and any(other.exists() and path.samefile(other) for other in others)
