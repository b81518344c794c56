"""What a patient's answers come to, once their findings are as a reader left them. No image is read."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from medreview.domain import edits
from medreview.domain.errors import MedReviewError
from medreview.domain.evidence import Edit, FindingEdit, FindingPlace, Item
from medreview.domain.followed import Followed, Follows
from medreview.domain.sample import Sample
from medreview.domain.verdict import Verdict
from medreview.evidence.following.needed_masks import masks_needed
from medreview.evidence.following.results import needs_a_read, settled, with_working
from medreview.evidence.none_of_the_above import rejects_the_others
from medreview.evidence.reports import Trajectory, load_vocabulary
from medreview.evidence.reports.chart import Chart, CourseKey, FilmBox, is_seen, over, report_visits
from medreview.evidence.reports.claim_support import mended_answer, support_for
from medreview.evidence.reports.claims import Claim, claims_of
from medreview.evidence.reports.course_edits import clash, edited_courses, version_of
from medreview.evidence.reports.resting_findings import (
    box_on_film,
    findings_needed,
    is_about_everything,
    name_on_scan,
)
from medreview.generate.longitudinal.asking_again import Table, asked_again, sentences_of
from medreview.generate.longitudinal.questions import Question, lacks_its_box, trace_of

_PREMISE_GONE = "the finding is not as the question puts it"


def follow_findings(
    chart: Chart, samples: Mapping[str, Sample], item_edits: Iterable[tuple[Item, Edit]]
) -> dict[str, Followed]:
    """Takes samples by uid, as they came, with files located. Those on no finding are left out."""
    own = {
        item.place.key: edit
        for item, edit in item_edits
        if isinstance(item.place, FindingPlace) and isinstance(edit, FindingEdit)
    }
    follower = _Follower(chart, own)
    followed = {uid: follower.follow(each) for uid, each in samples.items() if not masks_needed(each)}
    return {uid: each for uid, each in followed.items() if each.masks}


class _Follower:
    def __init__(self, chart: Chart, finding_edits: Mapping[CourseKey, FindingEdit]) -> None:
        self._chart, self._edited, self._problems = chart, list(finding_edits), {}
        versions = {}
        for key, edit in finding_edits.items():
            try:
                versions[key] = version_of(chart, key, edit)
            except MedReviewError as error:
                self._problems[key] = str(error)
        courses = edited_courses(chart, versions)
        self._problems |= {key: why for key in versions if (why := clash(courses, key))}
        self._old = Table(chart, chart.courses, chart.boxes)
        self._new = Table(chart, courses, {**chart.boxes, **{key: v.boxes for key, v in versions.items()}})

    def follow(self, sample: Sample) -> Followed:
        needed, places = findings_needed(sample, self._chart), self._chart.places_of(sample.images)
        named = {finding for finding, _ in needed}
        for key in self._edited:
            has_crossed = key[0] in named and self._new.courses[key].side != key[1]
            if has_crossed or (is_about_everything(sample) and self._has_moved(key, places)):
                needed.append(key)
        needed = list(dict.fromkeys(needed))
        is_moved = any(self._has_moved(key, places) or key in self._problems for key in needed)
        has_new_boxes = any(
            self._boxes(self._old, key, sample) != self._boxes(self._new, key, sample) for key in needed
        )
        problem = next((self._problems[key] for key in needed if key in self._problems), "")
        outcome = problem or self._generated(sample, is_moved or has_new_boxes)
        is_moved |= has_new_boxes and (bool(outcome) or bool(sample.regions))
        outcome = outcome or self._imported(sample, needed, is_moved)
        if isinstance(outcome, Sample) and lacks_its_box(outcome):
            outcome = "it asks where, and has no box. Draw one for each finding on the last film"
        if isinstance(outcome, str):
            followed = needs_a_read(sample, outcome.rstrip("."), is_moved=is_moved)
        else:
            followed = _settled(sample, outcome, is_moved)
        return replace(followed, masks=tuple(map(name_on_scan, needed)))

    def _has_moved(self, key: CourseKey, places: list[int]) -> bool:
        return over(self._old.courses[key], places) != over(self._new.courses[key], places)

    def _boxes(self, table: Table, key: CourseKey, sample: Sample) -> set[FilmBox]:
        films = set(map(self._chart.film_of, sample.images))
        return {each for each in table.boxes.get(key, ()) if each.film in films}

    def _generated(self, sample: Sample, is_moved: bool) -> Sample | str | None:
        """Made anew, or why it needs a read. None unless the generator would have given that very answer."""
        old = asked_again(sample, self._old)
        if old is None or not _says(sample, old):
            return None
        if not self._are_shown(sample):
            return "one of its boxes belongs to no finding"
        if not is_moved:
            return sample
        new = asked_again(sample, self._new)
        if new is None:
            return _PREMISE_GONE
        remade = sample if _says(sample, new) else _answered(sample, new.answer)
        trace, regions = trace_of(self._new.window(sample), new)
        if new.marked and not sample.trace:
            return remade.replace(regions=tuple(new.marked))
        return with_working(remade, trace, regions, new.answer)

    def _imported(self, sample: Sample, needed: list[CourseKey], is_moved: bool) -> Sample | str:
        window, claims = self._new.window(sample), _claims(sample)
        courses = self._new.single_courses(sample)

        def label_of(claim: Claim) -> Verdict:
            return support_for(claim, courses, [[] for _ in window.times], ()).label

        def fits(other: Sample) -> bool:
            own = _claims(other)
            return bool(own) and all(each.is_sure and label_of(each) is Verdict.CONSISTENT for each in own)

        if len(claims) != 1 or len(sample.given_answer.split()) > 1:
            if any(label_of(each) is Verdict.CONTRADICTORY for each in claims):
                return "its prose does not fit the finding’s course"
            return "only a reader can pass an answer in prose"
        if any(region.role != "evidence" for region in sample.regions):
            return "a box is part of the question or the answer"
        if getattr(sample, "keys", None) or (sample.options and sample.key is None):
            return "not just one option is keyed"
        starts = [visit.images[0] for visit in report_visits(sample.images)]
        if not claims[0].is_sure or starts != sorted(starts):
            return "the rules cannot be sure what it asks"
        places = self._chart.places_of(sample.images)
        pairs = [
            (over(self._old.courses[key], places), over(self._new.courses[key], places)) for key in needed
        ]
        if _lacks_premise(claims[0], pairs, sample):
            return _PREMISE_GONE
        remade = sample
        if not fits(sample):
            right = mended_answer(sample, fits) if label_of(claims[0]) is Verdict.CONTRADICTORY else None
            if right is None:
                return "the finding’s course does not settle it"
            remade = edits.set_answer(sample, right)
        if remade is sample and not is_moved:
            return sample
        sides = {new.side for _, new in pairs}
        told = [each for each in window.courses if each.finding == claims[0].mention.finding]
        told = [each for each in told if each.side in sides] or told
        conclusion = f"So the answer is: {remade.given_answer.rstrip('.')}."
        trace, regions = trace_of(window, Question(told, sample.question, "", conclusion))
        return with_working(remade, trace, regions, remade.given_answer)

    def _are_shown(self, sample: Sample) -> bool:
        """Whether a reader who checks the findings sees the boxes that are its question or its answer."""
        shown = {box for boxes in self._chart.boxes.values() for box in boxes}
        own = (each for each in sample.regions if each.role != "evidence")
        return all(box_on_film(each, sample, self._chart) in shown for each in own)


def _claims(sample: Sample) -> list[Claim]:
    return claims_of(sample, [visit.label for visit in report_visits(sample.images)], load_vocabulary())


def _lacks_premise(claim: Claim, pairs: list[tuple[Trajectory, Trajectory]], sample: Sample) -> bool:
    """ "How has the left nodule changed?" takes it that there is one. "Is there one?" does not."""
    is_yes_or_no = sample.given_answer.strip(" .").casefold() in ("yes", "no")
    if is_yes_or_no and claim.mention.change is None:
        return False
    has_crossed = claim.mention.side is not None and any(
        old.side not in (new.side, None) for old, new in pairs
    )
    is_there = any(is_seen(new) or new.is_notable for _, new in pairs)
    return has_crossed or not is_there


def _says(sample: Sample, question: Question) -> bool:
    if rejects_the_others(sample.given_answer):
        return edits.option_for(sample.options, question.answer) is None
    return sentences_of(sample.given_answer) == sentences_of(question.answer)


def _answered(sample: Sample, answer: str) -> Sample:
    """The options stay in their shuffled order, so that the keys stay spread."""
    none = [letter for letter, text in sample.options.items() if rejects_the_others(text)]
    if none and edits.option_for(sample.options, answer) is None:
        return edits.choose_option(sample, none[0])
    return edits.set_answer(sample, answer)


def _settled(sample: Sample, remade: Sample, is_moved: bool) -> Followed:
    """Where boxes are the answer, other boxes are another answer."""
    old, new = (
        tuple(sorted((each.image_index, each.box) for each in one.regions if each.role == "answer"))
        for one in (sample, remade)
    )
    followed = replace(settled(sample, remade, (), is_moved), boxes=new)
    if old == new or followed.state is Follows.CHANGES:
        return followed
    return replace(followed, state=Follows.CHANGES, new=f"{followed.new} With your boxes.")
