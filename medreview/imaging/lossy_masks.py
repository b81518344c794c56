"""Finds a mask's colours again after JPEG, or smoothing, has spread each into hundreds."""

import numpy as np

from medreview.imaging.grid import Array

_FLAT = 24  # The most that neighbours differ by within a region.
_ALIKE = 40  # Colours nearer than this are one.
_USUAL_LEVELS = np.array([0, 64, 128, 192, 255])
_MOST_COLOURS = 32
# To brightness and two differences of colour. JPEG keeps those at half the resolution, so they count less.
_WEIGHED = np.array([[0.299, 0.587, 0.114], [-0.059, -0.116, 0.175], [0.175, -0.147, -0.028]], np.float32)


def packed(colours: Array) -> Array:
    """As 0xRRGGBB, which is a colour's label."""
    return colours.astype(np.int32) @ np.array([1 << 16, 1 << 8, 1], np.int32)


def has_stray_colours(labels: Array) -> bool:
    """Many colours, most of them on a few pixels only."""
    counts = np.unique(labels[labels != 0], return_counts=True)[1]
    return bool(len(counts) > _MOST_COLOURS and np.median(counts) <= 4)


def mended(picture: Array, warnings: list[str]) -> Array:
    """Labels, from 8-bit pixels [j, i], or [j, i, colour]."""
    is_grey = picture.ndim == 2
    pixels = np.repeat(picture[..., None], 3, axis=2) if is_grey else picture
    palette, brightest = _palette(pixels), pixels.max(axis=-1)
    if len(palette) <= 2:
        height = int(palette[1].max() if len(palette) == 2 else brightest.max())
        if height < 240 or not is_grey:
            warnings.append("it was saved with loss, so its edges are estimated, and faint labels are lost.")
        return brightest > (127 if height >= 240 else max(height, _ALIKE) // 2)
    warnings.append(
        f"it was saved with loss, so its {len(palette) - 1} labels and their edges are estimated. "
        "Small or similar regions may be lost."
    )
    labels = palette[:, 0] if is_grey else packed(palette)
    return labels[_nearest(pixels, palette)]


def _palette(pixels: Array) -> Array:
    """Black, then the colours of the flat parts, the commonest first."""
    around = _neighbours(pixels, 2)
    spread = (np.maximum.reduce(around) - np.minimum.reduce(around)).max(axis=-1)
    left = pixels[(spread <= _FLAT) & (pixels.max(axis=-1) > _ALIKE)].astype(int)
    palette = [np.zeros(3, int)]
    while len(left) and len(palette) <= _MOST_COLOURS:
        _, firsts, counts = np.unique(packed(left // 8), return_index=True, return_counts=True)
        is_near = np.abs(left - left[firsts[counts.argmax()]]).max(axis=1) <= _ALIKE
        colour = np.median(left[is_near], axis=0).astype(int)
        usual = _USUAL_LEVELS[np.abs(colour[:, None] - _USUAL_LEVELS).argmin(axis=1)]
        if is_near.sum() >= 4:
            palette.append(np.where(np.abs(colour - usual) <= 12, usual, colour))
        left = left[~is_near]
    return np.array(palette)


def _nearest(pixels: Array, palette: Array) -> Array:
    """An edge between two colours may look like a third, so a pixel takes only one that is solid nearby."""
    weighed = pixels @ _WEIGHED.T

    def nearest_of(allowed: list[Array]) -> Array:
        least, chosen = np.full(pixels.shape[:2], np.inf), np.zeros(pixels.shape[:2], np.uint8)
        for index, colour in enumerate(palette @ _WEIGHED.T):
            distance = ((weighed - colour.astype(np.float32)) ** 2).sum(axis=-1)
            is_nearer = (distance < least) & allowed[index]
            least[is_nearer], chosen[is_nearer] = distance[is_nearer], index
        return chosen

    anywhere = np.ones(pixels.shape[:2], bool)
    first = nearest_of([anywhere] * len(palette))
    solid = (np.logical_and.reduce(_neighbours(first == index, 1)) for index in range(1, len(palette)))
    return nearest_of([anywhere, *(np.logical_or.reduce(_neighbours(each, 3)) for each in solid)])


def _neighbours(picture: Array, reach: int) -> list[Array]:
    """The picture shifted by up to that many pixels, along its rows, columns and diagonals."""
    height, width = picture.shape[:2]
    padded = np.pad(picture, [(reach, reach)] * 2 + [(0, 0)] * (picture.ndim - 2), mode="edge")
    shifts = {
        (reach + n * j, reach + n * i) for n in range(reach + 1) for j in (-1, 0, 1) for i in (-1, 0, 1)
    }
    return [padded[j : j + height, i : i + width] for j, i in shifts]
