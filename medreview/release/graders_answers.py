"""The alternatives that were accepted while grading models' replies. They go out with their samples.

Accepting one is no read: it passes no sample, and makes none count as corrected.
"""

from collections.abc import Collection, Mapping, Sequence

from medreview.domain.correction import corrected
from medreview.domain.outcome import NOT_REVIEWED, Outcome
from medreview.domain.run import wording_of
from medreview.domain.sample import Sample
from medreview.stats.sampling import grouped_by
from medreview.store.project import Project

FIELD = "graders_answers"


def graders_answers(
    project: Project, outcomes: Mapping[int, Outcome], numbers: Collection[int]
) -> dict[int, list[str]]:
    """By sample number. One lapses with a corrected question or answer, or a later grade of its wording."""
    grades = grouped_by(project.runs.wording_grades(), lambda grade: grade.sample_uid)
    uids = [uid for uid, own in grades.items() if any(grade.is_alternative for grade in own)]
    latest = project.samples.lineage().latest  # Grades stay under the sample as it came, before any fix.
    graded = {latest(number): grades[uid] for uid, number in project.samples.numbers_by_uid(uids).items()}
    found = {}
    for stored in project.samples.each(sorted(graded.keys() & set(numbers))):
        sample = corrected(stored.sample, outcomes.get(stored.number, NOT_REVIEWED).correction)
        newest = {grade.wording: grade for grade in graded[stored.number] if grade.is_about(sample)}
        known = {wording_of(each) for each in (sample.answer, *sample.other_answers)}
        accepted = [each for each in newest.values() if each.is_alternative and each.wording not in known]
        if accepted:
            found[stored.number] = [each.reply.strip() for each in accepted]
    return found


def with_graders_answers(sample: Sample, answers: Sequence[str]) -> Sample:
    """They join `other_answers`, and a field of their own says which of those they are."""
    if not answers:
        return sample
    marked = [*marked_as_graders(sample), *answers]
    return sample.replace(other_answers=(*sample.other_answers, *answers), **{FIELD: marked})


def marked_as_graders(sample: Sample) -> list[str]:
    marked = (sample.model_extra or {}).get(FIELD)
    return [each for each in sample.other_answers if isinstance(marked, list) and each in marked]
