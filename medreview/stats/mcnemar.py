"""Whether two runs differ on the same samples."""

import math
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class McNemar:
    only_first: int  # Samples that only the first has right.
    only_second: int
    p_exact: float
    chi2_corrected: float | None
    p_corrected: float | None


def mcnemar(only_first: int, only_second: int) -> McNemar:
    """Two-sided: the exact binomial test, and chi-square with Edwards's correction."""
    total, fewer = only_first + only_second, min(only_first, only_second)
    if not total:
        return McNemar(0, 0, 1.0, None, None)
    log_last = math.lgamma(total + 1) - math.lgamma(fewer + 1) - math.lgamma(total - fewer + 1)
    below = np.arange(fewer, 0, -1)
    tail = math.exp(log_last - total * math.log(2)) * (1 + np.cumprod(below / (total - below + 1)).sum())
    chi2 = max(0, abs(only_first - only_second) - 1) ** 2 / total
    return McNemar(only_first, only_second, min(1.0, 2 * float(tail)), chi2, math.erfc(math.sqrt(chi2 / 2)))
