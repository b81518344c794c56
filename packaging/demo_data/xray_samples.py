"""Questions on the chest radiograph and its follow-ups."""

from . import radiograph as xray
from .records import Draft, Json, region, step

SUBJECT = {"patient": "RG1", "modality": "X-ray", "anatomy": "chest"}


def _visit(exam: xray.Exam, number: int, day: int, report: str) -> Json:
    image = {"path": exam.path, "exam": f"xray-{number}", "time": f"day {day}", "day": day, "view": "PA"}
    return image | {"report": report} | ({} if exam is xray.BASELINE else {"simulated": True})


FIRST = _visit(
    xray.BASELINE,
    1,
    0,
    "Multiple rounded masses in both lungs; one at the right base has a small cavity. "
    "Left subclavian catheter. No left pleural effusion. No pneumothorax.",
)
SECOND = _visit(
    xray.DAY_9, 2, 9, "New moderate left pleural effusion. The lung masses are unchanged. No pneumothorax."
)
THIRD = _visit(
    xray.DAY_24,
    3,
    24,
    "The left pleural effusion has decreased and is now small. The lung masses are unchanged.",
)
DICOM = {"path": xray.DICOM, "view": "PA"}
JPEG = {"path": xray.BASELINE.path, "view": "PA"}


def drafts() -> list[Draft]:
    return [draft for pair in zip(_serial(), _single(), strict=True) for draft in pair]


def for_evidence() -> list[Draft]:
    """Answers that follow from a finding's course."""
    return [
        Draft(
            "progression",
            [FIRST, SECOND],
            "How has the left pleural effusion changed since the earlier radiograph?",
            "Worsened",
            ["Improved", "Stable", "Worsened"],
        ),
        Draft(
            "progression",
            [SECOND, THIRD],
            "How have the lung masses changed since the earlier radiograph?",
            "Stable",
            ["Improved", "Stable", "Worsened"],
        ),
    ]


def _on_dicom(box: list[int]) -> list[int]:
    return [round(n * xray.DICOM_SCALE) for n in box]


def _serial() -> list[Draft]:
    moderate, small = xray.DAY_9.effusion_box, xray.DAY_24.effusion_box
    return [
        Draft(
            "progression",
            [FIRST, SECOND, THIRD],
            "What is the course of the left pleural effusion over the three radiographs?",
            "It appears, then partly clears",
            [
                "It grows steadily",
                "It appears, then partly clears",
                "It appears, then clears fully",
                "It is stable",
            ],
            context="Known lung masses. Short of breath in the second week.",
            regions=[
                region("clear", [760, 680, 932, 860], "left base"),
                region("moderate", moderate, "moderate effusion", 1),
                region("small", small, "small effusion", 2),
            ],
            trace=[
                step("On day 0 the left lung is aerated down to the diaphragm.", 0, "clear"),
                step("On day 9 fluid hides the left base, and curves up the chest wall.", 1, "moderate"),
                step("By day 24 its level has fallen, but a meniscus remains.", 2, "small"),
            ],
        ),
        Draft(
            "progression",
            [SECOND, THIRD],
            "How has the left pleural effusion changed since the earlier radiograph?",
            "Larger",
            ["Larger", "Unchanged", "Smaller"],
            flaw="Wrong answer: the effusion is smaller on day 24 than on day 9.",
        ),
        Draft(
            "change grounding",
            [FIRST, SECOND],
            "Mark the new finding on the later radiograph, and name it.",
            "A left pleural effusion.",
            regions=[region("effusion", moderate, "pleural effusion", 1, "answer")],
        ),
        Draft(
            "change description",
            [FIRST, THIRD],
            "Has the marked mass changed in size?",
            "No, it is about the same size.",
            regions=[
                region("before", xray.LEFT_MIDDLE_MASS, "marked region", 0, "prompt"),
                region("after", xray.DAY_24.place(xray.LEFT_MIDDLE_MASS), "marked region", 1, "prompt"),
            ],
        ),
        Draft(
            "progress report",
            [FIRST, SECOND, THIRD],
            "Summarise the changes across these radiographs.",
            "A moderate left pleural effusion develops by day 9 and is small by day 24. "
            "The masses in both lungs do not change, and the left subclavian catheter stays in place.",
        ),
    ]


def _single() -> list[Draft]:
    return [
        Draft(
            "abnormality",
            [DICOM],
            "What is the main abnormality?",
            "Multiple masses in both lungs",
            ["Pulmonary oedema", "Miliary nodules", "Multiple masses in both lungs", "Lobar collapse"],
            regions=[
                region("right", _on_dicom(xray.RIGHT_LOWER_MASS), "right lung mass"),
                region("left", _on_dicom(xray.LEFT_LOWER_MASS), "left lung mass"),
                region("hidden", _on_dicom(xray.RETROCARDIAC_MASS), "retrocardiac mass"),
            ],
            trace=[
                step(
                    "The right lung holds several rounded opacities, the densest in its lower zone.",
                    0,
                    "right",
                ),
                step("The left lung holds similar ones, with sharp margins.", 0, "left"),
                step("One more shows through the heart.", 0, "hidden"),
            ],
        ),
        Draft(
            "lesion grounding",
            [JPEG],
            "Mark the cavitating mass, and say where it lies.",
            "At the base of the right lung, against the chest wall.",
            regions=[region("mass", [690, 60, 806, 192], "cavitating mass", role="answer")],
            flaw="Wrong box: the answer is right, but the box lies over the left apex. "
            f"The mass is at {xray.CAVITATING_MASS}.",
        ),
        Draft(
            "device recognition",
            [DICOM],
            "Which device crosses the marked region?",
            "Central venous catheter",
            ["Chest drain", "Endotracheal tube", "Nasogastric tube", "Central venous catheter"],
            regions=[region("marked", _on_dicom(xray.CATHETER), "marked region", role="prompt")],
        ),
        Draft(
            "abnormality",
            [{"path": xray.DAY_9.path, "view": "PA", "simulated": True}],
            "On which side is the pleural effusion?",
            "Left",
            ["Right", "Left", "Both sides"],
            regions=[region("effusion", xray.DAY_9.effusion_box, "basal opacity")],
            trace=[
                step("A uniform opacity fills the left base.", 0, "effusion"),
                step(
                    "Its top is a straight, level air-fluid line with a pneumothorax above it.", 0, "effusion"
                ),
                step("The fluid is therefore in the left pleural space."),
            ],
            flaw="Wrong trace: the answer is right, but step 2 is not. "
            "The top of the fluid is a curved meniscus, and there is no pneumothorax.",
        ),
        Draft(
            "abnormality",
            [JPEG],
            "Is there a pneumothorax?",
            "No",
            ["Yes", "No"],
            context="Check after placement of a central line.",
        ),
    ]
