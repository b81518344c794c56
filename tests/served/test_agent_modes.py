"""DeepTumorVQA's agent on predicted masks, and with only crops and rules."""

import shutil

import pytest
from ct_phantom import only, painted, write_scan, write_volume
from loopback_server import tool_call
from served_helpers import replies_in, runs_in
from small_projects import write_project

SMALLER_SPLEEN = [((90, 115, 2, 32, 16, 30), 1)]  # 10,500 voxels: 210 cm³, half of the true one.
TRUE = only("spleen", "liver", "liver_tumor", "colon", "colon_lesion")


def project_on(folder, *scans):
    records = []
    for scan in scans:
        write_scan(folder / scan, TRUE)
        masks = {name: f"{scan}/segmentations/{name}.nii.gz" for name in TRUE}
        images = [{"path": f"{scan}/ct.nii.gz", "masks": masks}]
        asked = {"question": "What is the spleen's volume in cm³?", "answer": "420"}
        records.append({"id": scan, "images": images, "requires_tools": ["measure"]} | asked)
    return write_project(folder, records)


def predict(file):
    file.parent.mkdir(parents=True, exist_ok=True)
    write_volume(file, painted(SMALLER_SPLEEN))


def measuring(*targets):
    return [tool_call("measure", target=each, measurement_type="volume_cm3") for each in targets]


@pytest.mark.parametrize("file", ["a/spleen.nii.gz", "a/segmentations/spleen.nii.gz", "a.nii.gz"])
def test_predicted_masks_answer_and_true_ones_never_stand_in(tmp_path, server, served, file):
    project, folder = project_on(tmp_path, "a", "b"), tmp_path / "predicted"
    predict(folder / file)
    (folder / "labels.csv").write_text("id,name\n1,spleen\n")
    server.replies_in_turn(*measuring("spleen", "liver"), "210")
    report = served("ask", project, "--predicted-masks", folder, "--slices", 1)
    spleen, liver, _ = replies_in(project)["a"].trajectory
    assert spleen["result"]["value"] == 210
    assert "no liver mask" in liver["result"]["error"]
    assert report["failures"] == {"there are no predicted masks for its scan": 1}
    assert runs_in(project)[0].settings["mode"] == "predicted"
    assert not any(str(folder) in str(request.body) for request in server.requests)


def test_each_mode_is_a_run_of_its_own(tmp_path, server, served):
    project = project_on(tmp_path, "a")
    predict(tmp_path / "predicted/a/spleen.nii.gz")
    modes = (["--agent"], ["--mode", "oracle"], ["--mode", "vision"], ["--agent"])
    names = [served("ask", project, *flags, "--slices", 1)["run"] for flags in modes]
    assert names == ["m", "m", "m (agent, vision)", "m"]


def test_masks_that_fit_no_scan_or_two_are_refused_before_anything_is_sent(tmp_path, server, served):
    project, folder = project_on(tmp_path, "one/a", "two/a"), tmp_path / "predicted"
    predict(folder / "a/spleen.nii.gz")

    def refusal(*flags):
        result = served("ask", project, *flags)
        assert result["status"] == 1
        return result["printed"]

    assert "are both named a" in refusal("--predicted-masks", folder)
    shutil.rmtree(folder / "a")
    assert "such as a." in refusal("--predicted-masks", folder, "--limit", 1)
    assert "is not a folder" in refusal("--predicted-masks", folder / "none")
    assert "Name the folder" in refusal("--mode", "predicted")
    assert "Only an agent in the predicted mode" in refusal("--mode", "oracle", "--predicted-masks", folder)
    assert "needs pictures" in refusal("--mode", "vision", "--text-only")
    assert server.requests == []


def test_a_vision_agent_cannot_measure_or_learn_of_a_lesion_from_its_mask(tmp_path, server, served, command):
    project = project_on(tmp_path, "a")
    crops = [tool_call("crop_organ", organ=each) for each in ("liver", "liver_tumor", "colon_lesion")]
    server.replies_in_turn(*measuring("spleen"), *crops, "400")
    served("ask", project, "--mode", "vision", "--slices", 1)
    offered = [tool["function"]["name"] for tool in server.requests[0].body["tools"]]
    assert offered == ["crop_organ", "lookup_medical_knowledge"]
    measured, *_, of_no_lesion, _ = replies_in(project)["a"].trajectory
    assert "value" not in measured["result"] and "error" not in of_no_lesion["result"]
    _, liver, tumour, colon = server.requests[-1].files
    assert liver == tumour != colon
    assert command("score", project, "--model", "m")["samples"][0]["tool_faults"] is None
