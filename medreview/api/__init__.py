"""MedReview for Python programs. What `__all__` names is public and stays. Other modules are private."""

from medreview.api.images import Image, read_image
from medreview.api.project import Project
from medreview.api.reports import Mention, read_report
from medreview.domain.errors import MedReviewError

__all__ = ["Image", "MedReviewError", "Mention", "Project", "read_image", "read_report"]
