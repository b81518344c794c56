"""A packet with its images as one file to send: a zip archive, which the reader's MedReview unpacks."""

import hashlib
import os
import re
import shutil
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_json

from medreview.domain.errors import MedReviewError
from medreview.domain.progress import Progress, no_progress
from medreview.domain.round import Packet
from medreview.runtime.resource_files import home_folder
from medreview.runtime.unfinished_folder import files_in, put_in_place, unfinished_folder
from medreview.store.errors import refuse_newer_values
from medreview.store.places import give_name
from medreview.store.project import Project

ONE_FILE_SUFFIX = ".medpacket"
MOST_FILES, MOST_BYTES = 500_000, 200 * 10**9
_LABEL, _PACKET, _IMAGES = "packet.json", "packet.medreview", "images"
_UNPACKED, _OPENED_FROM = "unpacked", "opened from"
_IMAGE_NAME = re.compile(rf"{_IMAGES}/[0-9a-f]{{16}}(\.[a-z0-9]{{1,8}}){{0,2}}(/\d{{1,9}}\.dcm)?", re.ASCII)
_PACKED_ALREADY = (".gz", ".png", ".jpg")


@dataclass(frozen=True)
class _Label:
    """Equal for every copy of one reader's packet, so it says where that reader's work is."""

    format: Literal[1]
    packet: Packet
    fingerprint: str


def pack(path: Path, progress: Progress = no_progress) -> Path:
    """Of a packet that lies beside its round's copies of the images. It takes only those that it shows."""
    with Project.open(path) as packet:
        assert packet.packet
        label = _Label(1, packet.packet, packet.samples.fingerprint())
        images = (
            image for each in packet.samples.each(packet.samples.numbers()) for image in each.sample.images
        )
        copies = {path.parent / each for image in images for each in image.paths if each.startswith(_IMAGES)}
    files = [each for copy in sorted(copies) for each in (copy, *sorted(copy.glob("*"))) if each.is_file()]
    _check_size(path.name, len(files), sum(each.stat().st_size for each in (path, *files)))
    target = path.with_suffix(ONE_FILE_SUFFIX)
    with ZipFile(target, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
        archive.writestr(_LABEL, to_json(label))
        archive.write(path, _PACKET)
        for done, file in enumerate(files):
            progress(f"Packing {target.name}", done, len(files))
            packing = ZIP_STORED if file.suffix in _PACKED_ALREADY else ZIP_DEFLATED
            archive.write(file, file.relative_to(path.parent).as_posix(), packing)
    return target


def is_one_file(path: Path) -> bool:
    """Also by what it holds, since mail programs rename files."""
    if path.suffix.lower() == ONE_FILE_SUFFIX:
        return True
    try:
        with path.open("rb") as file:
            head = file.read(64)
    except OSError:
        return False
    return head.startswith(b"PK") and _LABEL.encode() in head


def unpack(path: Path, progress: Progress = no_progress) -> Path:
    """Returns the packet to open. One that was unpacked before, from whichever copy, keeps its work."""
    try:
        with ZipFile(path) as archive:
            with archive.open(_LABEL) as file:
                label = TypeAdapter(_Label).validate_json(file.read(4096))
            folder = _root() / hashlib.sha256(to_json(label)).hexdigest()[:20]
            packet = _unpacked_into(folder, archive, path, progress)
    except (BadZipFile, KeyError, EOFError, zlib.error, ValidationError, UnicodeDecodeError) as error:
        if isinstance(error, ValidationError):
            refuse_newer_values(error, path.name)
        raise MedReviewError(
            f"{path.name} is damaged or cut short. Ask the lead to send it again."
        ) from error
    (folder / _OPENED_FROM).write_bytes(bytes(path.resolve()))
    return packet


def unpacked_packets() -> list[Path]:
    return sorted(_root().glob("*/*.medreview"))


def place_for_readers_files(packet: Path) -> Path:
    """The file that the reader opened, since they do not know the folder that it was unpacked into."""
    note = packet.with_name(_OPENED_FROM)
    if not note.is_file():
        return packet
    opened = Path(os.fsdecode(note.read_bytes()))
    return opened if opened.parent.is_dir() else Path.home() / opened.name


def _root() -> Path:
    return home_folder() / "packets"


def _unpacked_into(folder: Path, archive: ZipFile, path: Path, progress: Progress) -> Path:
    images = _checked_images(archive, path.name)
    packet = next(folder.glob("*.medreview"), None)
    # A packet that the lead wrote again may have other pixels, such as a name that was blacked out.
    stamp = hashlib.sha256(repr([(each.filename, each.CRC) for each in images]).encode()).hexdigest()
    is_current = (folder / _UNPACKED).is_file() and (folder / _UNPACKED).read_bytes() == stamp.encode()
    wanted = [each for each in images if not (is_current and (folder / each.filename).is_file())]
    if packet and not wanted:
        return packet
    if packet is None:
        wanted.append(archive.getinfo(_PACKET))
    with unfinished_folder(folder) as unfinished:
        needed = sum(each.file_size for each in wanted)
        if needed > shutil.disk_usage(folder).free:
            raise MedReviewError(f"{path.name} needs {needed / 1e9:.1f} GB on the disk that holds {folder}.")
        for done, entry in enumerate(wanted):
            progress(f"Unpacking {path.name}", done, len(wanted))
            archive.extract(entry, unfinished)
        if packet is None:
            with Project.open(unfinished / _PACKET, leave_as_it_is=True) as unpacked:
                if unpacked.packet is None:
                    raise MedReviewError(f"{path.name} holds no reader’s packet.")
        put_in_place(unfinished, folder, [each for each in files_in(unfinished) if each.startswith(_IMAGES)])
        (folder / _UNPACKED).write_text(stamp, encoding="ascii")
        if packet is None:
            packet = folder / f"{path.stem.lstrip('.')[:60] or 'packet'}.medreview"
            give_name(unfinished / _PACKET, packet)
    return packet


def _checked_images(archive: ZipFile, name: str) -> list[ZipInfo]:
    """The file may be a stranger's. No entry yields more than the size that it states."""
    entries = archive.infolist()
    _check_size(name, len(entries), sum(each.file_size for each in entries))
    images = [each for each in entries if each.filename not in (_LABEL, _PACKET)]
    if not all(_IMAGE_NAME.fullmatch(each.filename) for each in images):
        raise MedReviewError(f"{name} was not opened: it holds files that no packet has.")
    return images


def _check_size(name: str, files: int, size: int) -> None:
    if files > MOST_FILES or size > MOST_BYTES:
        raise MedReviewError(
            f"{name} is too large for one file, which holds up to {MOST_FILES:,} files and "
            f"{MOST_BYTES // 10**9} GB. The lead can send the packet with a folder of images."
        )
