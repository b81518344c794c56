"""DeepTumorVQA's 42 subtypes. A new one is a row here, and a function that works out its answer."""

from collections.abc import Callable
from dataclasses import dataclass

from medreview.evidence.ct import subjects as about
from medreview.evidence.ct.answer import Answer
from medreview.evidence.ct.names import PLACES
from medreview.evidence.ct.subjects import SOLID, Subjects, always, lesions, plain_words
from medreview.evidence.ct.subtypes import clinical, measurement, pancreas, places, recognition, visual

_LARGEST = lesions(largest=True)
_STAGES: dict[str, dict[str, tuple[Callable[..., Answer], Subjects]]] = {
    "recognition": {
        "liver lesion existence": (recognition.existence, always("liver lesion")),
        "kidney lesion existence": (recognition.existence, always("kidney lesion")),
        "kidney cyst existence": (recognition.existence, always("kidney cyst")),
        "kidney tumor existence": (recognition.existence, always("kidney tumor")),
        "pancreatic lesion existence": (recognition.existence, always("pancreas lesion")),
        "colon lesion existence": (recognition.existence, always("colon lesion")),
        "PDAC existence": (pancreas.type_existence, always("pdac")),
        "PNET existence": (pancreas.type_existence, always("pnet")),
        "splenomegaly detection": (recognition.splenomegaly, about.NOTHING),
    },
    "measurement": {
        "organ volume measurement": (measurement.organ_volume, about.ORGAN),
        "organ HU measurement": (measurement.organ_hu, about.ORGAN),
        "organ HU ratio": (measurement.hu_ratio, about.ORGAN_AND_SPLEEN),
        "lesion volume measurement": (measurement.lesion_volume, lesions()),
        "tumor burden percentage": (measurement.burden, lesions(*SOLID)),
    },
    "visual reasoning": {
        "organ aggregation": (measurement.combined_volume, about.SEVERAL_ORGANS),
        "organ enlargement": (recognition.enlargement, about.ORGAN),
        "kidney volume comparison": (visual.larger_kidney, about.NOTHING),
        "bilateral kidney asymmetry": (visual.kidney_asymmetry, lesions("kidney", by_side=False)),
        "multi-organ lesion burden comparison": (visual.heavier_burden, about.LESIONS_OF_TWO_ORGANS),
        "lesion counting": (measurement.count, lesions()),
        "lesion outlier": (visual.outlier, lesions()),
        "largest lesion diameter": (measurement.diameter, _LARGEST),
        "largest lesion attenuation": (visual.attenuation, lesions(*SOLID, largest=True)),
        "tumor organ HU difference": (measurement.hu_difference, lesions(*SOLID)),
        "largest lesion slice": (places.fullest_slice, _LARGEST),
        "largest lesion location": (places.location, lesions(*PLACES, largest=True, by_side=False)),
        "adjacent organ": (places.adjacent_organ, lesions(*SOLID, "colon", largest=True)),
        "lesion count by location": (places.count_in_place, about.LESIONS_IN_A_PLACE),
        "inter-segment comparison": (places.fuller_segment, about.LESIONS_IN_TWO_PLACES),
        "liver lesion clustering": (places.clustering, lesions("liver")),
    },
    "medical reasoning": {
        "splenomegaly grading": (clinical.splenomegaly_grade, about.NOTHING),
        "fatty liver": (clinical.fatty_liver, about.NOTHING),
        "hepatic steatosis grading": (clinical.steatosis_grade, about.NOTHING),
        "portal hypertension assessment": (clinical.portal_hypertension, about.NOTHING),
        "lesion type classification": (clinical.kidney_lesion_type, always("largest kidney lesion")),
        "renal mass characterization": (clinical.renal_mass, always("largest kidney lesion")),
        "pancreatic steatosis": (pancreas.steatosis, about.NOTHING),
        "PDAC vs PNET classification": (pancreas.tumor_type, always("largest pancreas tumor")),
        "pancreatic tumor staging": (pancreas.t_stage, always("largest pancreas tumor")),
        "pancreatic lesion resectability": (pancreas.resectability, always("largest pancreas tumor")),
        "pancreatic cyst resectability": (pancreas.cyst_resection, always("largest pancreas cyst")),
        "pseudocyst determination": (pancreas.pseudocyst, always("largest pancreas cyst")),
    },
}


@dataclass(frozen=True)
class Subtype:
    name: str
    stage: str
    answer: Callable[..., Answer]  # Takes a Working, then the subject's targets.
    subjects: Subjects


SUBTYPES = tuple(Subtype(name, stage, *row) for stage, rows in _STAGES.items() for name, row in rows.items())
_BY_NAME = {plain_words(subtype.name): subtype for subtype in SUBTYPES}


def subtype_named(task: str | None) -> Subtype | None:
    """Version 1 of the benchmark writes the names with underscores."""
    return _BY_NAME.get(plain_words(task or "").replace("tumour", "tumor"))
