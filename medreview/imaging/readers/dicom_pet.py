"""A PET's unit (PS3.3 C.8.9.1.1.3), and the factor from its values to SUV by body weight.

The rules are QIBA's vendor-neutral ones, without their fallbacks: a wrong SUV is worse than none.
"""

from datetime import datetime

import numpy as np
import pydicom

from medreview.imaging.image import Uptake
from medreview.imaging.readers.dicom_files import Frame, number
from medreview.imaging.readers.dicom_pixels import rescale_of
from medreview.imaging.readers.dicom_traits import acquired, moment, terms_of

SUV_CODE = "g/ml{SUVbw}"  # In UCUM: PS3.16 CID 85.
UNITS = {
    "BQML": "Bq/ml",
    "GML": "g/ml",
    "CM2ML": "cm²/ml",
    "CNTS": "counts",
    "CPS": "counts/s",
    "PROPCNTS": "relative counts",
    "PROPCPS": "relative counts/s",
    "PCNT": "%",
    "1CM": "/cm",
    "MLMING": "ml/min/g",
    "MLG": "ml/g",
    "UMOLML": "µmol/ml",
    "MGMINML": "mg/min/ml",
    "UMOLMINML": "µmol/min/ml",
}
_MOST_DOUBT = 0.02  # Of the activity, from not knowing to which of two moments it was corrected.
_LONG_LIVED_SECONDS = 6 * 3600  # Such a tracer may have been given days before.


class _NoSuv(Exception):
    """With the reason, which quotes nothing from the header."""


def uptake_of(frames: list[Frame]) -> Uptake | None:
    if frames[0].tag("Modality") != "PT":
        return None
    codes = {unit_code(frame) for frame in frames}
    unit = UNITS.get(codes.pop(), "") if len(codes) == 1 else ""
    first_acquired = min(filter(None, map(acquired, frames)), default=None)
    try:
        factors = [_factor(frame, first_acquired) for frame in frames]
        if not np.allclose(factors, factors[0], rtol=1e-3, atol=0):
            raise _NoSuv("its slices disagree about the dose, weight or time")
    except _NoSuv as reason:
        return Uptake(unit, None, str(reason))
    return Uptake(unit, factors[0])


def unit_code(frame: Frame) -> str:
    """An enhanced file gives its unit only as that of a mapping."""
    if _mapped(frame, "Bq/ml") == 1:
        return "BQML"
    return str(frame.tag("Units") or "")


def _mapped(frame: Frame, code: str) -> float | None:
    """The factor from its values to that unit, by a Real World Value Mapping: PS3.3 C.7.6.16.2.11."""
    slope, intercept = rescale_of(frame)
    for item in frame.items("RealWorldValueMappingSequence"):
        units = [each.get("CodeValue") for each in item.get("MeasurementUnitsCodeSequence") or ()]
        mapped_slope = number(item.get("RealWorldValueSlope"))
        if units == [code] and mapped_slope and mapped_slope > 0:
            factor = mapped_slope / slope
            if np.isclose(number(item.get("RealWorldValueIntercept")) or 0, intercept * factor):
                return 1.0 if np.isclose(factor, 1) else factor
    return None


def _factor(frame: Frame, first_acquired: datetime | None) -> float:
    if mapped := _mapped(frame, SUV_CODE):
        return mapped
    units = unit_code(frame)
    if units == "GML":
        if frame.tag("SUVType") not in (None, "", "BW"):  # Without one, it is by weight: PS3.3 C.8.9.1.
            raise _NoSuv("its values are scaled to another measure of the body than its weight")
        return 1.0
    philips = frame.private(0x7053, "Philips PET Private Group", 0x00, "text")
    if units == "CNTS" and philips and philips[0] > 0:
        return philips[0]
    if units != "BQML":
        raise _NoSuv("its values are not in Bq/ml")
    if not {"ATTN", "DECY"} <= set(terms_of(frame.tag("CorrectedImage"))):
        raise _NoSuv("it is not said to be corrected for both attenuation and decay")
    kilograms = number(frame.tag("PatientWeight")) or 0
    if not 0 < kilograms < 700:
        raise _NoSuv("it gives no weight in kilograms")
    tracers = frame.tag("RadiopharmaceuticalInformationSequence") or []
    becquerels = number(tracers[0].get("RadionuclideTotalDose")) if len(tracers) == 1 else None
    if becquerels is None or becquerels < 1e5:  # Some write megabecquerels.
        raise _NoSuv("it gives no single dose in becquerels")
    return 1000 * kilograms / (becquerels * _share_left(frame, tracers[0], first_acquired))


def _share_left(frame: Frame, tracer: pydicom.Dataset, first_acquired: datetime | None) -> float:
    """Of the dose, at the moment to which the values were corrected: PS3.3 C.8.9.1.1.5."""
    if frame.tag("DecayCorrection") == "ADMIN":
        return 1.0
    half_life = number(tracer.get("RadionuclideHalfLife")) or 0
    start = moment(frame.tag("SeriesDate"), frame.tag("SeriesTime"))
    if frame.tag("DecayCorrection") != "START" or half_life <= 0 or not start or not first_acquired:
        raise _NoSuv("it does not give the half-life and the time to which decay was corrected")
    # Reconstructing a series again can change its time.
    if 0.5 ** (abs((first_acquired - start).total_seconds()) / half_life) < 1 - _MOST_DOUBT:
        raise _NoSuv("the series' time is not that of its first acquisition")
    half_lives = (start - _injected(frame, tracer, half_life)).total_seconds() / half_life
    if not 0 <= half_lives <= 10:
        raise _NoSuv("the injection's time does not fit the scan's")
    return float(0.5**half_lives)


def _injected(frame: Frame, tracer: pydicom.Dataset, half_life: float) -> datetime:
    dated = moment(tracer.get("RadiopharmaceuticalStartDateTime"))
    same_day = moment(frame.tag("SeriesDate"), tracer.get("RadiopharmaceuticalStartTime"))
    if dated is None:
        if same_day is None or half_life > _LONG_LIVED_SECONDS:
            raise _NoSuv("it does not say when the tracer was injected")
        return same_day
    is_confirmed = same_day is not None and f"{same_day:%H%M}" == f"{dated:%H%M}"
    is_local = f"{dated:%z}" in ("", frame.tag("TimezoneOffsetFromUTC"))
    if not (is_confirmed or (same_day is None and is_local)):
        raise _NoSuv("the injection's time is given in two ways, or in another time zone")
    return datetime.combine(dated.date(), dated.time())
