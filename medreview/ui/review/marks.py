"""The signs for a flag."""

from medreview.domain.flag import Severity
from medreview.ui.widgets import theme

FLAG_MARKS = {
    Severity.ERROR: ("⚑", theme.REMOVED),
    Severity.WARNING: ("⚐", theme.WARNING),
    Severity.NOTE: ("•", theme.QUIET),
}
