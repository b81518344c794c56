"""Writes one reader's packet: a project of their samples alone, in their order."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory

from pydantic_core import to_json

from medreview.domain.decision import Decision, Kind, Reader
from medreview.domain.errors import MedReviewError
from medreview.domain.flag import AUDIT, PLUGIN_MARK, UNBLINDING, Flag
from medreview.domain.folder_names import FolderNames
from medreview.domain.message import Message
from medreview.domain.round import HIDES_IDS, Assignment, FirstAnswer, Purpose, Round, entry_uid
from medreview.domain.sample import ImageRef, Sample
from medreview.imaging.outgoing import copy_of_bytes
from medreview.imaging.outgoing.blackouts import Blackouts
from medreview.rounds.packets.images import ImageCopies
from medreview.rounds.packets.records import listed_correction, listed_flag, listed_sample
from medreview.rounds.planting.wrong_answers import with_wrong_answer
from medreview.settling.items import ItemIndex, carry_ids
from medreview.stats.sampling import grouped
from medreview.store.dataset import EMBEDDED, Dataset, relative_path
from medreview.store.project import Project
from medreview.store.sample_json import images_json
from medreview.store.samples import StoredSample
from medreview.store.search import search_texts
from medreview.store.staging import Batch, NewSample

_BATCH = 500


@dataclass
class PacketImages:
    """How a round's packets come by their images: as copies beside them, or else by the lead's paths."""

    folder: Path  # Where the packets will lie.
    copies: ImageCopies | None = None
    folder_names: FolderNames = field(default_factory=FolderNames)

    def dataset(self, source: Dataset, has_paths: bool) -> Dataset:
        origin = Path(source.origin).name
        if self.copies or not has_paths:  # It then names none of the lead's folders.
            return Dataset(source.name, "medreview", origin, Path(), root_from_project=".")
        way = relative_path(source.image_root, self.folder.resolve())
        return Dataset(source.name, source.format, origin, source.image_root, root_from_project=way)

    def image(self, source: Dataset, image: ImageRef) -> ImageRef:
        if self.copies:
            return self.copies(source, image)

        def as_found(path: str) -> str:
            if not EMBEDDED.fullmatch(path):
                self.folder_names.add(source.locate(path))
            return source.moved.get(path, path)

        return image.with_paths(as_found)


def write_packet(
    project: Project, path: Path, round_: Round, reader: Reader, given: Assignment, images: PacketImages
) -> Assignment:
    """Returns the assignment with its fingerprint."""
    numbers = project.samples.numbers_by_uid(uid for uid, _ in given.sample_entries)
    stored = project.samples.each([numbers[uid] for uid, _ in given.sample_entries])
    blackouts = Blackouts(project.pictures.blackouts())
    entries = list(_entries(given, stored, round_.answer_first, blackouts))
    uids = [each.uid for each in entries]
    with Project.create(path) as packet:
        packet.samples.add(_batches(entries, images, blackouts))
        places = packet.samples.numbers_by_uid(uids)
        packet.samples.fix_order([places[uid] for uid in uids])
        packet.rounds.add(replace(round_, design={}), [reader], [])
        _copy_own_work(project, packet, given)
        if round_.show_flags:
            _copy_flags(project, packet, given, entries, hide_files=images.copies is not None)
        origin = given.packet(project.id)
        if origin.evidence:
            _carry_items(project, packet, given)
        if _hides_ids(given, round_.answer_first):
            packet.save_setting(HIDES_IDS, True)
        packet.become_packet(origin)
        return replace(given, fingerprint=packet.samples.fingerprint())


def fingerprint_today(project: Project, given: Assignment) -> str:
    """That of a lost packet's replacement. One that an earlier version wrote held more of each sample."""
    round_ = next(each for each in project.rounds.all() if each.id == given.round_id)
    reader = next(each for each in project.decisions.readers() if each.id == given.reader_id)
    with TemporaryDirectory(prefix="medreview-") as name:
        path = Path(name) / "packet.medreview"
        return write_packet(project, path, round_, reader, given, PacketImages(path.parent)).fingerprint


def _hides_ids(given: Assignment, answer_first: bool) -> bool:
    """An id can give the answer away, and one that came twice would give a repeat or a plant away."""
    return answer_first or any(given.uids(purpose) for purpose in (Purpose.REPEAT, Purpose.PLANTED))


def _entries(
    given: Assignment, stored: Iterator[StoredSample], answer_first: bool, blackouts: Blackouts
) -> Iterator[StoredSample]:
    hides_ids = _hides_ids(given, answer_first)
    for place, ((uid, purpose), each) in enumerate(zip(given.sample_entries, stored, strict=True), 1):
        sample = listed_sample(_planted(each) if purpose is Purpose.PLANTED else each.sample, blackouts)
        if purpose is Purpose.PRACTICE:
            sample = sample.replace(id=f"practice {place}")
        elif hides_ids:
            sample = sample.replace(id=f"case {place}")
        yield replace(each, uid=entry_uid(uid, purpose), sample=sample)


def _planted(stored: StoredSample) -> Sample:
    wrong = with_wrong_answer(stored.sample, stored.uid)
    if wrong is None:
        raise MedReviewError("Another version of MedReview planted this packet’s errors. Plan a new round.")
    return wrong


def _batches(entries: list[StoredSample], images: PacketImages, blackouts: Blackouts) -> Iterator[Batch]:
    for group in grouped(entries, lambda each: each.dataset.id):
        source = group[0].dataset
        paths = (path for each in group for path in _paths(each.sample))
        dataset = images.dataset(source, has_paths=not all(map(EMBEDDED.fullmatch, paths)))
        for start in range(0, len(group), _BATCH):
            rows = []
            names: set[str] = set()
            for position, each in enumerate(group[start : start + _BATCH], start + 1):
                refs = [images.image(source, one) for one in each.sample.images]
                names.update(found[1] for ref in refs if (found := EMBEDDED.fullmatch(ref.path)))
                rows.append(_row(each, position, refs))
            held = ((name, source.embedded(name) or b"") for name in sorted(names))
            copies = {name: copy_of_bytes(data, blackouts.areas_in(data)) for name, data in held}
            embedded = {name: data for name, data in copies.items() if data}
            yield Batch(dataset, rows, embedded, is_last=start + _BATCH >= len(group))


def _paths(sample: Sample) -> list[str]:
    return [path for image in sample.images for path in image.paths]


def _row(stored: StoredSample, position: int, images: list[ImageRef]) -> NewSample:
    sample = stored.sample
    content = to_json(sample.replace(images=()).to_record())
    scan = (sample.patient, images[0].path if images else None, images_json(images))
    topic = (sample.task, sample.stage, sample.modality, sample.anatomy)
    return stored.uid, sample.id, position, scan, topic, *search_texts(vars(sample)), content, b"{}"


def _copy_flags(
    project: Project, packet: Project, given: Assignment, entries: list[StoredSample], hide_files: bool
) -> None:
    """A repeat gets its original's."""
    originals = {entry_uid(uid, purpose): uid for uid, purpose in given.sample_entries}
    samples = {each.uid: each.sample for each in entries}
    flags: dict[int, list[Flag]] = defaultdict(list)
    for place in packet.samples.places(packet.samples.numbers()):
        for flag in project.flags.about(originals[place.uid], UNBLINDING):
            if flag.check.endswith(PLUGIN_MARK):  # Its message may quote a field that a packet leaves out.
                continue
            if hide_files:
                flag = replace(flag, message=_without_file_names(flag.message, samples[place.uid]))
            flags[place.dataset_id].append(listed_flag(flag, place.uid))
    for dataset_id, its_flags in flags.items():
        packet.flags.replace(AUDIT, dataset_id, its_flags)


def _without_file_names(message: str, sample: Sample) -> str:
    """A check that could not find or read a file names it, with its folders or without."""
    for name in filter(None, {PurePath(path.replace("\\", "/")).name for path in _paths(sample)}):
        folders = r"(?:(?:[A-Za-z]:|(?<!\w))[/\\].*[/\\])?"
        message = re.sub(rf"{folders}(?<!\w){re.escape(name)}(?!\w)", "…", message)
    return message


def _carry_items(project: Project, packet: Project, given: Assignment) -> None:
    """Under the lead's ids, with this reader's own decisions, which a packet for reads must not hold."""
    carry_ids(ItemIndex(project), packet)
    own = [each for each in project.evidence.log(given.reader_id) if each.kind is Kind.INDEPENDENT]
    held, carried = ItemIndex(packet).find(each.item_id for each in own), set(given.uids(Purpose.CARRIED))
    packet.evidence.take_in(
        [
            replace(
                each,
                round_id=given.round_id,
                regardless=tuple(uid for uid in each.regardless if uid in carried),
            )
            for each in own
            if each.item_id in held
        ]
    )


def _copy_own_work(project: Project, packet: Project, given: Assignment) -> None:
    """A reader who has judged a sample before goes on from there, and does not fork their history."""
    held, own = {*given.uids(), *given.uids(Purpose.CARRIED)}, given.reader_id
    decisions = [
        replace(each, round_id=given.round_id, correction=listed_correction(each.correction))
        for each in project.decisions.log(own)
        if each.kind is Kind.INDEPENDENT and each.sample_uid in held
    ]

    def is_own(each: Decision | FirstAnswer | Message) -> bool:
        return (each.round_id, each.reader_id) == (given.round_id, own)

    # Planted cases that were the only ones left unread would give themselves away.
    decisions += filter(is_own, project.rounds.decoy_reads())
    answers, messages = project.rounds.first_answers(), project.rounds.messages()
    packet.rounds.take_in(decisions, list(filter(is_own, answers)), messages=list(filter(is_own, messages)))
