"""The phantom's liver is 1,536 cm³, with tumours of 10, 2 and 1 cm³."""

from collections import Counter

import numpy as np
import PIL.Image
import pytest
from ct_phantom import ABDOMEN, only, painted, write_scan, write_volume
from shared_data import DATA, needs_data

from medreview.audit.open_case import check_case
from medreview.domain.correction import corrected
from medreview.domain.sample import ImageRef, Region, Sample, Step
from medreview.evidence.ct import part
from medreview.evidence.following.follower import Follower, follow
from medreview.evidence.following.needed_masks import has_rule, masks_needed
from medreview.generate.choices import KeySpreader
from medreview.generate.ct import questions as ct
from medreview.generate.ct.sources import describe
from medreview.generate.generator import GenerateOptions, Unit
from medreview.generate.mri import questions as mri
from medreview.generate.traps import Traps
from medreview.imaging.structure import Structure
from medreview.review.answer_preview import AnswerPreview

BIG, MIDDLE, SMALL = (block for block, _ in ABDOMEN["liver_tumor"])
TRIMMED = (6, 16, 6, 16, 4, 7)  # 6 cm³ of the big one.
NICKED = (6, 16, 6, 16, 4, 8), (6, 15, 6, 16, 8, 9)  # 9.8 cm³ of it.
VOLUME, ASKS_VOLUME = "lesion volume measurement", "What is the total volume of the liver tumors?"


def structure(*blocks):
    return Structure.cropped("", 1, painted([(block, 1) for block in blocks]).T, np.zeros(3, int))


def edit(image, name, *blocks):
    return {(image.path, name): structure(*blocks)}


def generated(folder):
    options = GenerateOptions(phase="unenhanced")
    samples = [each for unit in ct.units(folder, options) for each in ct.generate(unit, options).samples]
    return {each.id: KeySpreader(0).spread(each) for each in samples}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_scan(tmp_path_factory.mktemp("abdomen"), ABDOMEN)


@pytest.fixture(scope="module")
def image(folder):
    return describe(folder / "ct.nii.gz", None)


@pytest.fixture(scope="module")
def samples(folder):
    return generated(folder)


def asked(image, task, question, answer, *others, **fields):
    if others:
        fields |= {"options": dict(zip("ABCDE", (answer, *others), strict=False)), "key": "A"}
    return Sample(id="q", images=[image], task=task, question=question, answer=answer, **fields)


def followed(sample, overrides=None):
    return follow({"q": sample}, overrides)["q"]


def test_every_generated_answer_holds_on_the_masks_that_were_foreseen(samples):
    results = follow(samples)
    assert len({each.task for each in samples.values()}) > 35
    for uid, result in results.items():
        assert (result.state, result.correction) == ("holds", {}), samples[uid].task
        unforeseen = set(result.masks) - set(masks_needed(samples[uid]))
        assert not unforeseen or samples[uid].task == "portal hypertension assessment"


@pytest.mark.parametrize(
    ("task", "question", "answer", "masks"),
    [
        ("colon lesion existence", "Is there a lesion in the colon?", "No", {"colon_lesion"}),
        ("organ volume measurement", "Volume of the liver?", "1536", {"liver"}),
        ("tumor burden percentage", "Percent of the liver that is tumor?", "0.85", {"liver", "liver_tumor"}),
        ("organ HU ratio", "Liver-to-spleen ratio?", "0.90", {"liver", "liver_tumor", "spleen"}),
        (None, "What is the volume of the spleen in mL?", "420", {"spleen"}),
    ],
)
def test_what_an_answer_rests_on(image, task, question, answer, masks):
    result = followed(asked(image, task, question, answer))
    assert (result.state, {name for _, name in result.masks}) == ("holds", masks)


def test_an_organ_rests_on_a_lesion_that_reaches_beyond_it(image):
    sample = asked(image, "organ volume measurement", "Volume of the liver?", "1536.0")
    result = followed(sample, edit(image, "liver_tumor", (50, 60, 2, 12, 10, 20)))
    assert (result.new, result.masks) == ("1556.0 cm³", ((0, "liver"), (0, "liver_tumor")))
    assert not followed(sample, edit(image, "liver_tumor", TRIMMED)).is_moved


EDITS = {
    "trimmed": {"liver_tumor": [TRIMMED, MIDDLE, SMALL]},
    "nicked": {"liver_tumor": [*NICKED, MIDDLE, SMALL]},
    "the largest removed": {"liver_tumor": [MIDDLE, SMALL]},
    "all removed": {"liver_tumor": [], "kidney_cyst": [], "pancreatic_pdac": []},
    "reclassified": {"kidney_tumor": [], "kidney_cyst": [(94, 99, 52, 58, 8, 13), (14, 19, 52, 57, 8, 10)]},
    "found": {"colon_lesion": [(60, 64, 4, 8, 4, 8)], "pancreatic_pdac": [(58, 62, 24, 28, 22, 25)]},
    "organs": {"spleen": [(90, 115, 2, 32, 16, 30)], "kidney_right": [(10, 30, 48, 68, 4, 18)]},
}


@pytest.mark.parametrize("has_traps", [False, True])
@pytest.mark.parametrize("name", EDITS)
def test_what_is_remade_passes_the_audit_on_the_edited_masks(samples, image, tmp_path, name, has_traps):
    if has_traps:
        samples = {uid: Traps(0.5, 0).applied_to(each) for uid, each in samples.items()}
    overrides, files = {}, {}
    for mask, blocks in EDITS[name].items():
        overrides |= edit(image, mask, *blocks)
        files[image.masks[mask]] = str(tmp_path / f"{mask}.nii.gz")
        write_volume(tmp_path / f"{mask}.nii.gz", painted([(block, 1) for block in blocks]))
    results = follow(samples, overrides)
    remade = {
        uid: corrected(samples[uid], result.correction).with_paths(lambda path: files.get(path, path))
        for uid, result in results.items()
        if result.state != "needs a read"
    }
    assert any(result.state == "changes" for result in results.values())
    assert [flag.message for flag in check_case(remade) if flag.is_doubt] == []
    assert all(len(each.options) == len(samples[uid].options) for uid, each in remade.items())
    assert all(each.answer == each.options[each.key] for each in remade.values())


def test_trace_and_boxes_give_the_new_figures(samples, image):
    [uid] = [uid for uid, each in samples.items() if each.task == VOLUME and each.anatomy == "liver"]
    result = follow(samples, edit(image, "liver_tumor", TRIMMED, MIDDLE))[uid]
    remade = corrected(samples[uid], result.correction)
    assert (result.title, result.old, result.new) == (
        "Total tumour volume in the liver",
        "13.0 cm³",
        "8.0 cm³",
    )
    assert "13.0" not in str(remade.trace) and "8.0 cm³" in remade.trace[-1].text
    assert {each.box for each in remade.regions} == {(6, 6, 4, 16, 16, 7), (6, 6, 4, 23, 16, 18)}
    assert remade.question == samples[uid].question


def test_a_move_within_the_tolerance_rewords_the_answer_alone(image):
    sample = asked(image, VOLUME, ASKS_VOLUME, "13.0", "7.1", "18.9", "27.3")
    slight = followed(sample, edit(image, "liver_tumor", *NICKED, MIDDLE, SMALL))
    assert slight.is_slight and slight.correction["options"] == sample.options | {"A": "12.8"}
    great = followed(sample, edit(image, "liver_tumor", TRIMMED))
    assert not great.is_slight
    assert slight.gives_same_answer(followed(sample)) and not slight.gives_same_answer(great)


@pytest.mark.parametrize(
    ("old", "new"),
    [("13 mL", "6.0 mL"), ("13,000 mm3", "6,000 mm3"), ("About 13.00 cc.", "About 6.00 cc.")],
)
def test_the_sources_unit_and_style_are_kept(image, old, new):
    sample = asked(image, VOLUME, ASKS_VOLUME, old)
    assert followed(sample, edit(image, "liver_tumor", TRIMMED)).correction == {"answer": new}


@pytest.mark.parametrize("count", [3, 4, 5])
def test_keys_stay_spread_and_no_rank_gives_the_answer_away(image, count):
    one = asked(image, VOLUME, ASKS_VOLUME, "13.0", *["20.0", "30.0", "40.0", "50.0"][: count - 1])
    spreader, many = KeySpreader(0), {}
    for number in range(100 * count):
        many[str(number)] = spreader.spread(one.replace(id=str(number)))
        spreader.count(many[str(number)])
    overrides = edit(image, "liver_tumor", TRIMMED)
    results = follow(many, overrides)
    remade = [corrected(many[uid], result.correction) for uid, result in results.items()]
    assert Counter(each.key for each in remade) == dict.fromkeys("ABCDE"[:count], 100)
    ranks = Counter(sorted(each.options.values(), key=float).index("6.0") for each in remade)
    assert all(70 < ranks[rank] < 130 for rank in range(count))
    assert follow(dict(reversed(many.items())), overrides) == results


def test_a_wrong_key_moves_to_the_right_option(image):
    sample = asked(image, VOLUME, ASKS_VOLUME, "20.0", "13.0", "8.0")
    assert followed(sample).correction == {"key": "B", "answer": "13.0"}


def test_imported_prose_goes_only_when_an_edit_outdates_it(image):
    trace = [Step(text="Three lesions are seen, the largest 3 cm.")]
    sample = asked(image, "liver lesion existence", "Any liver lesion?", "Yes", "No", trace=trace)
    assert followed(sample, edit(image, "spleen")).correction == {}
    result = followed(sample, edit(image, "liver_tumor", MIDDLE))
    assert result.state == "holds" and "Three" not in str(result.correction["trace"])
    assert followed(sample, edit(image, "liver_tumor")).new == "No"


@pytest.mark.parametrize("name", EDITS)
def test_a_generated_sample_keeps_a_trace_through_any_edit(samples, image, name):
    overrides = {(image.path, mask): structure(*blocks) for mask, blocks in EDITS[name].items()}
    results = follow(samples, overrides)
    remade = [corrected(samples[uid], result.correction) for uid, result in results.items()]
    assert [each.task for each in remade if not each.trace] == []


def test_an_answer_stays_with_the_sources_convention(image):
    """Axial: √(18² + 22.5²) = 28.8 mm, and after the edit √(18² + 10²) = 20.6 mm."""
    question, trace = "Size of the biggest liver lesion in mm?", [Step(text="It is 28.8 mm.")]
    sample = asked(image, "largest lesion diameter", question, "28.8", trace=trace)
    result = followed(sample, edit(image, "liver_tumor", (6, 16, 6, 11, 4, 9)))
    assert result.correction == {"answer": "20.6", "trace": None}


@pytest.mark.parametrize(
    ("task", "question", "answer", "blocks", "why"),
    [
        ("largest lesion diameter", "Largest liver tumor, in mm?", "33", [], "hold no liver tumour"),
        (VOLUME, ASKS_VOLUME, "13.0", [], "hold no liver tumour"),
        (VOLUME, ASKS_VOLUME, "13.0", [(6, 16, 6, 16, 0, 9)], "edge cuts"),
        (VOLUME, ASKS_VOLUME, "10 to 15", None, "could not be compared"),
        ("fatty liver", "Is the liver fatty?", "Mild fatty liver", None, "phase is unknown"),
        ("liver lesion existence", "Any liver lesion?", "Yes, one of 9 cm.", None, "says more"),
        ("largest lesion slice", "Slice of the largest liver tumor?", "5", None, "only loosely"),
        (
            "largest lesion diameter",
            "Largest liver tumor, in mm?",
            "33",
            [BIG, (30, 40, 6, 16, 4, 9)],
            "clearly",
        ),
        (None, "Is the liver cirrhotic?", "No", None, "No rule"),
    ],
)
def test_what_masks_cannot_settle_needs_a_read(image, task, question, answer, blocks, why):
    overrides = {} if blocks is None else edit(image, "liver_tumor", *blocks)
    sample = asked(image, task, question, answer)
    result = followed(sample, overrides)
    assert (result.state, result.correction, result.is_moved) == ("needs a read", {}, blocks is not None)
    assert why in result.why and has_rule(sample) == (task is not None)


def test_a_supplied_diagnosis_or_a_box_in_the_question_needs_a_read(tmp_path, image):
    masks = only("pancreas", pancreatic_tumor=ABDOMEN["pancreatic_pdac"])
    plain = describe(write_scan(tmp_path, masks) / "ct.nii.gz", None)
    labelled = plain.replace(labels={"pancreatic_tumor_type": "pdac"})
    assert "no mask shows" in followed(asked(labelled, "PDAC existence", "Is there a PDAC?", "Yes")).why
    box = Region(box=(6, 6, 4, 16, 16, 9), role="prompt")
    assert "box" in followed(asked(image, VOLUME, ASKS_VOLUME, "10.0", regions=[box])).why


@pytest.mark.parametrize("name", ["ct.nii.gz", "segmentations/liver_tumor.nii.gz"])
@pytest.mark.parametrize("is_missing", [False, True])
def test_a_bad_file_needs_a_read(tmp_path, name, is_missing):
    image = describe(write_scan(tmp_path, only("liver", "liver_tumor")) / "ct.nii.gz", None)
    (tmp_path / name).write_text("damaged")
    if is_missing:
        (tmp_path / name).unlink()
    assert "Nothing could be measured" in followed(asked(image, VOLUME, ASKS_VOLUME, "13.0")).why


def test_edit_after_edit_gives_what_a_fresh_start_does_and_measures_less(samples, image, monkeypatch):
    follower, overrides = Follower(), {}
    for name in EDITS:
        for mask, blocks in EDITS[name].items():
            overrides |= edit(image, mask, *blocks)
        assert follower.follow(samples, overrides) == follow(samples, overrides)
    assert follower.follow(samples, {}) == follow(samples)

    measured, measure = [], part.measure_structure
    monkeypatch.setattr(
        part, "measure_structure", lambda each, on: measured.append(each) or measure(each, on)
    )
    follower.follow(samples, edit(image, "spleen", (90, 115, 2, 32, 16, 30)))
    assert [np.count_nonzero(each.voxels) for each in measured] == [25 * 30 * 14]


def test_the_preview_keeps_the_scan_open_in_its_worker(tmp_path):
    image = describe(write_scan(tmp_path, only("liver", "liver_tumor")) / "ct.nii.gz", None)
    case = {
        "largest": asked(image, "largest lesion diameter", "Largest liver tumor, in mm?", "33"),
        "count": asked(image, "lesion counting", "How many liver tumors are there?", "3"),
        "liver": asked(image, "organ volume measurement", "Volume of the liver?", "1536"),
    }
    preview = AnswerPreview()
    try:
        assert preview.changes(case, {}) == {}
        (tmp_path / "ct.nii.gz").unlink()
        changes = preview.changes(case, edit(image, "liver_tumor"))
    finally:
        preview.close()
    assert [(uid, each.new) for uid, each in changes.items()] == [("count", "0"), ("largest", "")]


@needs_data
def test_masks_settle_the_questions_generated_on_a_real_ct():
    results = follow(generated(DATA / "deeptumorvqa" / "ct" / "TotalSeg-example"))
    assert {each.state for each in results.values()} == {"holds"}


def square(left, top, side):
    return Structure.cropped("", 1, np.ones((1, side, side), bool), np.array([left, top, 0]))


@pytest.fixture
def brain(tmp_path):
    """A picture of 120 × 120, with a lesion of 30 × 30 in its upper left: 6.25% of it."""
    mask = np.zeros((120, 120), np.uint8)
    mask[5:35, 5:35] = 255
    PIL.Image.fromarray(mask // 2).save(tmp_path / "t2.png")
    PIL.Image.fromarray(mask).save(tmp_path / "mask.png")
    read = {"sequence": "T2-weighted", "pathology": "Glioma"}
    images = [{"name": "brain", "path": str(tmp_path / "t2.png"), "given": {}, "read": read}]
    facts = {"images": images, "mask": str(tmp_path / "mask.png"), "legend": None}
    made = mri.generate(Unit("brain", (), facts=facts), GenerateOptions())
    return {each.task: each for each in made.samples}


def test_a_brain_mask_settles_what_is_measured_and_no_diagnosis(brain):
    waiting = {task for task, result in follow(brain).items() if result.state != "holds"}
    assert waiting == {"modality", "diagnosis", "open reasoning"}


@pytest.mark.parametrize("trap_share", [0, 1])
def test_a_brain_lesions_answers_follow_its_edit(brain, tmp_path, trap_share):
    if trap_share:
        brain = {task: Traps(1, 0).applied_to(each) for task, each in brain.items()}
    results = follow(brain, {(str(tmp_path / "t2.png"), "lesion"): square(90, 90, 10)})  # 0.69%
    remade = {task: corrected(brain[task], result.correction) for task, result in results.items()}
    assert remade["size"].answer == "Small: under 1%"
    assert remade["open location"].answer == "Its centroid lies in the lower right of the image."
    assert remade["open description"].answer.startswith("The lesion is small, ")
    keywords = remade["open description"].eval_keywords
    assert "solitary" in keywords and "large" not in keywords
    for task in ("size", "location", "open description", "diagnosis"):
        trace = " ".join(step.text for step in remade[task].trace)
        assert "T2-weighted" in trace and "lower right" in trace
        assert "6.25%" not in trace and "upper left" not in trace.lower()
        assert trace.count("No option says") == (remade[task].answer == "None of the above")
        assert [each.box for each in remade[task].regions] == [(90, 90, 100, 100)]

    mask = np.zeros((120, 120), np.uint8)
    mask[90:100, 90:100] = 255
    PIL.Image.fromarray(mask).save(tmp_path / "mask.png")
    settled = {task: each for task, each in remade.items() if results[task].state != "needs a read"}
    assert len(settled) == 6 and not [flag for flag in check_case(settled) if flag.is_doubt]


def test_a_close_call_or_an_emptied_brain_mask_needs_a_read(brain, tmp_path):
    key = str(tmp_path / "t2.png"), "lesion"
    assert "close to the threshold" in follow(brain, {key: square(5, 5, 26)})["size"].why  # 4.69%
    assert "holds no lesion" in follow(brain, {key: None})["size"].why


def test_an_imported_description_needs_a_read(brain, tmp_path):
    image = ImageRef(path=str(tmp_path / "t2.png"), masks={"tumor": str(tmp_path / "mask.png")})
    sample = asked(
        image, "open description", "Describe it.", "A large mass with a dural tail.", modality="MRI"
    )
    assert "says more" in followed(sample).why


def test_a_volumes_answers_follow_to_the_slice_where_the_lesion_is_then_largest(tmp_path):
    """A slice has 120 × 70 voxels. The lesion fills 600 of slice 10, and 50 of slice 30."""
    large, small = (80, 110, 25, 45, 10, 11), (10, 20, 30, 35, 30, 31)
    write_volume(tmp_path / "t2.nii.gz", painted([((5, 115, 5, 65, 2, 48), 200)]))
    write_volume(tmp_path / "seg.nii.gz", painted([(large, 1), (small, 1)]))
    path, read = str(tmp_path / "t2.nii.gz"), {"sequence": "T2-weighted", "pathology": None}
    images = [{"name": "brain", "path": path, "given": {}, "read": read}]
    facts = {"images": images, "mask": str(tmp_path / "seg.nii.gz"), "legend": None}
    made = mri.generate(Unit("brain", (), facts=facts), GenerateOptions())
    [size] = [each for each in made.samples if each.task == "size"]
    result = followed(size, {(path, "lesion"): structure(small)})
    assert (result.title, result.old[:5], result.new[:5]) == (
        "How much of the image does the lesion cover?",
        "Large",
        "Small",
    )
    remade = corrected(size, result.correction)
    assert [each.box for each in remade.regions] == [(10, 30, 30, 20, 35, 31)]
    assert "patient’s left" in str(size.trace) and "patient’s left" not in str(remade.trace)
    assert "which slice" in followed(size.replace(question="How large is the lesion?")).why
