"""The chain of questions on one labelled image, from its modality to its severity, as MedRCube asks them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from random import Random

from medreview.domain.errors import MedReviewError
from medreview.domain.sample import ImageRef, Region, Sample
from medreview.domain.wording import quoted
from medreview.generate.choices import with_choices
from medreview.generate.generator import Generated, GenerateOptions, Skipped, Unit
from medreview.generate.labels.distractors import Pool, choose, relatives
from medreview.generate.labels.label_table import Labelled
from medreview.generate.labels.outlines import Outline, outlines_on
from medreview.generate.labels.reading import ImageLabels, Label, label_of, read_labels
from medreview.generate.labels.vocabulary import (
    FINDINGS,
    NORMAL,
    Kind,
    Term,
    Vocabulary,
    load_vocabulary,
    name_key,
)
from medreview.imaging.image import Image
from medreview.imaging.readers import read_image
from medreview.stats.box_overlap import iou

GROUNDING = "Region Grounding"
_TASK_OF = {
    Kind.MODALITY: "Modality Recognition",
    Kind.VIEW: "View Identification",
    Kind.PROTOCOL: "Protocol Recognition",
    Kind.ORGAN: "Organ Recognition",
    Kind.ABNORMALITY: "Abnormality Diagnosis",
    Kind.DISEASE: "Disease Diagnosis",
    Kind.SEVERITY: "Severity Grading",
}
_NAMES = tuple(_TASK_OF.values())
TASKS = (*_NAMES[:4], GROUNDING, *_NAMES[4:])
_TIERS = dict(zip(TASKS, ["low"] * 3 + ["middle"] * 2 + ["high"] * 3, strict=True))

# None names a label, so that no question of a chain answers another.
_QUESTIONS = {
    Kind.MODALITY: "Which imaging modality produced this image?",
    Kind.VIEW: "Which view does this image show?",
    Kind.PROTOCOL: "Which protocol was used to acquire this image?",
    Kind.ANATOMY: "Which part of the body does this image mainly show?",
    Kind.ORGAN: "Which of these structures is the main subject of this image?",
    Kind.ABNORMALITY: "Which of these best describes the findings in this image?",
    Kind.DISEASE: "Which of these is the most likely diagnosis?",
    Kind.SEVERITY: "How would you grade the disease in this image?",
}
_HEADER_MODALITIES = {
    "CT": "CT",
    "MR": "MRI",
    "US": "Ultrasound",
    "CR": "X-ray",
    "DX": "X-ray",
    "MG": "X-ray",
}
_MOST_OUTLINES = 2  # Or a label map's fifty organs would swamp the other tasks.
_SAME_PLACE = 0.5  # Two boxes that overlap this much cannot be told apart.


class _CannotAsk(Exception):
    pass


@dataclass(frozen=True)
class _Question:
    text: str
    answer: str
    distractors: list[str]
    regions: tuple[Region, ...] = ()


def generate(unit: Unit, options: GenerateOptions) -> Generated:
    vocabulary = load_vocabulary(options.vocabulary, options.replace_vocabulary)
    labelled, image = Labelled(**unit.facts["labelled"]), read_image(unit.files[0])
    own = "CT" if image.in_hounsfield_units else _HEADER_MODALITIES.get(image.modality or "")
    read = read_labels(labelled, vocabulary, own, unit.facts["region"])
    if own and read.modality in _HEADER_MODALITIES.values() and read.modality != own:
        raise MedReviewError(f"It is labelled {read.modality}, but its file says {own}.")
    outlines = outlines_on(image, labelled, unit.facts["legends"], read, vocabulary)
    chain = _Chain(vocabulary, read, unit.facts["peers"], image, outlines.found)
    chain.skipped += [Skipped(GROUNDING, problem) for problem in outlines.problems]
    reference = ImageRef(path=str(unit.files[0]), masks=outlines.masks)
    samples = []
    for task, name, question in chain.questions(lambda name: options.random_for(f"{unit.name} {name}")):
        sample = Sample(
            id=f"{unit.facts['id']}-{name}",
            patient=labelled.patient,
            modality=read.modality,
            anatomy=read.region,
            task=task,
            split=labelled.split,
            images=(reference,),
            question=question.text,
            regions=question.regions,
        )
        samples.append(with_choices(sample.replace(tier=_TIERS[task]), question.answer, question.distractors))
    if not samples and not chain.skipped:
        chain.skipped.append(Skipped("all tasks", "it has no label"))
    return Generated(samples, list(dict.fromkeys(chain.skipped)))


@dataclass
class _Chain:
    vocabulary: Vocabulary
    read: ImageLabels
    peers: dict[str, list[str]]  # By kind: the labels of the collection's images of this region and modality.
    image: Image
    outlines: list[Outline]
    skipped: list[Skipped] = field(default_factory=list)

    def questions(self, random_for: Callable[[str], Random]) -> Iterator[tuple[str, str, _Question]]:
        """Each after its task, and the ending of its id."""
        for kind, task in _TASK_OF.items():
            try:
                if question := self._on_label(kind, random_for(kind)):
                    yield task, str(kind), question
            except _CannotAsk as why:
                self.skipped.append(Skipped(task, str(why)))
            if kind == Kind.ORGAN:
                for number, question in enumerate(self._on_outlines(random_for("regions")), 1):
                    yield GROUNDING, f"region-{number}", question

    def _on_label(self, kind: Kind, random: Random) -> _Question | None:
        if kind in FINDINGS:
            return self._on_finding(kind, random)
        if kind == Kind.ORGAN and not self.read.of(kind):
            kind = Kind.ANATOMY
        labels = self.read.of(kind)
        if not labels or (kind == Kind.SEVERITY and self._is_normal):
            return None
        if len(labels) > 1 and kind != Kind.ORGAN:
            raise _CannotAsk(f"it has several labels for its {kind}")
        if kind == Kind.VIEW and self.image.is_volume:
            raise _CannotAsk("a volume can be seen in every plane")
        label = random.choice(labels)
        pool = self._pool(label, kind, [each.term for each in labels])
        text = _QUESTIONS[kind]
        if kind in (Kind.ORGAN, Kind.ANATOMY) and label.term.regions:
            # A slice through the liver shows the spleen too, so the others must lie out of sight.
            shown = [*labels, *self.read.of(Kind.ANATOMY), *(each.label for each in self.outlines)]
            near = self.vocabulary.regions_near(name for each in shown for name in each.term.regions)
            pool = {
                term: cost for term, cost in pool.items() if term.regions and near.isdisjoint(term.regions)
            }
            if kind == Kind.ORGAN:
                text = "Which of these structures is seen in this image?"
        return _Question(text, label.text, self._chosen(label.text, pool, 3, random))

    @property
    def _is_normal(self) -> bool:
        return any(label.term.is_normal for label in self.read.of(*FINDINGS))

    def _on_finding(self, kind: Kind, random: Random) -> _Question | None:
        """Where some images are normal, every question offers that. Otherwise the option would be a hint."""
        true = self._true_findings()
        others = [text for text in self.peers.get(kind, ()) if text != NORMAL]
        if self._is_normal:
            if any(not label.term.is_normal for label in self.read.of(*FINDINGS)):
                raise _CannotAsk("it is labelled both normal and abnormal")
            like = [label_of(text, (kind,), self.vocabulary, self.read) for text in others]
            like = [each for each in like if not self._may_hold(each.term, true)]
            if not like:
                if not any(text != NORMAL for each in FINDINGS for text in self.peers.get(each, ())):
                    raise _CannotAsk("no abnormal image has its modality and region, to tell it from")
                return None
            # It gets the options that one of the abnormal images might have got.
            other = random.choice(like)
            pool = self._pool(other, kind, [other.term, *true])
            return _Question(_QUESTIONS[kind], NORMAL, self._chosen(NORMAL, pool, 3, random, other.text))
        if not (labels := self.read.of(kind)):
            return None
        # Of "Pneumonia" and "Viral pneumonia", the narrower.
        above = {term for label in labels for term in label.term.lineage[1:]}
        label = random.choice([each for each in labels if each.term not in above] or labels)
        pool = self._pool(label, kind, true)
        normal = [NORMAL] if any(NORMAL in self.peers.get(each, ()) for each in FINDINGS) else []
        return _Question(_QUESTIONS[kind], label.text, self._chosen(label.text, pool, 3, random, *normal))

    def _on_outlines(self, random: Random) -> list[_Question]:
        questions: dict[str, _Question] = {}
        for outline in random.sample(self.outlines, len(self.outlines)):
            if len(questions) == _MOST_OUTLINES:
                break
            try:
                question = self._on_outline(outline, random)
                questions.setdefault(question.answer, question)
            except _CannotAsk as why:
                self.skipped.append(Skipped(GROUNDING, str(why)))
        return list(questions.values())

    def _on_outline(self, outline: Outline, random: Random) -> _Question:
        label, kind = outline.label, outline.label.term.kind or Kind.ORGAN
        true = [label.term]
        true += [each.label.term for each in self.outlines if iou(each.box, outline.box) > _SAME_PLACE]
        if kind in FINDINGS:
            true += self._true_findings()
        if not label.is_known:
            raise _CannotAsk(f"the vocabulary lacks {quoted(label.text)}")
        pool = relatives(label.term, partial(self._suits, label.term, true), ())
        text = (
            "What does the marked region show?"
            if kind in FINDINGS
            else "Which structure does the box outline?"
        )
        if outline.is_within:
            text = "In which structure does the marked region lie?"
        marked = (Region(box=outline.box, label="marked region", role="prompt"),)
        if paired := label.side and {term: cost for term, cost in pool.items() if term.is_paired}:
            # Both sides of two organs, so that the pair does not point to the answer.
            names = [label.text, *self._chosen(label.text, paired, 1, random)]
            sided = [f"{side} {name[0].lower()}{name[1:]}" for name in names for side in ("Left", "Right")]
            answer = sided.pop(label.side == "right")
            return _Question(f"{text} Sides are the patient’s.", answer, sided, marked)
        return _Question(text, label.text, self._chosen(label.text, pool, 3, random), marked)

    def _true_findings(self) -> list[Term]:
        outlined = [each.label for each in self.outlines if each.label.term.kind in FINDINGS]
        return [label.term for label in (*self.read.of(*FINDINGS), *self.read.doubtful, *outlined)]

    def _pool(self, label: Label, kind: Kind, true: list[Term]) -> Pool:
        peers = self.peers.get(kind, [])
        if label.is_known and label.term.parents:
            if kind in (Kind.MODALITY, Kind.ANATOMY, Kind.ORGAN):
                return relatives(label.term, lambda term: not self._may_hold(term, true), peers)
            return relatives(label.term, partial(self._suits, label.term, true), peers)
        # A term of ours might be this label under another name. The collection's own classes are apart.
        if kind != Kind.SEVERITY:
            why = (
                f"it lacks {quoted(label.text)}, so only the collection’s other labels are offered beside "
                "that. Check that none of them is true as well"
            )
            self.skipped.append(Skipped("wrong options from the vocabulary", why))
        others = [
            label_of(text, (kind,), self.vocabulary, self.read).term for text in peers if text != NORMAL
        ]
        if kind in (Kind.ANATOMY, Kind.ORGAN):
            return {}  # Its peers lie in the same region, and may be in the picture.
        return {term: 0.0 for term in others if not self._may_hold(term, true)}

    def _suits(self, answer: Term, true: list[Term], term: Term) -> bool:
        regions = set(answer.regions)
        if self.read.region and answer.fits(None, self.read.region):
            regions = {self.read.region}
        is_there = not term.regions or not regions or not regions.isdisjoint(term.regions)
        return is_there and term.fits(self.read.modality, None) and not self._may_hold(term, true)

    def _may_hold(self, term: Term, true: list[Term]) -> bool:
        return any(self.vocabulary.may_both_hold(term, each) for each in true)

    def _chosen(self, answer: str, pool: Pool, count: int, random: Random, *fixed: str) -> list[str]:
        terms = choose(answer, pool, count - len(fixed), self.vocabulary, random, fixed)
        texts = [
            text for text in (*fixed, *(term.text for term in terms)) if name_key(text) != name_key(answer)
        ]
        if not texts:
            raise _CannotAsk(f"no wrong option could be found for {quoted(answer)}")
        return texts
