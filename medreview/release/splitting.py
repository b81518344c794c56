"""Divides a project into a test set, a development split, and what is left out of both."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from medreview.domain.correction import corrected
from medreview.domain.outcome import Outcome
from medreview.domain.progress import Progress
from medreview.release.balancing import Candidate, balanced
from medreview.release.holding_back import SHOWS_IDENTIFIER, Eligibility
from medreview.release.leakage import OverlapIndex, PatientImages, patient_images
from medreview.release.manifest import ReleaseSettings
from medreview.release.same_images import ImageFiles
from medreview.release.similar_images import SIMILAR, SimilarImages
from medreview.release.source_splits import SOURCE_TRAINING, in_source_training
from medreview.rounds.ledger import Ledger, patient_or_scan

SHARED = "its patient or image is in the test set"


@dataclass(frozen=True)
class SelectionStep:
    name: str
    samples: int  # That remain.
    left_out: dict[str, int]  # Since the step before, by the reason why.
    by_evidence: int = 0  # Those that remain which evidence alone has decided.


@dataclass(frozen=True)
class DrawnSets:
    test: list[Candidate]
    development: list[int]
    outcomes: dict[int, Outcome]
    steps: list[SelectionStep]
    kept_from_development: dict[str, int]
    warnings: list[str]


def split(
    ledger: Ledger,
    eligibility: Eligibility,
    settings: ReleaseSettings,
    training: Sequence[PatientImages],
    progress: Progress,
) -> DrawnSets:
    progress("Choosing the samples", 0, 0)
    shown, images = patient_images(ledger.project, settings.dataset), ImageFiles()
    # A verdict given since the ledger was read is not part of this release.
    outcomes = {n: each for n, each in eligibility.outcomes.items() if n in ledger.places or each.by_evidence}
    held, unread = (
        eligibility.held,
        {n for n, each in outcomes.items() if each.by_evidence and not ledger.standing(n)},
    )
    is_trained_on = cache(OverlapIndex(training, images).overlaps)
    steps = [SelectionStep("In the project", len(shown), {})]

    def record(name: str, remaining: Collection[int], left_out: Mapping[str, int]) -> None:
        reasons = {why: count for why, count in left_out.items() if count}
        steps.append(SelectionStep(name, len(remaining), reasons, len(unread.intersection(remaining))))

    def step(name: str, reasons: dict[int, str | None]) -> list[int]:
        kept = [number for number, why in reasons.items() if why is None]
        record(name, kept, dict(Counter(filter(None, reasons.values())).most_common()))
        return kept

    def without(name: str, numbers: list[int], why: str, is_out: Callable[[int], bool]) -> list[int]:
        """A step is named after what was checked, and is listed only if it was."""
        return step(name, {number: why if is_out(number) else None for number in numbers})

    record(
        "Read, or decided by evidence" if unread else "Reviewed",
        outcomes,
        {"not reviewed": len(shown) - len(outcomes)},
    )
    passed = step("Accepted or corrected", {number: _why_not(each) for number, each in outcomes.items()})
    eligible = without(
        "No identifier reported", passed, SHOWS_IDENTIFIER, lambda n: held.get(n) == SHOWS_IDENTIFIER
    )
    if not held.keys().isdisjoint(eligible):
        eligible = step("Not held back", {number: held.get(number) for number in eligible})
    if settings.training:
        name, why = "Apart from the named training set", "its patient or image is in the training set"
        eligible = without(name, eligible, why, lambda n: is_trained_on(shown[n]))
    if settings.without_source_training:
        marked = in_source_training(ledger.project, eligible)
        eligible = without("Not marked for training", eligible, SOURCE_TRAINING, marked.__contains__)
    candidates = _candidates(ledger, eligible, outcomes)
    test = balanced(candidates, settings.size, settings.per_patient, settings.seed)
    record(
        "Test set", [each.number for each in test], {"over the size or the cap": len(eligible) - len(test)}
    )

    progress("Keeping the splits apart", 0, 0)
    in_test = {each.number for each in test}
    is_tested = cache(OverlapIndex((shown[number] for number in in_test), images).overlaps)
    similar = SimilarImages(ledger.project, (shown[number] for number in in_test), images)
    development, kept_out = [], Counter[str]()
    for number in sorted(shown.keys() - in_test):
        if number in held:
            kept_out[held[number]] += 1
        elif is_tested(shown[number]):
            kept_out[SHARED] += 1
        elif similar.overlaps(shown[number]):
            kept_out[SIMILAR] += 1
        else:
            development.append(number)
    warnings = _warnings(
        [shown[number] for number in in_test], set(shown.values()), training, images, settings
    )
    if kept_out[SHARED] and not development:
        warnings.append("The development split is empty: its patients are all in the test set.")
    warnings += similar.warnings()
    warnings += eligibility.remarks([*in_test, *development])
    return DrawnSets(test, development, outcomes, steps, dict(kept_out.most_common()), warnings)


def _why_not(outcome: Outcome) -> str | None:
    if outcome.is_passed:
        return None
    return f"{outcome.status} ({outcome.why})"


def _candidates(ledger: Ledger, numbers: list[int], outcomes: dict[int, Outcome]) -> list[Candidate]:
    candidates = []
    samples = ledger.project.samples
    for each, place in zip(samples.each(numbers), samples.places(numbers), strict=True):
        patient = patient_or_scan(place)
        sample = corrected(each.sample, outcomes[each.number].correction)
        candidates.append(Candidate.of(each.number, each.uid, patient, sample))
    return candidates


def _warnings(
    test: list[PatientImages],
    every: set[PatientImages],
    training: Sequence[PatientImages],
    images: ImageFiles,
    settings: ReleaseSettings,
) -> list[str]:
    warnings = []
    if settings.size and len(test) < settings.size:
        warnings.append(f"The target was {settings.size} samples, and only {len(test)} could be chosen.")
    for name, scans in (("project", every), ("training set", set(training))):
        if unknown := sum(not each.patient for each in scans):
            warnings.append(
                f"Patient ids are missing for {unknown} of {len(scans)} scans in the {name}. The scan stands "
                "in for the patient there, so two scans of one such patient may be in different splits."
            )
        files = {file for each in scans for file in each.files}
        if lost := sum(images.size(file) is None for file in files):
            warnings.append(
                f"{lost} of the {name}'s {len(files)} images were not found, and were compared by path alone."
            )
    return warnings
