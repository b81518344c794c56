"""Questions on the chest CT and its follow-up."""

from pathlib import Path

from . import chest_ct, lidc
from .chest_ct import BASELINE, FOLLOW_UP, LABELS
from .measure import Structure
from .records import Draft, Json, measured, region, segmented, step

SUBJECT = {"patient": lidc.PATIENT, "modality": "CT", "anatomy": "chest"}


def drafts(root: Path) -> list[Draft]:
    tumour, grown = (Structure.read(root / exam / "lung_tumor.nii.gz") for exam in (BASELINE, FOLLOW_UP))
    single, serial, slices = _single(root, tumour), _serial(tumour, grown), _slices(root, tumour)
    return [single[0], serial[0], *single[1:3], slices[0], *single[3:5], serial[1], slices[1], *single[5:]]


def for_evidence(root: Path) -> list[Draft]:
    """Answers that follow from one mask each."""
    tumour, grown = (Structure.read(root / exam / "lung_tumor.nii.gz") for exam in (BASELINE, FOLLOW_UP))
    later = [_scan(FOLLOW_UP, "lung_tumor") | {"simulated": True}]
    return [
        Draft(
            "lesion attenuation",
            [_scan(BASELINE, "lung_tumor")],
            "What is the mean attenuation of the lung tumour?",
            f"{tumour.mean(root / BASELINE / 'ct.nii.gz'):.0f} HU",
        ),
        Draft(
            "lesion volume", later, "What is the volume of the lung tumour?", f"{grown.volume_cm3:.1f} cm³"
        ),
        Draft(
            "lesion diameter",
            later,
            "What is the longest axial diameter of the lung tumour?",
            f"{grown.axial_diameter_mm:.0f} mm",
        ),
        Draft(
            "organ volume",
            [_scan(BASELINE, "spleen")],
            "What is the volume of the spleen?",
            f"{_organ(root, 'spleen').volume_cm3:.0f} cm³",
            anatomy="abdomen",
        ),
    ]


def _scan(folder: str, *names: str) -> Json:
    masks = {
        name: {"path": f"{folder}/organs.nii.gz", "label": LABELS[name]}
        if name in LABELS
        else f"{folder}/{name}.nii.gz"
        for name in names
    }
    return {"path": f"{folder}/ct.nii.gz", "phase": "arterial", "masks": masks}


def _organ(root: Path, name: str) -> Structure:
    return Structure.read(root / BASELINE / "organs.nii.gz", LABELS[name])


def _single(root: Path, tumour: Structure) -> list[Draft]:
    spleen, liver, aorta = (_organ(root, name) for name in ("spleen", "liver", "aorta"))
    volume, diameter = tumour.volume_cm3, tumour.axial_diameter_mm
    liver_hu, aorta_hu = (organ.mean(root / BASELINE / "ct.nii.gz") for organ in (liver, aorta))
    lesion = region("tumour", tumour.box, "lung tumour")
    return [
        Draft(
            "lesion location",
            [_scan(BASELINE, "lung_tumor", "lung_lower_lobe_left", "heart", "aorta", "trachea")],
            "Which lobe holds the lung tumour?",
            "Left lower lobe",
            ["Right upper lobe", "Right lower lobe", "Left upper lobe", "Left lower lobe"],
            context="Persistent cough. A radiograph showed a lung opacity.",
            regions=[lesion],
            trace=[
                step(
                    "A solid, spiculated lesion lies at the back of the left lung.",
                    0,
                    "tumour",
                    segmented("lung_tumor", tumour.voxels, tumour.box),
                ),
                step(
                    f"It is {diameter:.0f} mm across in the axial plane, and its volume is {volume:.1f} cm³.",
                    0,
                    "tumour",
                    measured("lung_tumor", "volume_cm3", volume),
                ),
                step("It lies behind the oblique fissure, so it is in the left lower lobe.", 0, "tumour"),
            ],
        ),
        Draft(
            "organ enlargement",
            [_scan(BASELINE, "spleen", "liver", "kidney_left", "kidney_right")],
            "Is the spleen enlarged, taking 314.5 cm³ as the upper limit of normal?",
            "No",
            ["Yes", "No"],
            anatomy="abdomen",
            regions=[region("spleen", spleen.box, "spleen")],
            trace=[
                step(
                    "The scan covers the whole spleen.",
                    0,
                    "spleen",
                    segmented("spleen", spleen.voxels, spleen.box),
                ),
                step(
                    f"Its volume is {spleen.volume_cm3:.0f} cm³.",
                    0,
                    "spleen",
                    measured("spleen", "volume_cm3", spleen.volume_cm3),
                ),
                step("That is well below the limit."),
            ],
        ),
        Draft(
            "lesion volume",
            [_scan(BASELINE, "lung_tumor", "lung_lower_lobe_left")],
            "What is the volume of the lung tumour?",
            f"{volume * 2.5:.1f} cm³",
            [f"{volume * factor:.1f} cm³" for factor in (0.4, 1, 2.5, 5)],
            regions=[lesion],
            flaw=f"Wrong measurement: the tumour's mask holds {volume:.1f} cm³, not {volume * 2.5:.1f}.",
        ),
        Draft(
            "lesion type",
            [_scan(BASELINE, "kidney_left", "kidney_right", "aorta")],
            "What is the marked kidney lesion most likely to be?",
            "Cyst",
            ["Cyst", "Angiomyolipoma", "Calculus", "Hypervascular tumour"],
            anatomy="abdomen",
            context="Incidental finding on a chest CT.",
            regions=[region("marked", chest_ct.CYST_BOX, "marked region", role="prompt")],
            trace=[
                step("A round, smooth lesion bulges from the front of the left kidney.", 0, "marked"),
                step("It is uniform and far darker than the cortex, with no fat or calcium.", 0, "marked"),
            ],
        ),
        Draft(
            "lesion diameter",
            [_scan(BASELINE, "lung_tumor")],
            "What is the longest axial diameter of the lung tumour, in millimetres?",
            f"{diameter:.0f} mm",
            regions=[lesion],
        ),
        Draft(
            "organ attenuation",
            [_scan(BASELINE, "liver", "aorta", "spleen")],
            "What is the mean attenuation of the liver?",
            f"{liver_hu:.0f} HU",
            [f"{liver_hu + offset:.0f} HU" for offset in (-60, -30, 0, 45)],
            anatomy="abdomen",
            regions=[region("liver", liver.box, "liver")],
            trace=[
                step(
                    f"The aorta measures {aorta_hu:.0f} HU, so contrast was given.",
                    0,
                    tool=measured("aorta", "mean_hu", aorta_hu),
                ),
                step(
                    f"The liver averages {liver_hu:.0f} HU.",
                    0,
                    "liver",
                    measured("liver", "mean_hu", liver_hu),
                ),
            ],
        ),
        Draft(
            "organ grounding",
            [_scan(BASELINE, "heart", "aorta", *chest_ct.LOBES)],
            "Mark the heart, and say to which side its apex points.",
            "Its apex points to the patient's left.",
            regions=[region("heart", _organ(root, "heart").box, "heart", role="answer")],
        ),
        Draft(
            "diagnosis",
            [_scan(BASELINE, "lung_tumor", "lung_lower_lobe_left")],
            "What is the histological type of the lung tumour?",
            "Adenocarcinoma",
            ["Squamous cell carcinoma", "Adenocarcinoma", "Small cell carcinoma", "Large cell carcinoma"],
            regions=[lesion],
            flaw="Uncertain: a spiculated peripheral tumour suggests cancer, but only tissue gives its type.",
        ),
    ]


def _serial(before: Structure, after: Structure) -> list[Draft]:
    old, new = before.axial_diameter_mm, after.axial_diameter_mm
    names = ("lung_tumor", "lung_lower_lobe_left", "aorta")
    images = [
        _scan(BASELINE, *names)
        | {"exam": "ct-1", "time": "day 0", "day": 0, "view": "axial"}
        | {"report": f"Spiculated {old:.0f} mm lesion in the left lower lobe. No pleural effusion."},
        _scan(FOLLOW_UP, *names)
        | {"exam": "ct-2", "time": "day 120", "day": 120, "view": "axial", "simulated": True}
        | {"report": f"The left lower lobe lesion has grown to {new:.0f} mm. No pleural effusion."},
    ]
    regions = [
        region("before", before.box, "tumour, day 0"),
        region("after", after.box, "tumour, day 120", 1),
    ]
    return [
        Draft(
            "progression",
            images,
            "How has the lung tumour changed between the two scans?",
            "It has grown",
            ["It has grown", "It is unchanged", "It has shrunk", "It has gone"],
            context="Follow-up of an untreated lung lesion.",
            regions=regions,
            trace=[
                step(
                    f"On day 0 its volume is {before.volume_cm3:.1f} cm³.",
                    0,
                    "before",
                    measured("lung_tumor", "volume_cm3", before.volume_cm3),
                ),
                step(
                    f"On day 120 it is {after.volume_cm3:.1f} cm³.",
                    1,
                    "after",
                    measured("lung_tumor", "volume_cm3", after.volume_cm3),
                ),
                step(f"That is {after.volume_cm3 / before.volume_cm3:.1f} times as much."),
            ],
        ),
        Draft(
            "change in size",
            images,
            "By how much has the tumour's longest axial diameter changed?",
            f"It has increased by {round(new) - round(old)} mm, from {old:.0f} mm to {new:.0f} mm.",
            regions=regions,
        ),
    ]


def _slices(root: Path, tumour: Structure) -> list[Draft]:
    spleen_box = chest_ct.box_on_slice(_organ(root, "spleen"), chest_ct.ABDOMEN_K)
    return [
        Draft(
            "organ recognition",
            [{"path": chest_ct.ABDOMEN_SLICE, "view": "axial"}],
            "Which organ is marked?",
            "Spleen",
            ["Liver", "Stomach", "Spleen", "Left kidney"],
            anatomy="abdomen",
            regions=[region("marked", spleen_box, "marked region", role="prompt")],
        ),
        Draft(
            "lesion location",
            [{"path": chest_ct.LUNG_SLICE, "view": "axial"}],
            "Which of the patient's lungs holds the lesion?",
            "Right",
            ["Right", "Left", "Both"],
            regions=[region("lesion", chest_ct.box_on_slice(tumour, chest_ct.LUNG_K), "lesion")],
            flaw="Wrong side: the lesion is on the picture's right, which is the patient's left.",
        ),
    ]
