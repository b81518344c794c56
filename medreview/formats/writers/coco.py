"""The boxes on pictures, as COCO annotations. A box that several samples share is written once."""

import json
from functools import cache
from pathlib import Path

from medreview.formats.files.source import Fields
from medreview.formats.writers.curated_set import CuratedSet
from medreview.imaging.readers import image_size


def write(curated: CuratedSet) -> None:
    images: dict[str, Fields] = {}
    categories: dict[str, int] = {}
    annotations: dict[object, Fields] = {}
    size_of = cache(image_size)
    for each in curated.exported():
        lost = {"questions and answers"} if each.sample.regions else {"samples with no box"}
        for region in each.sample.regions:
            if len(region.box) != 4:
                lost.add("3D boxes")
                continue
            size = size_of(Path(each.stored.dataset.locate(each.sample.images[region.image_index].path)))
            if size is None:
                lost.add("boxes on images that cannot be read")
                continue
            name = curated.rebased(each).images[region.image_index].path
            image = {"id": len(images) + 1, "file_name": name, "width": size[0], "height": size[1]}
            x0, y0, x1, y1 = region.box
            annotation = {
                "id": len(annotations) + 1,
                "image_id": images.setdefault(name, image)["id"],
                "category_id": categories.setdefault(region.label or "region", len(categories) + 1),
                "bbox": [x0, y0, x1 - x0, y1 - y0],
                "area": (x1 - x0) * (y1 - y0),
                "iscrowd": 0,
                "role": region.role,
                "samples": [],
            }
            same_box = (name, region.box, region.label, region.role)
            annotations.setdefault(same_box, annotation)["samples"].append(each.sample.id)
        curated.not_held.update(lost)
    document = {
        "info": {"description": "Boxes on the upright picture, after its EXIF orientation is applied"},
        "licenses": [],
        "images": list(images.values()),
        "categories": [{"id": number, "name": name} for name, number in categories.items()],
        "annotations": list(annotations.values()),
    }
    with (curated.staging / "test.coco.json").open("w", encoding="utf-8") as file:
        json.dump(document, file)
