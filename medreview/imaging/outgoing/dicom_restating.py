"""What a reader works out from clocks, weights and makers' own tags, said again in a copy without those."""

from collections import defaultdict

from pydicom.dataset import Dataset

from medreview.imaging.outgoing.dicom_attributes import TERMS
from medreview.imaging.readers.dicom_files import Frame
from medreview.imaging.readers.dicom_pet import SUV_CODE, UNITS, unit_code, uptake_of
from medreview.imaging.readers.dicom_pixels import rescale_of
from medreview.imaging.readers.dicom_stacks import Stack, arrange
from medreview.imaging.readers.dicom_traits import traits_of


class Restating:
    def __init__(self, stack: Stack) -> None:
        self._frames: dict[int, list[Frame]] = defaultdict(list)
        for frame in stack.frames:
            self._frames[id(frame.dataset)].append(frame)
        arranged = arrange(stack)
        self._uptake = uptake_of(arranged.frames)
        repeats = arranged.grid is not None and len(stack.frames) > arranged.grid.size[2]
        self._traits = {frame: traits_of(frame) for frame in stack.frames} if repeats else {}
        seconds = (each.seconds for each in self._traits.values())
        self._start = min((each for each in seconds if each is not None), default=0)
        self._types = list(dict.fromkeys(each.image_type for each in self._traits.values()))

    def add_to(self, copy: Dataset, source: Dataset) -> None:
        for frame in self._frames[id(source)]:
            own = copy.get("PerFrameFunctionalGroupsSequence")
            groups = own[frame.index] if own else None
            if frame in self._traits:
                self._add_traits(frame, copy, groups)
            if self._uptake and unit_code(frame) in UNITS:
                copy.Units = unit_code(frame)
            if frame.tag("SUVType") and not copy.get("SUVType"):  # Emptied, it would mean body weight.
                copy.SUVType = "OTHER"
            if self._uptake and self._uptake.suv_factor:
                holder = copy if groups is None else groups
                holder.RealWorldValueMappingSequence = [_suv_mapping(frame, self._uptake.suv_factor)]

    def _add_traits(self, frame: Frame, copy: Dataset, groups: Dataset | None) -> None:
        def put(group: str, keyword: str, value: object) -> None:
            if value is None:
                return
            if groups is not None and not groups.get(group):
                setattr(groups, group, [Dataset()])
            setattr(copy if groups is None else groups[group][0], keyword, value)

        traits = self._traits[frame]
        put("MRDiffusionSequence", "DiffusionBValue", traits.b_value)
        put("MRImageFrameTypeSequence", "ComplexImageComponent", traits.component)
        if traits.direction:
            direction = Dataset()
            direction.DiffusionGradientOrientation = list(traits.direction)
            put("MRDiffusionSequence", "DiffusionGradientDirectionSequence", [direction])
        if traits.seconds is not None:
            put("TemporalPositionSequence", "TemporalPositionTimeOffset", traits.seconds - self._start)
        if len(self._types) > 1:  # They may differ only in words that are not kept.
            terms = [term if term in TERMS["ImageType"] else "" for term in traits.image_type]
            terms.append(f"TYPE_{self._types.index(traits.image_type) + 1}")
            put("MRImageFrameTypeSequence", "ImageType" if groups is None else "FrameType", terms)


def _suv_mapping(frame: Frame, factor: float) -> Dataset:
    unit, mapping = Dataset(), Dataset()
    unit.CodeValue, unit.CodingSchemeDesignator = SUV_CODE, "UCUM"
    unit.CodeMeaning = mapping.LUTExplanation = "Standardized Uptake Value body weight"
    mapping.LUTLabel, mapping.MeasurementUnitsCodeSequence = "SUVbw", [unit]
    vr, first, last = (
        ("SS", -(2**15), 2**15 - 1) if frame.tag("PixelRepresentation") else ("US", 0, 2**16 - 1)
    )
    mapping.add_new("RealWorldValueFirstValueMapped", vr, first)
    mapping.add_new("RealWorldValueLastValueMapped", vr, last)
    slope, intercept = rescale_of(frame)
    mapping.RealWorldValueSlope, mapping.RealWorldValueIntercept = slope * factor, intercept * factor
    return mapping
