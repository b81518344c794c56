"""What `accelerate launch` runs on each GPU: `python -m medreview.training.worker STAGE FOLDER`."""

import sys
from pathlib import Path

import torch

from medreview.domain.errors import MedReviewError, in_plain_words
from medreview.training.answering import answer
from medreview.training.folder import TrainingFolder
from medreview.training.launching import report_problem
from medreview.training.tuning import tune


def main(stage: str, path: str) -> None:
    folder = TrainingFolder(Path(path))
    try:
        if stage == "tune":
            tune(folder)
        else:
            answer(folder, "base" if stage == "base" else "tuned")
    except torch.OutOfMemoryError:
        report_problem("The GPU ran out of memory. Give fewer --pixels or --slices, or a smaller model.")
        raise
    except Exception as error:
        explained = in_plain_words(error)
        if isinstance(explained, MedReviewError):
            report_problem(str(explained))
        else:
            report_problem(f"The model stopped with an error ({type(error).__name__}).")
        raise


if __name__ == "__main__":
    main(*sys.argv[1:])
