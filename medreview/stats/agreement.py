"""Agreement coefficients, each as a function of sums over samples.

Libraries give the same values from a table of ratings. As sums, a thousand resamples of the patients are
one matrix product, and not a thousand calls. A value that is undefined comes out as NaN.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def terms(counts: Floats) -> Floats:
    """From a row per sample of how many readers chose each category, a row of what it adds to `Sums`."""
    readers = counts.sum(axis=1, keepdims=True)
    paired, others = readers > 1, np.maximum(readers - 1, 1)
    agreeing = counts * (counts - 1)
    matches = agreeing.sum(axis=1, keepdims=True) / others
    shares = counts / np.maximum(readers, 1)
    per_category = [shares, counts * paired, agreeing, counts * (readers - 1)]
    return np.hstack([paired, matches / np.maximum(readers, 1), matches, *per_category])


@dataclass(frozen=True)
class Sums:
    """Sums of `terms` along the last axis. Axes before it, such as resamples, are kept."""

    values: Floats

    def observed(self) -> Floats:
        """The share of reader pairs that agree, averaged over the samples that have a pair."""
        return self.values[..., 1] / self.values[..., 0]

    def specific(self, category: int) -> Floats:
        """Given that one reader chose the category, the chance that another did."""
        return self._per_category(2)[..., category] / self._per_category(3)[..., category]

    def fleiss_kappa(self) -> Floats:
        return _beyond_chance(self.observed(), (self._shares() ** 2).sum(axis=-1))

    def gwet_ac1(self) -> Floats:
        shares = self._shares()
        return _beyond_chance(self.observed(), (shares * (1 - shares)).sum(axis=-1) / (shares.shape[-1] - 1))

    def krippendorff_alpha(self) -> Floats:
        """Nominal. Unlike the two above, it ignores a sample with one read."""
        pairable = self._per_category(1)
        total = pairable.sum(axis=-1)
        chance = (pairable * (pairable - 1)).sum(axis=-1) / (total * (total - 1))
        return _beyond_chance(self.values[..., 2] / total, chance)

    def _shares(self) -> Floats:
        return self._per_category(0) / self._per_category(0).sum(axis=-1, keepdims=True)

    def _per_category(self, block: int) -> Floats:
        return np.split(self.values[..., 3:], 4, axis=-1)[block]


def cohen_kappa(tables: Floats) -> Floats:
    """The last two axes count one reader's categories against the other's."""
    shares = tables / tables.sum(axis=(-2, -1), keepdims=True)
    chance = (shares.sum(axis=-1) * shares.sum(axis=-2)).sum(axis=-1)
    return _beyond_chance(np.trace(shares, axis1=-2, axis2=-1), chance)


def _beyond_chance(observed: Floats, chance: Floats) -> Floats:
    return np.where(chance < 1 - 1e-12, (observed - chance) / (1 - chance), np.nan)
