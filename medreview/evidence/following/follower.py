"""Works a case's answers out from its masks. It reads files, so it belongs in a worker process."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from medreview.domain.followed import Followed
from medreview.domain.sample import ImageRef, Sample
from medreview.evidence.ct.asked import asked_by
from medreview.evidence.ct.scan import Scan
from medreview.evidence.following.ct import CtMasks
from medreview.evidence.following.mri import MriMasks
from medreview.evidence.following.needed_masks import masks_needed
from medreview.evidence.following.results import needs_a_read
from medreview.evidence.mri.judging import attributes_asked, is_on_brain_mri
from medreview.imaging.structure import Structure

# By an image's path and a mask's name, what stands in for the file's mask. None is an empty one.
Overrides = Mapping[tuple[str, str], Structure | None]


def follow(samples: Mapping[str, Sample], overrides: Overrides | None = None) -> dict[str, Followed]:
    """Takes one scan's or case's samples by uid, as they came, with their files located."""
    return Follower().follow(samples, overrides or {})


class Follower:
    """Keeps the last call's scans open, and works out again only what a changed override bears on."""

    def __init__(self) -> None:
        self._cts: dict[str, CtMasks] = {}
        self._mris: dict[str, MriMasks] = {}
        self._overrides: Overrides = {}

    def follow(self, samples: Mapping[str, Sample], overrides: Overrides) -> dict[str, Followed]:
        changed = {
            key for key in {*overrides, *self._overrides} if not _is_same(key, overrides, self._overrides)
        }
        self._overrides = dict(overrides)
        refs = {_key(ref): ref for sample in samples.values() for ref in sample.images[:1]}
        self._cts = {key: masks for key, masks in self._cts.items() if key in refs}
        self._mris = {key: masks for key, masks in self._mris.items() if key in refs}
        kept: list[tuple[str, CtMasks | MriMasks]] = [*self._cts.items(), *self._mris.items()]
        for key, opened in kept:
            ref = refs[key]
            opened.set_edits(self._edits_on(ref), {name for path, name in changed if path == ref.path})
        return {uid: self._followed(uid, sample) for uid, sample in samples.items()}

    def _followed(self, uid: str, sample: Sample) -> Followed:
        asked, is_mri = asked_by(sample), is_on_brain_mri(sample)
        if is_mri and attributes_asked(sample):
            return self._mri(sample.images[0]).follow(sample)
        if asked:
            return self._ct(sample.images[0]).follow(uid, sample, asked)
        masks = tuple(masks_needed(sample))
        is_moved = any((sample.images[index].path, name) in self._overrides for index, name in masks)
        followed = needs_a_read(sample, "no rule works this answer out from masks", is_moved=is_moved)
        if is_mri and is_moved and sample.trace:
            followed = self._mri(sample.images[0]).follow(sample)
        return replace(followed, masks=masks, has_rule=False)

    def _ct(self, ref: ImageRef) -> CtMasks:
        key = _key(ref)
        if key not in self._cts:
            opened = (each.original for each in self._cts.values())
            same = next((scan for scan in opened if _image_of(scan.ref) == _image_of(ref)), None)
            self._cts[key] = CtMasks(same.with_masks(ref) if same else Scan(ref))
            self._cts[key].set_edits(self._edits_on(ref), set())
        return self._cts[key]

    def _mri(self, ref: ImageRef) -> MriMasks:
        key = _key(ref)
        if key not in self._mris:
            self._mris[key] = MriMasks(ref)
            self._mris[key].set_edits(self._edits_on(ref), set())
        return self._mris[key]

    def _edits_on(self, ref: ImageRef) -> dict[str, Structure | None]:
        return {
            name: self._overrides[ref.path, name] for name in ref.masks if (ref.path, name) in self._overrides
        }


def _key(ref: ImageRef) -> str:
    return ref.model_dump_json()


def _image_of(ref: ImageRef) -> tuple[object, ...]:
    return ref.path, ref.series, ref.frame


def _is_same(key: tuple[str, str], these: Overrides, those: Overrides) -> bool:
    """By content, since each call to a worker brings new copies."""
    if key not in these or key not in those:
        return False
    this, that = these[key], those[key]
    if this is None or that is None:
        return this is that
    return np.array_equal(this.low, that.low) and np.array_equal(this.voxels, that.voxels)
