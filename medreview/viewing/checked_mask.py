"""Where to look for the mask that is being checked."""

from medreview.domain.wording import in_words
from medreview.evidence.ct.names import masks_for, target_of
from medreview.imaging.structure import Structure
from medreview.viewing.image_view import ImageView
from medreview.viewing.slice_run import Subject


def to_look_at(view: ImageView, name: str) -> list[Structure]:
    """For an empty lesion mask it is the organ, where a lesion may have been missed."""
    own, target = view.structures_of(name) or view.filed_as(name), target_of(name)
    if own or not target.is_lesion:
        return own
    return [each for organ in masks_for(target.organ, view.ref.masks) for each in view.structures_of(organ)]


def subject_of(view: ImageView, name: str) -> Subject:
    """The chosen lesion or the whole mask, with what it was before an edit."""
    assert view.image is not None
    own, filed, lesion = view.structures_of(name), view.filed_as(name), view.chosen_lesion
    if lesion and any(lesion in each.lesions for each in own):
        before = [old for each in filed for old in each.lesions if old.voxels_shared_with(lesion)]
        return Subject.around(lesion.title.lower(), [lesion, *before])
    if own or filed:
        return Subject.around(f"the {in_words(name)}", [*own, *filed])
    organ = to_look_at(view, name)
    if organ:
        return Subject.around(f"the {target_of(name).organ}", organ)
    return Subject("the scan", (0, 0, 0), tuple(view.image.grid.size))
