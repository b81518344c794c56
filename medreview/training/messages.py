"""An example in the form that a Hugging Face chat template takes."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import PIL.Image

from medreview.training.folder import Example


class Messages:
    def __init__(self, folder: Path, special_tokens: Iterable[str]) -> None:
        self._folder = folder
        self._special = re.compile("|".join(map(re.escape, special_tokens)) or "(?!)")

    def of(self, example: Example) -> dict[str, Any]:
        """TRL's columns for a prompt with pictures, and the completion on which the loss is taken."""
        content, pictures = [], []
        for part in example["question"]:
            if "picture" in part:
                content.append({"type": "image"})
                with PIL.Image.open(self._folder / part["picture"]) as picture:
                    pictures.append(picture.convert("RGB"))
            else:
                content.append(self._text(part["text"]))
        return {
            "prompt": [{"role": "user", "content": content}],
            "completion": [{"role": "assistant", "content": [self._text(example.get("reply", ""))]}],
            "images": pictures,
        }

    def _text(self, text: str) -> dict[str, str]:
        """A question that says "<image>" must not pass for a picture, so it becomes "< image>"."""
        spaced = self._special.sub(lambda token: f"{token[0][0]} {token[0][1:]}", text)
        return {"type": "text", "text": spaced}
