"""The pictures and words of a question, and an agent's tools."""

import io
import json

import numpy as np
import phantom
import PIL.Image
import pytest
from loopback_server import completion, tool_call
from picture_helpers import black_out, pictured, textured
from served_helpers import questions, replies_in, runs_in
from small_projects import phantom_record, write_picture, write_project

from medreview.domain.decision import Decision
from medreview.domain.sample import Sample
from medreview.domain.verdict import Verdict
from medreview.release.freezing import release
from medreview.served.pictures import pictures_of
from medreview.store.project import Project


def is_grey(picture):
    return (picture == picture[..., :1]).all()


def telltale(folder):
    record = phantom_record(folder, id="SECRET-id", patient="SECRET", task="SECRET", answer="SECRET answer")
    record["images"][0] |= {"report": "SECRET report", "caption": "SECRET caption", "view": "SECRET"}
    box = {"box": list(phantom.CUBE_BOX), "label": "SECRET lung"}
    return record | {"regions": [box], "trace": [{"text": "SECRET"}], "context": "A cough."}


def test_nothing_gives_the_answer_away_unless_it_is_a_hint(tmp_path, server, served):
    bare = phantom_record(tmp_path, context="A cough.", answer="another")
    bare["images"][0].pop("masks")
    project = write_project(tmp_path, [telltale(tmp_path), bare])
    served("ask", project)
    first, second = server.requests
    assert first.body == second.body and "A cough." in first.text
    assert "axial" not in first.text  # A question may ask for the plane.
    assert len(first.pictures) == 8 and all(map(is_grey, first.pictures))
    hints = ["boxes", "captions", "masks", "reports"]
    served("ask", project, "--limit", 1, *(f"--hint={hint}" for hint in hints))
    hinted = server.requests[-1]
    assert all(each in hinted.text for each in ("SECRET report", "SECRET caption", "SECRET lung", "cube is"))
    assert "SECRET answer" not in hinted.text and not all(map(is_grey, hinted.pictures))
    assert [run.settings["hints"] for run in runs_in(project)] == [[], hints]


def test_an_area_that_was_blacked_out_is_black(tmp_path, server, served):
    project = write_project(tmp_path, [pictured(tmp_path, "named.png", textured(0))])
    black_out(project, "named")
    served("ask", project)
    expected = np.array(textured(0))
    expected[:32, :64] = 0
    assert np.array_equal(server.requests[0].pictures[0][..., 0], expected)


def test_text_only_sends_no_picture_and_needs_none(tmp_path, server, served):
    project = write_project(tmp_path, [questions(1)[0] | {"images": [{"path": "gone.png"}]}])
    assert served("ask", project, "--text-only")["done"] == 1
    assert not server.requests[0].files and "A. left\nB. right" in server.requests[0].text
    assert runs_in(project)[0].settings["text_only"]
    assert served("ask", project)["failed"] == 1  # Never asked without its image.
    assert len(server.requests) == 1


def test_a_volume_is_windowed_and_hung_alike_however_it_is_stored(tmp_path):
    shown = []
    for n, (order, flips) in enumerate(phantom.AXIS_ORDERS[::7]):
        phantom.write_nifti(path := tmp_path / f"{n}.nii", order=order, flips=flips)
        (pictures,) = pictures_of(Sample(id="", question="?", images=[{"path": str(path)}]), 10, 512, [()])
        shown.append(
            np.array([PIL.Image.open(io.BytesIO(png)).convert("RGB") for _, png in pictures]).astype(int)
        )
    assert all(np.abs(each - shown[0]).max() <= 1 for each in shown)
    # Of 30 slices, 1, 4 … 28 are shown, from the feet up. The cube is on 22 to 24.
    places, rows, columns = np.nonzero(shown[0][..., 0] == 255)
    height, width = shown[0].shape[1:3]
    assert set(places) == {7} and rows.max() < height / 2 and columns.min() > width / 2
    assert shown[0][3, height // 2, width // 2, 0] == pytest.approx(128, abs=1)  # 40 HU, at level 40.


def test_visits_go_in_order_with_a_prompt_box_and_no_header_or_date(tmp_path, server, served):
    exif = PIL.Image.Exif()
    exif[0x010E] = phantom.PATIENT_NAME
    PIL.Image.new("L", (200, 160), 200).save(tmp_path / "glioma.jpg", exif=exif)
    images = [write_picture(tmp_path / "a.png", 50) | {"time": "2019-03-01"}]
    images += [{"path": "glioma.jpg", "time": "2019-03-08"}]
    regions = [{"image": 1, "box": [20, 40, 100, 120], "role": "prompt", "label": "glioma"}]
    regions += [{"image": 0, "box": [20, 40, 100, 120], "role": "answer"}]
    record = {"question": "What changed here?", "images": images, "regions": regions}
    served("ask", write_project(tmp_path, [record]), "--hint", "boxes")
    (request,) = server.requests
    first, second = request.pictures
    assert is_grey(first) and (first[80, 150, 0], second[80, 150, 0]) == pytest.approx((50, 200), abs=1)
    assert second[80, 20].tolist() == [255, 220, 0] and "[100, 250, 500, 750]" in request.text
    assert "+7 days" in request.text and "2019" not in request.text and "glioma" not in request.text
    assert all(file.startswith(b"\x89PNG") and b"Quill" not in file for file in request.files)


def test_a_release_is_asked_as_corrected(tmp_path, server, served):
    path, correction = write_project(tmp_path, questions(3)), {"question": "Which side?"}
    with Project.open(path) as project:
        uid, reader = (
            project.samples.get(project.samples.numbers()[1]).uid,
            project.decisions.reader_named("A"),
        )
        project.decisions.append(Decision(uid, reader.id, Verdict.CONTRADICTORY, correction=correction))
        release(project, tmp_path / "out", "v1")
    assert served("ask", path, "--release", "v1")["done"] == 1
    assert "Which side?" in server.requests[0].text
    assert replies_in(path)["q1"].details["asked"] == correction


@pytest.fixture
def scan(tmp_path):
    record = phantom_record(tmp_path)
    record["images"][0]["masks"] = {"spleen": "cube.nii.gz"}
    phantom.write_nifti(tmp_path / "liver.nii.gz", mask=True)  # Beside the scan, but not one of its masks.
    return write_project(tmp_path, [record])


def test_an_agent_measures_its_own_scan_and_nothing_else(scan, server, served):
    outside = ["liver", "liver.nii.gz", str(scan.parent / "liver.nii.gz"), "../liver"]
    server.replies_in_turn(
        tool_call("measure", target="spleen", measurement_type="volume_cm3"),
        tool_call("crop_organ", organ="spleen"),
        completion(None, tool_calls=[{"function": {"name": "measure", "arguments": '{"target": '}}]),
        *(tool_call("segment_organ", target=target) for target in outside),
        tool_call("read_file", path="samples.jsonl"),
        "On the left.",
    )
    served("ask", scan, "--agent", "--slices", 1)
    measured, cropped, *refused, last = replies_in(scan)["ct"].trajectory
    assert measured["result"]["value"] == pytest.approx(phantom.CUBE_VOLUME_CM3, abs=0.005)
    assert json.loads(server.requests[1].body["messages"][-1]["content"]) == measured["result"]
    assert len(server.requests[2].files) == 2 and "image_base64" not in cropped["result"]
    assert ["error" in step["result"] for step in refused] == [True] * 5
    assert "spleen" not in str(refused)  # The names of its masks are a hint.
    assert last == {"step": 8, "final_answer": "On the left."}
    assert len(server.requests[0].body["tools"]) == 4


def test_an_agent_that_never_answers_fails_at_the_step_limit(scan, server, served):
    server.replies_in_turn(tool_call("lookup_medical_knowledge", query="splenomegaly"))
    assert served("ask", scan, "--agent", "--steps", 2, "--text-only")["failed"] == 1
    reply = replies_in(scan)["ct"]
    assert ["tool" in step for step in reply.trajectory] == [True, True, False] and not reply.text
    assert [each.body.get("tool_choice") for each in server.requests[:3]] == [None, None, "none"]
    server.replies_in_turn("Left.")
    assert served("ask", scan, "--agent", "--steps", 2, "--text-only")["done"] == 1
