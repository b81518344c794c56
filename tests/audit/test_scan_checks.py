import phantom
import pytest
from audit_helpers import audited, flagged, write_body
from small_projects import write_project

from medreview.audit import job as auditing
from medreview.audit import scan_runner as auditing_scans
from medreview.domain.progress import Cancelled
from medreview.runtime.worker_process import WorkerProcess
from medreview.store.project import Project


def boxed(sample_id, image, box, answer, question="Where is the opacity?", label="", **more):
    region = {"id": "r", "box": box, "label": label}
    asked = {"question": f"{question} ({sample_id})", "answer": answer}
    return {"id": sample_id, "images": [image], "regions": [region]} | asked | more


def test_sides_and_boxes_on_a_picture_whose_body_is_off_centre(tmp_path):
    # The midline is at column 60, so columns 70 to 95 are the patient's left, though the picture's left too.
    image, box = write_body(tmp_path / "chest.png", (10, 110)), [70, 40, 95, 80]
    records = [
        boxed("1", image, box, "Left lung"),
        boxed("2", image, box, "On the left of the picture"),
        boxed("3", image, box, "no", "Is it in the right lung?"),
        boxed("4", image, [40, 40, 85, 80], "Right lung"),
        boxed("5", image, box, "Right ventricle"),
        boxed("6", image, box, "Right kidney", label="spleen"),
        boxed("answer", image, box, "Right lung"),
        boxed("question", image, box, "yes", "Is it in the right lung?"),
        boxed("label", image, box, "Apex", label="RUL nodule"),
        boxed("trace", image, box, "Apex", trace=[{"text": "It is on the right.", "region": "r"}]),
        boxed("beyond", image, [150, 40, 230, 80], "Apex"),
        boxed("edge", image, [0, 0, 200, 160], "Apex"),
        boxed("damaged", {"path": "bad.png"}, box, "Apex"),
    ]
    (tmp_path / "bad.png").write_bytes(b"no picture")
    assert flagged(audited(tmp_path, records)) == [
        ("answer", "wrong side", "error"),
        ("beyond", "box outside its image", "error"),
        ("damaged", "not checked", "warning"),
        ("label", "wrong side", "error"),
        ("question", "wrong side", "error"),
        ("trace", "wrong side", "error"),
    ]


def test_the_side_of_a_mask_does_not_depend_on_how_the_scan_is_stored(tmp_path):
    phantom.write_nifti(tmp_path / "cube.nii.gz", mask=True)
    records = []
    for n, flips in enumerate([(False, False, False), (True, True, True)]):
        phantom.write_nifti(tmp_path / f"{n}.nii.gz", order=(2, 0, 1), flips=flips)
        images = [{"path": f"{n}.nii.gz", "masks": {"nodule": "cube.nii.gz"}}]
        records += [
            {"id": f"{side} {n}", "images": images, "question": f"Nodule on the {side}?", "answer": "yes"}
            for side in ("left", "right")
        ]
    found = [each[0] for each in flagged(audited(tmp_path, records)) if each[1] == "wrong side"]
    assert found == ["right 0", "right 1"]


def test_a_stopped_audit_stores_no_flag_and_reads_no_scan_twice(tmp_path, monkeypatch):
    images = [write_body(tmp_path / f"{n}.png") for n in range(3)]
    records = [
        boxed(str(n), image, [20, 40, 60, 80], "left", split=("train", "test")[n % 2])
        for n, image in enumerate(images)
    ]
    calls, call = [], WorkerProcess.call
    monkeypatch.setattr(WorkerProcess, "call", lambda *arguments: calls.append(1) or call(*arguments))
    monkeypatch.setattr(auditing_scans, "_WORTH_KEEPING_SECONDS", 0)

    def stop_after_the_scans(doing, done, total):
        if doing.startswith("Comparing"):
            raise Cancelled

    with Project.open(write_project(tmp_path, records)) as project:
        with pytest.raises(Cancelled):
            auditing.audit(project, progress=stop_after_the_scans)
        assert (len(calls), project.flags.doubted()) == (3, {})
        write_body(tmp_path / "2.png", (0, 50))  # Now the box lies mostly on the left.
        auditing.audit(project)
        # One call reads the changed scan again, and one looks at all the pictures.
        assert (len(calls), sorted(project.flags.doubted()["wrong side"])) == (5, [1, 2])
