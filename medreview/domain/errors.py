import errno
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePath

_ADVICE = {
    errno.ENOSPC: "The disk{} is full. Free some space, or choose a folder on another disk, and try again.",
    errno.EDQUOT: "Your share of the disk{} is used up. Free some space, and try again.",
    errno.EFBIG: "A file is too large for the disk{}. Choose a folder on another disk.",
    errno.EROFS: "The disk{} is read-only. Choose a folder on another disk.",
    errno.EIO: "The disk{} failed. Check that it is connected, and try again.",
}


class MedReviewError(Exception):
    """A refusal that the user can act on. Its message is shown as it is, with no traceback."""


class DiskError(MedReviewError, OSError):
    """It stays an OSError, with its number, for the programs that catch those."""

    def __str__(self) -> str:
        return str(self.strerror)


@contextmanager
def disk_errors_explained(place: PurePath | None = None) -> Iterator[None]:
    """For a job that knows where it writes, and for the API. Commands and the window explain the rest."""
    try:
        yield
    except OSError as error:
        explained = in_plain_words(error, place)
        if explained is error:
            raise
        raise explained from error


def in_plain_words(error: Exception, place: PurePath | None = None) -> Exception:
    if isinstance(error, DiskError) or not isinstance(error, OSError) or error.errno not in _ADVICE:
        return error
    where = place or error.filename2 or error.filename
    return DiskError(error.errno, _ADVICE[error.errno].format(f" that holds {where}" if where else ""))
