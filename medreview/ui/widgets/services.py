from dataclasses import dataclass

from PySide6.QtWidgets import QWidget

from medreview.runtime.jobs import JobRunner
from medreview.ui.widgets.actions import Actions
from medreview.ui.widgets.job_status import JobStatus
from medreview.ui.widgets.main_thread import MainThread
from medreview.ui.widgets.preferences import Preferences


@dataclass(frozen=True)
class Services:
    """What every part of one window shares."""

    actions: Actions
    preferences: Preferences
    main_thread: MainThread
    jobs: JobRunner
    job_status: JobStatus  # Runs the one long job that the user waits for.
    dialog_parent: QWidget  # Owns dialogs and messages, which may outlive the widget that opens them.
