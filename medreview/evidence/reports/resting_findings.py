"""The findings that a sample's answer rests on, and those that its boxes mark. No image is read."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from medreview.domain.decision import MaskName
from medreview.domain.sample import Region, Sample
from medreview.evidence.reports.chart import Chart, CourseKey, FilmBox, name_of, over
from medreview.evidence.reports.mention import BILATERAL, LEFT, RIGHT
from medreview.evidence.reports.reader import read_report
from medreview.evidence.reports.vocabulary import Vocabulary, load_vocabulary

EVERY_IMAGE = -1
_LONGEST_TEXT = 20_000


def name_on_scan(key: CourseKey) -> MaskName:
    """A finding goes by a name like a mask's, but lies on no one image."""
    return EVERY_IMAGE, name_of(*key)


def findings_needed(sample: Sample, chart: Chart) -> list[CourseKey]:
    """Those that it names. An answer that is to leave nothing out rests on all that it could have named."""
    vocabulary = load_vocabulary()
    needed = _named(sample.question, chart, vocabulary)
    asked = {finding for finding, _ in needed}
    # "The left effusion … it" names no side the second time, and means no other.
    needed += [key for key in _named(sample.given_answer, chart, vocabulary) if key[0] not in asked]
    if is_about_everything(sample):
        places = chart.places_of(sample.images)
        sides = {term.value for term in vocabulary.terms(sample.question) if term.kind == "side"}
        for key, course in chart.courses.items():
            is_elsewhere = sides in ({LEFT}, {RIGHT}) and course.side not in (*sides, None)
            if over(course, places).is_notable and not is_elsewhere:
                needed.append(key)
    return list(dict.fromkeys(needed))


def is_about_everything(sample: Sample) -> bool:
    """Its question names no finding, and marks none."""
    terms = load_vocabulary().terms(sample.question[:_LONGEST_TEXT])
    is_named = any(term.kind in ("finding", "findings", "organ") for term in terms)
    is_marked = any(region.role == "prompt" for region in sample.regions)
    return sample.task in ("PD", "PRG", "DRG", "DRD") and not is_named and not is_marked


def with_boxes(chart: Chart, samples: Iterable[Sample]) -> Chart:
    """Each box of these samples whose label names one finding goes to that finding."""
    vocabulary = load_vocabulary()
    found: dict[CourseKey, set[FilmBox]] = defaultdict(set)
    for sample in samples:
        for region in sample.regions:
            named = _named(region.label, chart, vocabulary)
            keys = [key for key in named if chart.courses[key].is_notable]
            if len(keys) == 1:
                found[keys[0]].add(box_on_film(region, sample, chart))
    return replace(chart, boxes={key: tuple(sorted(boxes)) for key, boxes in found.items()})


def box_on_film(region: Region, sample: Sample, chart: Chart) -> FilmBox:
    return FilmBox(chart.film_of(sample.images[region.image_index]), region.box)


def _named(text: str, chart: Chart, vocabulary: Vocabulary) -> list[CourseKey]:
    """On the side that the text gives; or on every side, if it gives none or one that the chart lacks."""
    text = text[:_LONGEST_TEXT]
    terms = vocabulary.terms(text)
    names = {term.value for term in terms if term.kind in ("finding", "findings", "organ")}
    sides: dict[str, set[str | None]] = defaultdict(set)
    for mention in read_report(text, vocabulary):
        sides[mention.finding] |= {LEFT, RIGHT} if mention.side == BILATERAL else {mention.side}
    only = {term.value for term in terms if term.kind == "side"}

    def is_meant(finding: str, side: str | None) -> bool:
        given = sides[finding] or (only if len(names) == 1 else set())
        is_placed = bool(given) and all(each and (finding, each) in chart.courses for each in given)
        return side in given or not is_placed

    return [key for key in chart.courses if (key[0] in names or sides[key[0]]) and is_meant(*key)]
