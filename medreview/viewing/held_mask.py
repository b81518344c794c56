"""A mask file in the image cache, with the structures that samples' names for it stand for."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from medreview.domain.errors import MedReviewError
from medreview.evidence.lesions import lesions_of
from medreview.evidence.mri.brats import brats_names
from medreview.imaging.colours import is_lesion
from medreview.imaging.image import Image
from medreview.imaging.masks import Mask
from medreview.imaging.structure import Structure
from medreview.runtime.worker_process import WorkerProcess

Naming = tuple[str, int | None]  # A sample's name for the file, and the label that it means.


@dataclass(frozen=True)
class HeldMask:
    """Each naming is worked out once, so the questions of a case share the very same structures."""

    path: Path
    mask: Mask
    named: dict[Naming, list[Structure]] = field(default_factory=dict)

    @property
    def nbytes(self) -> int:
        lesions = (lesion for named in self.named.values() for each in named for lesion in each.lesions)
        return self.mask.nbytes + sum(lesion.voxels.nbytes for lesion in lesions)

    def with_namings(self, namings: Iterable[Naming], image: Image, process: WorkerProcess) -> "HeldMask":
        new = {each: self._structures(each, image, process) for each in namings if each not in self.named}
        return replace(self, named=self.named | new)

    def _structures(self, naming: Naming, image: Image, process: WorkerProcess) -> list[Structure]:
        name, label = naming
        named = [replace(each, mask=name) for each in self._with_known_names(image).named(name, label)]
        return [self._split(each, image, process) if is_lesion(each.name) else each for each in named]

    def _split(self, structure: Structure, image: Image, process: WorkerProcess) -> Structure:
        try:
            lesions = process.call(lesions_of, structure, image.grid, image.is_volume and image.calibrated)
        except MedReviewError as error:  # As when the user's rules are broken. The mask still shows.
            self.mask.warnings.append(f"Mask {self.path.name}: its lesions are not listed. {error}")
            return structure
        counted = sum(np.count_nonzero(lesion.voxels) for lesion in lesions)
        return replace(
            structure, lesions=lesions, has_specks=bool(counted < np.count_nonzero(structure.voxels))
        )

    def _with_known_names(self, image: Image) -> Mask:
        structures = self.mask.structures
        names = brats_names(self.path, {each.label for each in structures}, image.grid.size)
        if not names or image.in_hounsfield_units:
            return self.mask
        named = [replace(each, name=each.name or names[each.label]) for each in structures]
        return replace(self.mask, structures=named)
