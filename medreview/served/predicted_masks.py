"""A second set of masks, such as a segmenter's, for an agent's tools to answer from."""

from collections.abc import Iterable
from pathlib import Path

from medreview.domain.errors import MedReviewError
from medreview.domain.sample import ImageRef, MaskRef, Sample
from medreview.llm.completion import NoReply

_LAYOUT = "a folder of masks, or one label map, under the name of each scan"


def scan_in(sample: Sample) -> ImageRef | None:
    """The image that an agent's tools work on."""
    return next((image for image in sample.images if image.masks), next(iter(sample.images), None))


class PredictedMasks:
    def __init__(self, folder: Path, samples: Iterable[Sample]) -> None:
        """Refuses a folder that fits none of the samples, or that could give one scan another's masks."""
        from medreview.generate.ct.sources import scan_name

        if not folder.is_dir():
            raise MedReviewError(f"{folder} is not a folder. Choose one that holds {_LAYOUT}.")
        self._folder = folder
        self._names = {scan.path: scan_name(Path(scan.path)) for scan in filter(None, map(scan_in, samples))}
        self._masks: dict[str, dict[str, str | MaskRef]] = {}
        paths: dict[str, str] = {}
        for path, name in self._names.items():
            if paths.setdefault(name, path) != path:
                raise MedReviewError(
                    f"{path} and {paths[name]} are both named {name}, so their predicted masks cannot be "
                    "told apart. Ask one dataset at a time, or rename a scan."
                )
        if not any(map(self._masks_of, paths)):
            example = f", such as {next(iter(paths))}" if paths else ""
            raise MedReviewError(f"{folder} has no masks for these scans. It needs {_LAYOUT}{example}.")

    def put_in(self, sample: Sample) -> Sample:
        """No true mask is left, so that a tool can never fall back on one."""
        if (scan := scan_in(sample)) is None:
            return sample
        try:
            masks = self._masks_of(self._names[scan.path])
        except MedReviewError as error:
            raise NoReply(str(error)) from error
        if not masks:
            raise NoReply("there are no predicted masks for its scan")
        images = (image.replace(masks=masks if image is scan else {}) for image in sample.images)
        return sample.replace(images=tuple(images))

    def _masks_of(self, name: str) -> dict[str, str | MaskRef]:
        from medreview.generate.ct.sources import masks_under

        if name not in self._masks:
            self._masks[name] = masks_under(self._folder, name)
        return self._masks[name]
