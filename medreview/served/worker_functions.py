"""What a served model's jobs run in a worker process. Only the worker loads the image libraries."""

from medreview.domain.pictures import Area
from medreview.domain.sample import ImageRef, Sample


def pictures_of(
    sample: Sample, slices: int, pixels: int, black: list[tuple[Area, ...]]
) -> list[list[tuple[str, bytes]]]:
    from medreview.served import pictures

    return pictures.pictures_of(sample, slices, pixels, black)


def slice_picture(ref: ImageRef, pixels: int, black: tuple[Area, ...]) -> bytes:
    from medreview.served import pictures

    return pictures.slice_picture(ref, pixels, black)
