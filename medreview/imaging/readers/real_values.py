"""An image's values without padding, which its header declares, and fill, which nothing declares."""

import numpy as np

from medreview.imaging.grid import Array
from medreview.imaging.image import Image

_SAMPLE = 200_000
_USUAL_FILLS = (999, 4095, 9999, 32767, 32768, 65535, 99999)


def real_values(image: Image) -> Array:
    """An even sample of them."""
    flat = image.pixels.reshape(-1)
    sample = flat[:: (flat.size // _SAMPLE) | 1]
    sample = sample[np.isfinite(sample)].astype(float)
    for low, high in image.padding:
        slack = 1e-6 * max(abs(low), abs(high))  # Rescaled values are single floats.
        sample = sample[(sample < low - slack) | (sample > high + slack)]
    for _ in range(2):  # There may be two, or one at either end.
        sample = _without_fill(sample)
    return sample


def _without_fill(sample: Array) -> Array:
    """Fill is one value, far from all the others. Zero is a background, and stays."""
    if sample.size == 0:
        return sample
    low, high = sample.min(), sample.max()
    between = sample[(sample > low) & (sample < high)]
    if between.size == 0 or np.ptp(between) == 0:
        return sample
    least, most = between.min(), between.max()
    if low < 0 and least - low > (most - least) * (1 if -low in _USUAL_FILLS else 3):
        return sample[sample != low]
    # A hot lesion lies far above the rest too, so more is asked of this end.
    if high > 0 and high - most > (most - low) * (1 if high in _USUAL_FILLS else 10):
        return sample[sample != high]
    return sample
