"""Writes one reader's packet: a project of their samples alone, in their order."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from pydantic_core import to_json

from medreview.curation.drawing import grouped
from medreview.domain.decision import Kind, Reader
from medreview.domain.flag import AUDIT, UNBLINDING, Flag
from medreview.domain.round import Assignment, Packet, Purpose, Round, entry_uid
from medreview.domain.sample import ImageRef, Sample
from medreview.store.dataset import EMBEDDED, Dataset
from medreview.store.project import Project
from medreview.store.sample_json import images_json
from medreview.store.samples import StoredSample
from medreview.store.search import search_texts
from medreview.store.staging import Batch, NewSample

# Gives an image's stripped copy, with paths from the packet's folder.
CopyImage = Callable[[Dataset, ImageRef], ImageRef]
_BATCH = 500


def write_packet(
    project: Project, path: Path, round_: Round, reader: Reader, given: Assignment, copy: CopyImage | None
) -> Assignment:
    """Returns the assignment with its fingerprint."""
    numbers = project.samples.numbers_by_uid(uid for uid, _ in given.entries)
    stored = project.samples.each([numbers[uid] for uid, _ in given.entries])
    entries = list(_entries(given, stored, round_.answer_first))
    uids = [each.uid for each in entries]
    with Project.create(path) as packet:
        packet.samples.add(_batches(entries, path.resolve().parent, copy))
        places = packet.samples.numbers_by_uid(uids)
        packet.samples.fix_order([places[uid] for uid in uids])
        packet.rounds.add(replace(round_, design={}), [reader], [])
        _copy_own_work(project, packet, given)
        if round_.show_flags:
            _copy_flags(project, packet, given)
        practice = len(given.uids(Purpose.PRACTICE))
        packet.become_packet(Packet(project.id, round_.id, reader.id, practice))
        return replace(given, fingerprint=packet.samples.fingerprint())


def _entries(given: Assignment, stored: Iterator[StoredSample], answer_first: bool) -> Iterator[StoredSample]:
    # An id can give the answer away, and one that came twice would give a repeat away.
    hides_ids = answer_first or bool(given.uids(Purpose.REPEAT))
    for place, ((uid, purpose), each) in enumerate(zip(given.entries, stored, strict=True), 1):
        # The source's other fields may hold a model's reply or somebody's verdict.
        known = {name: getattr(each.sample, name) for name in Sample.model_fields}
        if purpose is Purpose.PRACTICE:
            known["id"] = f"practice {place}"
        elif hides_ids:
            known["id"] = f"case {place}"
        yield replace(each, uid=entry_uid(uid, purpose), sample=Sample.model_construct(**known))


def _batches(entries: list[StoredSample], folder: Path, copy: CopyImage | None) -> Iterator[Batch]:
    for group in grouped(entries, lambda each: each.dataset.id):
        source = group[0].dataset
        dataset = Dataset(source.name, source.format, Path(source.origin).name, source.image_root)
        if copy:
            dataset = replace(dataset, format="medreview", image_root=folder)
        for start in range(0, len(group), _BATCH):
            rows = []
            embedded: dict[str, bytes] = {}
            for position, each in enumerate(group[start : start + _BATCH], start + 1):
                images = [copy(source, one) if copy else _as_found(source, one) for one in each.sample.images]
                names = (found[1] for image in images if (found := EMBEDDED.fullmatch(image.path)))
                embedded |= {name: source.embedded(name) or b"" for name in names}
                rows.append(_row(each, position, images))
            yield Batch(dataset, rows, embedded, is_last=start + _BATCH >= len(group))


def _as_found(dataset: Dataset, image: ImageRef) -> ImageRef:
    return image.with_paths(lambda path: dataset.moved.get(path, path)) if dataset.moved else image


def _row(stored: StoredSample, position: int, images: list[ImageRef]) -> NewSample:
    sample = stored.sample
    content = to_json(sample.replace(images=()).to_record())
    scan = (sample.patient, images[0].path if images else None, images_json(images))
    topic = (sample.task, sample.stage, sample.modality, sample.anatomy)
    return stored.uid, sample.id, position, scan, topic, *search_texts(vars(sample)), content, b"{}"


def _copy_flags(project: Project, packet: Project, given: Assignment) -> None:
    """A repeat gets its original's. Links to other samples go: they would tell the two apart."""
    originals = {entry_uid(uid, purpose): uid for uid, purpose in given.entries}
    flags: dict[int, list[Flag]] = defaultdict(list)
    for place in packet.samples.places(packet.samples.numbers()):
        flags[place.dataset_id] += (
            replace(flag, sample_uid=place.uid, evidence=replace(flag.evidence, others=()))
            for flag in project.flags.about(originals[place.uid], UNBLINDING)
        )
    for dataset_id, its_flags in flags.items():
        packet.flags.replace(AUDIT, dataset_id, its_flags)


def _copy_own_work(project: Project, packet: Project, given: Assignment) -> None:
    """A reader who has judged a sample before goes on from there, and does not fork their history."""
    held, own = set(given.uids()), given.reader_id
    decisions = [
        replace(each, round_id=given.round_id)
        for each in project.decisions.log(own)
        if each.kind is Kind.INDEPENDENT and each.sample_uid in held
    ]
    answers = project.rounds.first_answers()
    packet.rounds.take_in(
        decisions, [each for each in answers if (each.round_id, each.reader_id) == (given.round_id, own)]
    )
