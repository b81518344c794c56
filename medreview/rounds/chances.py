"""Each sample's chance of being drawn, as a round's design keeps it."""

import base64
import zlib
from collections.abc import Collection

import numpy as np

from medreview.domain.round import Chance
from medreview.store.catalogue import Numbers


def chance_of(numbers: Collection[int], chance: float) -> list[Chance]:
    """As one bit for each sample number, since a pool may hold half a million. Empty for no samples."""
    if not numbers:
        return []
    is_in = np.zeros(max(numbers) + 1, bool)
    is_in[list(numbers)] = True
    packed = zlib.compress(np.packbits(is_in).tobytes())
    return [Chance(chance=chance, samples=base64.b64encode(packed).decode())]


def numbers_with(chance: Chance) -> Numbers:
    packed = zlib.decompress(base64.b64decode(chance["samples"]))
    return np.flatnonzero(np.unpackbits(np.frombuffer(packed, np.uint8)))
