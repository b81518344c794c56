"""SLAKE's boxes and masks, which lie beside each image."""

import json
from functools import lru_cache
from pathlib import Path

from medreview.formats.conversion.converter import Converter
from medreview.formats.files.source import Fields

_MOST_LABELS = 64
_EXPECTED = 'mask.png must be a picture, and detection.json a list such as [{"Liver": [x, y, width, height]}]'


class Slake(Converter):
    def beside(self, path: str, file: Path) -> Fields:
        try:
            labels = self._labels(file)
            mask = f"{path.removesuffix(file.name)}mask.png"
            masks = {name: {"path": mask, "label": grey} for grey, name in labels.items()}
            return {"masks": masks, "regions": _boxes(file.with_name("detection.json"))}
        except (OSError, ValueError, TypeError, AttributeError) as error:
            raise ValueError(f"the boxes or the mask in {file.parent} cannot be read. {_EXPECTED}") from error

    def _labels(self, file: Path) -> dict[int, str]:
        from PIL import Image

        if not (mask := file.with_name("mask.png")).is_file():
            return {}
        with Image.open(mask) as picture:
            # A radiograph's "mask" is the radiograph with boxes drawn on it, and has every grey.
            greys = picture.convert("L").getcolors(_MOST_LABELS) or []
        lists = (folder / "mask.txt" for folder in (self.source.path.parent, *list(file.parents)[1:3]))
        names = next((_label_names(each) for each in lists if each.is_file()), {})
        return {grey: names.get(grey, f"label {grey}") for _, grey in greys if isinstance(grey, int) and grey}


@lru_cache(4)
def _label_names(path: Path) -> dict[int, str]:
    lines = (line.partition(":") for line in path.read_text(encoding="utf-8-sig").splitlines())
    return {int(grey): name.strip() for grey, _, name in lines if name}


def _boxes(path: Path) -> list[Fields]:
    found = json.loads(path.read_bytes()) if path.is_file() else []
    return [
        {"box": [x, y, x + width, y + height], "label": label}
        for each in found
        for label, (x, y, width, height) in each.items()
        if width > 0 and height > 0
    ]
