"""What chest reports say: findings with their sentences, and each finding's course over the visits."""

from medreview.evidence.reports.mention import Change, Mention, State
from medreview.evidence.reports.reader import mentions_of, read_report
from medreview.evidence.reports.trajectory import Point, Trajectory, trajectories, with_sides_joined
from medreview.evidence.reports.vocabulary import Vocabulary, load_vocabulary

__all__ = [
    "Change",
    "Mention",
    "Point",
    "State",
    "Trajectory",
    "Vocabulary",
    "load_vocabulary",
    "mentions_of",
    "read_report",
    "trajectories",
    "with_sides_joined",
]
