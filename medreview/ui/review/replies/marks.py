"""What a reply puts on the image: its boxes, and the structure that a step touched."""

from collections.abc import Sequence

from medreview.domain.sample import Region
from medreview.evidence.ct.names import masks_for
from medreview.scoring.inspection import ReplyStep, ShownReply, clipped
from medreview.ui.viewer.viewer import Viewer
from medreview.viewing.panes import MODEL, OTHER_MODEL, REFERENCE


def show_boxes(viewer: Viewer, front: ShownReply, others: Sequence[ShownReply]) -> None:
    if (viewing := viewer.viewing) is None:
        return
    drawn = {(region.image_index, region.box) for region in viewing.sample.regions}
    regions: list[tuple[Region, int]] = [
        (Region(image=front.item.box_image, box=box, label="corrected reference"), REFERENCE)
        for box in front.item.reference.boxes
        if (front.item.box_image, box) not in drawn
    ]
    for answer in (front, *(each for each in others if each is not front)):
        name, whose = clipped(answer.run.name, 24), MODEL if answer is front else OTHER_MODEL
        regions += [(box.replace(label=f"{name}: IoU {iou:.2f}"), whose) for box, iou in answer.boxes()]
    if regions != viewing.models_regions:
        viewing.models_regions = regions
        viewer.refresh()


def show_structure(viewer: Viewer, step: ReplyStep) -> None:
    """Goes to the masks that the step names, and hides the others."""
    viewing, review = viewer.viewing, viewer.review
    if viewing is None or review is None:
        return
    for view in viewing.views:
        structures = {overlay.structure.name: overlay.structure for overlay in view.overlays}
        names = [name for target in step.targets for name in masks_for(target, structures)]
        if names and view.image:
            view.hidden, viewer.display.overlays = set(structures) - set(names), True
            viewer.show_point(view.index, view.image.grid.to_lps(structures[names[0]].anchor))
            review.say(f"Showing {', '.join(dict.fromkeys(names)).replace('_', ' ')}.")
            return
    why = (
        "The images are still loading."
        if viewing.is_loading
        else "This scan has no mask of what that step names."
    )
    review.say(why if step.targets else "")
