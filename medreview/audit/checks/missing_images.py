"""Images and masks that are not on the disk, and samples that name no image where the others do."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePath

from medreview.domain.flag import Evidence, Finding, Flag, Severity
from medreview.domain.sample import ImageRef
from medreview.domain.wording import quoted
from medreview.evidence.rules import Rules
from medreview.store.dataset import is_there

_CHECK = "missing image"


class MissingImages:
    def __init__(self, rules: Rules) -> None:
        self._limits = rules["missing_images"]
        self._found: dict[str, bool] = {}
        self._uids: dict[tuple[str, Severity, str, int | None], list[str]] = defaultdict(list)
        self._samples = 0
        self._imageless: list[str] = []

    def are_there(self, images: Sequence[ImageRef]) -> bool:
        """Their paths are absolute."""
        for image in images:
            if image.path not in self._found:
                self._found[image.path] = is_there(image.path)
        return bool(images) and all(self._found[image.path] for image in images)

    def add(self, uids: Sequence[str], images: Sequence[ImageRef]) -> None:
        self._samples += len(uids)
        if not images:
            self._imageless += uids
        elif not self.are_there(images):
            index = next(at for at, image in enumerate(images) if not self._found[image.path])
            message = f"The image {quoted(PurePath(images[index].path).name)} was not found."
            self._uids[_CHECK, Severity.ERROR, message, index] += uids
        else:
            for index, image in enumerate(images):
                lost = [name for name in image.masks if not is_there(image.mask(name).path)]
                if lost:
                    message = f"The mask {quoted(', '.join(lost))} was not found."
                    self._uids["missing mask", Severity.WARNING, message, index] += uids

    def results(self) -> tuple[list[Flag], list[Finding]]:
        """When most images are missing, they are elsewhere, and a flag on each would hide the real faults."""
        lost, files = list(self._found.values()).count(False), len(self._found)
        are_elsewhere = lost > max(self._limits["files"], self._limits["share"] * files)
        flags = [
            Flag(uid, check, severity, message, Evidence(image))
            for (check, severity, message, image), uids in self._uids.items()
            if not (are_elsewhere and check == _CHECK)
            for uid in uids
        ]
        if 2 * len(self._imageless) < self._samples:
            flags += [
                Flag(uid, _CHECK, Severity.WARNING, "This sample names no image.") for uid in self._imageless
            ]
        if not are_elsewhere:
            return flags, []
        without = [uid for (check, *_), uids in self._uids.items() if check == _CHECK for uid in uids]
        message = (
            f"{lost:,} of {files:,} images were not found, so {len(without):,} samples were checked by their "
            "text alone. Find the images, and audit again."
        )
        figures = {"missing": lost, "images": files, "samples": len(without)}
        to_open = tuple(without) if lost < files else ()  # With none, a click opens the whole dataset.
        return flags, [Finding(_CHECK, Severity.WARNING, message, figures, to_open)]
