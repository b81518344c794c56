"""Keeps pictures that the audit found alike out of different splits, unless the lead dismissed the pair."""

from collections.abc import Iterable

from medreview.domain.pictures import Ruling
from medreview.release.leakage import OverlapIndex, PatientImages
from medreview.release.same_images import ImageFiles
from medreview.store.project import Project

SIMILAR = "its image is similar to one in the test set"


class SimilarImages:
    """The pictures that are paired with those of a test set."""

    def __init__(self, project: Project, test: Iterable[PatientImages], images: ImageFiles) -> None:
        tested, rulings = OverlapIndex(test, images), project.pictures.rulings()
        partners, self._unjudged = [], set()
        for files, pair in project.pictures.located_pairs():
            ruling = rulings.get(pair.subject)
            for one, other in (files, files[::-1]):
                if ruling is not Ruling.DISMISSED and tested.overlaps(PatientImages(None, (one,))):
                    partners.append(PatientImages(None, (other,)))
                    if ruling is None:
                        self._unjudged.add(pair.subject)
        self._partners = OverlapIndex(partners, images)

    def overlaps(self, shown: PatientImages) -> bool:
        return self._partners.overlaps(shown)

    def warnings(self) -> list[str]:
        if not self._unjudged:
            return []
        return [
            "Pairs of similar images that touch the test set, and that nobody has ruled on: "
            f"{len(self._unjudged):,}. They count as confirmed, so the development split holds neither image."
        ]
