"""Loads a vision-language model. No code that comes with a model is run."""

from typing import Any, NamedTuple

from transformers import AutoModelForImageTextToText, AutoProcessor

from medreview.domain.errors import MedReviewError
from medreview.training.folder import TrainingFolder
from medreview.training.messages import Messages


class Loaded(NamedTuple):
    model: Any
    processor: Any
    messages: Messages


def load_base(folder: TrainingFolder) -> Loaded:
    settings = folder.settings()
    try:
        # Our pictures have their size already. SmolVLM would enlarge each, and cut it into 17 tiles.
        processor = AutoProcessor.from_pretrained(
            settings.base, do_image_splitting=False, trust_remote_code=False
        )
        model = AutoModelForImageTextToText.from_pretrained(
            settings.base, dtype=settings.precision, trust_remote_code=False
        )
    except ImportError as error:
        raise MedReviewError(
            f"The model {settings.base} needs a library that is not installed, such as torchvision."
        ) from error
    except (OSError, ValueError) as error:
        raise MedReviewError(
            f"The model {settings.base} could not be loaded. Check its name or folder, that you may download "
            "it, and that it is a vision-language model which Transformers knows."
        ) from error
    special = [token.content for token in processor.tokenizer.added_tokens_decoder.values() if token.special]
    return Loaded(model, processor, Messages(folder.path, special))
