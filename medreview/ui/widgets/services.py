from dataclasses import dataclass

from medreview.runtime.jobs import JobRunner
from medreview.ui.widgets.actions import Actions
from medreview.ui.widgets.main_thread import MainThread
from medreview.ui.widgets.preferences import Preferences


@dataclass(frozen=True)
class Services:
    """What every part of one window shares."""

    actions: Actions
    preferences: Preferences
    main_thread: MainThread
    jobs: JobRunner
