"""Which answers an edit of a mask would change, worked out in a process that keeps the case's scans open."""

from __future__ import annotations

import threading
from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING

from medreview.domain.followed import Followed, Follows
from medreview.domain.sample import Sample
from medreview.runtime.worker_process import WorkerProcess

if TYPE_CHECKING:  # The window starts without the rules.
    from medreview.evidence.following.follower import Follower, Overrides

_NICENESS = 5  # The brush comes first.


class AnswerPreview:
    """Its calls block, so make them from a job. They take samples by uid, as they came, with files located.

    The first call on a case reads its files. Make it when the case's evidence is shown, before any edit.
    """

    def __init__(self) -> None:
        self._process = WorkerProcess(_NICENESS)
        self._turn = threading.Lock()

    def follow(self, samples: Mapping[str, Sample], overrides: Overrides) -> dict[str, Followed]:
        with self._turn:
            return self._process.call(_follow, dict(samples), dict(overrides))

    def changes(self, samples: Mapping[str, Sample], overrides: Overrides) -> dict[str, Followed]:
        """The answers that would change, and then those that the edits would leave to a reader."""
        from medreview.evidence.following.needed_masks import has_rule

        followed = self.follow(samples, overrides).items()
        changing = {uid: each for uid, each in followed if each.state is Follows.CHANGES}
        in_doubt = {uid: each for uid, each in followed if each.state is Follows.NEEDS_A_READ}
        return changing | {
            uid: each for uid, each in in_doubt.items() if each.is_moved and has_rule(samples[uid])
        }

    def close(self) -> None:
        self._process.close()


@cache
def _follower() -> Follower:
    from medreview.evidence.following.follower import Follower

    return Follower()


def _follow(samples: Mapping[str, Sample], overrides: Overrides) -> dict[str, Followed]:
    return _follower().follow(samples, overrides)
