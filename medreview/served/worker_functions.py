"""What a served model's jobs run in a worker process. Only the worker loads the image libraries."""

from medreview.domain.sample import ImageRef, Sample


def pictures_of(sample: Sample, slices: int, pixels: int) -> list[list[tuple[str, bytes]]]:
    from medreview.served import pictures

    return pictures.pictures_of(sample, slices, pixels)


def slice_picture(ref: ImageRef, pixels: int) -> bytes:
    from medreview.served import pictures

    return pictures.slice_picture(ref, pixels)
