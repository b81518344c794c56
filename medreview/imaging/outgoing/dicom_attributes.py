"""The DICOM attributes that a copy keeps, at any depth. A test holds them against PS3.15 table E.1-1."""

from medreview.imaging.readers.dicom_traits import TYPE_NAMES


def _keywords(text: str) -> frozenset[str]:
    return frozenset(text.split())


# As they are: numbers, tables of numbers, and sequences, whose items are sifted in their turn.
KEPT = _keywords(
    """
    Rows Columns NumberOfFrames SamplesPerPixel PlanarConfiguration BitsAllocated BitsStored HighBit
    PixelRepresentation PixelPaddingValue PixelPaddingRangeLimit FloatPixelPaddingValue
    FloatPixelPaddingRangeLimit DoubleFloatPixelPaddingValue DoubleFloatPixelPaddingRangeLimit

    RescaleSlope RescaleIntercept WindowCenter WindowWidth ModalityLUTSequence VOILUTSequence LUTDescriptor
    LUTData
    RedPaletteColorLookupTableDescriptor RedPaletteColorLookupTableData
    GreenPaletteColorLookupTableDescriptor GreenPaletteColorLookupTableData
    BluePaletteColorLookupTableDescriptor BluePaletteColorLookupTableData
    SegmentedRedPaletteColorLookupTableData SegmentedGreenPaletteColorLookupTableData
    SegmentedBluePaletteColorLookupTableData

    ImagePositionPatient ImageOrientationPatient PixelSpacing ImagerPixelSpacing PixelAspectRatio
    NominalScannedPixelSpacing SliceThickness SpacingBetweenSlices GantryDetectorTilt
    SequenceOfUltrasoundRegions RegionSpatialFormat RegionDataType RegionFlags PhysicalDeltaX PhysicalDeltaY
    RegionLocationMinX0 RegionLocationMinY0 RegionLocationMaxX1 RegionLocationMaxY1
    PhysicalUnitsXDirection PhysicalUnitsYDirection

    SeriesNumber InstanceNumber AcquisitionNumber EchoNumbers TemporalPositionIdentifier
    FrameTime FrameTimeVector FrameIncrementPointer CineRate RecommendedDisplayFrameRate

    MREchoSequence EchoTime EffectiveEchoTime MRModifierSequence InversionTime InversionTimes
    MRTimingAndRelatedParametersSequence FlipAngle MRImageFrameTypeSequence
    MRDiffusionSequence DiffusionBValue DiffusionGradientDirectionSequence DiffusionGradientOrientation
    FrameContentSequence TemporalPositionIndex FrameAcquisitionNumber DimensionIndexValues
    CardiacSynchronizationSequence NominalCardiacTriggerDelayTime TriggerTime

    SharedFunctionalGroupsSequence PerFrameFunctionalGroupsSequence PlanePositionSequence
    PlaneOrientationSequence PixelMeasuresSequence PixelValueTransformationSequence FrameVOILUTSequence

    SegmentSequence SegmentNumber MaximumFractionalValue SegmentIdentificationSequence ReferencedSegmentNumber
    DerivationImageSequence SourceImageSequence ReferencedFrameNumber

    StructureSetROISequence ROINumber ROIContourSequence ReferencedROINumber ROIDisplayColor ContourSequence
    ContourImageSequence NumberOfContourPoints
    """
)

_IMAGE_TYPES = ",".join(["MIXED,PRIMARY,SECONDARY,AXIAL,LOCALIZER,VOLUME,MOSAIC", *TYPE_NAMES])

# Codes are text, and scanners and people put their own words in them. Only these terms are kept.
TERMS = {
    keyword: frozenset(terms.split(","))
    for keyword, terms in {
        "Modality": "CT,MR,CR,DX,MG,US,PT,NM,XA,RF,RG,IO,PX,SEG,OT,SC,ES,XC,GM,SM,OP,OPT,OCT,IVUS,IVOCT,BMD,"
        "DG,TG,RTIMAGE,RTDOSE,RTSTRUCT",
        "ImageType": _IMAGE_TYPES,
        "FrameType": _IMAGE_TYPES,
        "ComplexImageComponent": "MAGNITUDE,PHASE,REAL,IMAGINARY,MIXED",
        "SUVType": "BSA,BW,LBM,LBMJAMES128,LBMJANMA,IBW",
        "PixelSpacingCalibrationType": "GEOMETRY,FIDUCIAL",
        "PhotometricInterpretation": "MONOCHROME1,MONOCHROME2,PALETTE COLOR,RGB,YBR_FULL,YBR_FULL_422,"
        "YBR_PARTIAL_420,YBR_PARTIAL_422,YBR_ICT,YBR_RCT",
        "PixelPresentation": "COLOR,MONOCHROME,MIXED,TRUE_COLOR",
        "PresentationLUTShape": "IDENTITY,INVERSE",
        "VOILUTFunction": "LINEAR,LINEAR_EXACT,SIGMOID",
        "RescaleType": "HU,US,OD,MGML,Z_EFF,ED,EDW,HU_MOD,PCT",
        "ViewPosition": "AP,PA,LL,RL,RLD,LLD,RLO,LLO",
        "Laterality": "R,L",
        "ImageLaterality": "R,L,U,B",
        "BurnedInAnnotation": "YES,NO",
        "LossyImageCompression": "00,01",
        "SegmentationType": "BINARY,FRACTIONAL,LABELMAP",
        "SegmentationFractionalType": "PROBABILITY,OCCUPANCY",
        "ContourGeometricType": "POINT,OPEN_PLANAR,OPEN_NONPLANAR,CLOSED_PLANAR,CLOSEDPLANAR_XOR",
    }.items()
}

# The same UID always gives the same new one, so that series and segmentations still hold together.
NEW_UIDS = _keywords(
    "StudyInstanceUID SeriesInstanceUID SOPInstanceUID FrameOfReferenceUID ReferencedSOPInstanceUID "
    "ReferencedFrameOfReferenceUID"
)
STANDARD_UIDS = frozenset({"SOPClassUID", "ReferencedSOPClassUID"})  # Kept if the standard defines them.

# Other programs expect these to be there. They are written with no value.
EMPTIED = frozenset({"PatientName", "PatientID", "PatientBirthDate", "PatientSex", "StudyDate", "StudyTime"})
