"""What a frame's header says of the volume that it belongs to: its type, echo, b-value and time."""

from datetime import datetime
from typing import Any, NamedTuple

from pydicom.multival import MultiValue
from pydicom.valuerep import DT

from medreview.imaging.readers.dicom_files import Frame, number, numbers

# Terms of ImageType, FrameType and ComplexImageComponent, the standard's and the makers'.
TYPE_NAMES = {
    term: name
    for name, terms in {
        "water": "W WATER",
        "fat": "F FAT",
        "in phase": "IP IN_PHASE",
        "opposed phase": "OP OPP_PHASE OUT_PHASE OUT_OF_PHASE",
        "ADC": "ADC",
        "exponential ADC": "EADC",
        "fractional anisotropy": "FA",
        "trace": "TRACEW ISOTROPIC",
        "T1 map": "T1_MAP",
        "T2 map": "T2_MAP",
        "field map": "FIELD_MAP",
        "subtraction": "SUB SUBTRACTION",
        "magnitude": "M MAGNITUDE",
        "phase": "P PHASE",
        "real": "R REAL",
        "imaginary": "I IMAGINARY",
        "original": "ORIGINAL",
        "derived": "DERIVED",
    }.items()
    for term in terms.split()
}
_GE_COMPONENTS = {0: "MAGNITUDE", 1: "PHASE", 2: "REAL", 3: "IMAGINARY"}
_GE_B_BIAS = 1_000_000_000  # Added where a series has several b-values.
# Group, creator, element, and the type of its numbers where the file does not say.
_MAKERS_B_VALUES = (
    (0x0019, "SIEMENS MR HEADER", 0x0C, "text"),
    (0x0043, "GEMS_PARM_01", 0x39, "text"),
    (0x2001, "Philips Imaging DD 001", 0x03, "<f4"),
    (0x0065, "Image Private Header", 0x09, "<f8"),  # United Imaging
)


class Traits(NamedTuple):
    """In the order in which they sort volumes. What the header does not say is None."""

    image_type: tuple[str, ...]
    component: str | None
    echo: float | None
    echo_ms: float | None
    b_value: float | None
    direction: tuple[float, ...] | None
    inversion_ms: float | None
    flip_degrees: float | None
    time_point: float | None
    trigger_ms: float | None
    seconds: float | None  # Only differences mean anything.
    acquisition: float | None
    dimensions: tuple[str, ...] | None  # Where an enhanced file itself sorts the frame: PS3.3 C.7.6.17.


def traits_of(frame: Frame) -> Traits:
    def first_number(group: str, *names: str) -> float | None:
        found = (number(frame.get(group, name)) for name in names)
        return next((each for each in found if each is not None), None)

    indices = terms_of(frame.get("FrameContentSequence", "DimensionIndexValues"))
    return Traits(
        terms_of(frame.get("MRImageFrameTypeSequence", "FrameType") or frame.tag("ImageType")),
        _component(frame),
        number(frame.tag("EchoNumbers")),
        first_number("MREchoSequence", "EffectiveEchoTime", "EchoTime"),
        _b_value(frame),
        _direction(frame),
        first_number("MRModifierSequence", "InversionTimes", "InversionTime"),
        first_number("MRTimingAndRelatedParametersSequence", "FlipAngle"),
        first_number("FrameContentSequence", "TemporalPositionIndex", "TemporalPositionIdentifier"),
        first_number("CardiacSynchronizationSequence", "NominalCardiacTriggerDelayTime", "TriggerTime"),
        _seconds(frame),
        first_number("FrameContentSequence", "FrameAcquisitionNumber", "AcquisitionNumber"),
        tuple(index.zfill(10) for index in indices) or None,
    )


def terms_of(value: Any) -> tuple[str, ...]:
    if value is None or value == "":
        return ()
    return tuple(map(str, value)) if isinstance(value, list | MultiValue) else (str(value),)


def moment(*parts: Any) -> datetime | None:
    """From a date and a time, or from both in one. None unless it is known to the minute."""
    text = "".join(str(part or "").strip().replace(":", "") for part in parts)
    try:
        return DT(text) if len(text) >= 12 and text[:12].isdigit() else None
    except ValueError:
        return None


def acquired(frame: Frame) -> datetime | None:
    day = frame.tag("AcquisitionDate") or frame.tag("SeriesDate") or "19000101"
    found = (
        moment(frame.get("FrameContentSequence", "FrameAcquisitionDateTime"))
        or moment(day, frame.tag("AcquisitionTime"))
        or moment(frame.tag("AcquisitionDateTime"))
    )
    return datetime.combine(found.date(), found.time()) if found else None


def _seconds(frame: Frame) -> float | None:
    offset = number(frame.get("TemporalPositionSequence", "TemporalPositionTimeOffset"))
    if offset is not None:
        return offset
    milliseconds = number(frame.tag("FrameReferenceTime"))  # Dynamic PET.
    if milliseconds is not None:
        return milliseconds / 1000
    clock = acquired(frame)
    return (clock - datetime(1970, 1, 1)).total_seconds() if clock else None


def _component(frame: Frame) -> str | None:
    stated = str(frame.get("MRImageFrameTypeSequence", "ComplexImageComponent"))
    if stated in _GE_COMPONENTS.values():
        return stated
    code = frame.private(0x0043, "GEMS_PARM_01", 0x2F, "<i2")
    return _GE_COMPONENTS.get(int(code[0])) if code else None


def _b_value(frame: Frame) -> float | None:
    stated = number(frame.get("MRDiffusionSequence", "DiffusionBValue"))
    if stated is not None:
        return round(stated)
    makers = (frame.private(*place) for place in _MAKERS_B_VALUES)
    return next((round(values[0]) % _GE_B_BIAS for values in makers if values), None)


def _direction(frame: Frame) -> tuple[float, ...] | None:
    items = frame.get("MRDiffusionSequence", "DiffusionGradientDirectionSequence")
    stated = (
        items[0].get("DiffusionGradientOrientation") if items else frame.tag("DiffusionGradientOrientation")
    )
    general_electric = (frame.private(0x0019, "GEMS_ACQU_01", each, "text") for each in (0xBB, 0xBC, 0xBD))
    direction = numbers(
        stated
        or frame.private(0x0019, "SIEMENS MR HEADER", 0x0E, "<f8")
        or [values[0] for values in general_electric if values],
        3,
    )
    return None if direction is None else tuple(direction.round(3).tolist())
