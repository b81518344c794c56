"""An identifier is in the image, so it bars every question on that image, in any dataset."""

from collections.abc import Callable, Sequence
from functools import cache

from medreview.release.overlap import Footprint, ImageFiles, Shown
from medreview.store.project import Project

SHOWS_IDENTIFIER = "its image shows an identifier"


def identifier_check(
    project: Project, identified: Sequence[int], images: ImageFiles
) -> Callable[[Shown], bool]:
    """`identified` holds the numbers of the samples in which a reader saw one."""
    named = (
        Shown(None, tuple(each.dataset.locate(image.path) for image in each.sample.images))
        for each in project.samples.each(identified)
    )
    return cache(Footprint(named, images).touches)
