"""The formats that an export or a release can take: MedReview's own, and those that other packages add."""

from collections.abc import Iterator
from typing import Any

from medreview.domain.errors import MedReviewError
from medreview.domain.progress import Progress
from medreview.formats.writers import EXPORT_FORMATS
from medreview.formats.writers.curated_set import CuratedSet
from medreview.formats.writers.edited_masks import EditedMasks
from medreview.imaging.outgoing import with_copied_pictures
from medreview.rounds.assigning import IMAGE_WARNING
from medreview.rounds.packets.images import ImageCopies
from medreview.runtime.plugins import Plugin, PluginError, find_plugins
from medreview.runtime.unfinished_folder import files_in, put_in_place, scratch_folder

__all__ = ["EXPORT_FORMATS", "format_labels", "format_named", "write_format"]

_OTHER_NAMES = {"jsonl": "medreview", "csv": "medreview"}
# What an export or a release writes beside the format's own files.
_OUR_FILES = {"outcomes.csv", "summary.json", "report.html", "release.json", "croissant.json", "sha256sums"}


def format_labels() -> dict[str, str]:
    """By name, for a list to choose from."""
    plugins, _ = _plugins()
    labels = {name: each.label for name, each in EXPORT_FORMATS.items()}
    return labels | {name: f"{name} (a plug-in of {each.package})" for name, each in plugins.items()}


def format_named(format: str) -> str:
    name = _OTHER_NAMES.get(format.casefold(), format.casefold())
    if name not in EXPORT_FORMATS and name not in (known := format_labels()):
        _, problems = _plugins()
        refusal = f"There is no format {format!r}. Choose from: {', '.join(known)}."
        raise MedReviewError(" ".join([refusal, *problems]))
    return name


def write_format(name: str, curated: CuratedSet, salt: str, progress: Progress) -> list[str]:
    """Returns warnings about plug-ins. With one `salt`, an image's copy always gets the same name."""
    plugins, problems = _plugins()
    if name in plugins:
        return problems + _write_with_plugin(plugins[name], curated, salt, progress)
    EXPORT_FORMATS[name].write(curated)
    return problems


def _plugins() -> tuple[dict[str, Plugin], list[str]]:
    return find_plugins("medreview.formats", taken={*EXPORT_FORMATS, *_OTHER_NAMES})


def _write_with_plugin(plugin: Plugin, curated: CuratedSet, salt: str, progress: Progress) -> list[str]:
    """It gets a folder of its own, and paths to copies of the images there, never to the originals."""
    write = plugin.load()
    with scratch_folder(curated.staging) as folder:
        taken = 0
        copies = ImageCopies(folder, salt, curated.blackouts, progress)
        edited = EditedMasks(curated.edits, folder, salt)

        def samples() -> Iterator[dict[str, Any]]:
            nonlocal taken
            for stored, sample, _ in curated.fetch(curated.numbers):
                images = tuple(
                    edited.pointed_to(stored.dataset, image, copies(stored.dataset, image))
                    for image in sample.images
                )
                taken += 1
                yield with_copied_pictures(sample.replace(images=images).to_record(), curated.blackouts)

        with plugin.blamed("failed, so nothing was exported"):
            write(samples(), folder)
        files = files_in(folder)
        _check_whole(plugin, files, taken, len(curated.numbers))
        put_in_place(folder, curated.staging, files)
    warnings = copies.problems
    if any(file.startswith("images/") for file in files):
        warnings.append(IMAGE_WARNING)
    return warnings


def _check_whole(plugin: Plugin, files: list[str], taken: int, total: int) -> None:
    """Or else the report would count samples that were not written."""
    if clashes := [file for file in files if file.casefold().partition("/")[0] in _OUR_FILES]:
        fault = f"wrote {clashes[0]}, a name that MedReview needs"
    elif taken < total:
        fault = f"took only {taken:,} of the {total:,} samples"
    elif total and all(file.startswith("images/") for file in files):
        fault = "wrote no file"
    else:
        return
    raise PluginError(f"{plugin} {fault}, so nothing was exported.")
