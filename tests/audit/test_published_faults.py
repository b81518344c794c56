import json
import subprocess
import sys

from shared_data import DATA, needs_data

from medreview.importing.job import import_files

pytestmark = needs_data


def audit_of(folder, source):
    import_files(folder / "real.medreview", [DATA / source])
    command = [sys.executable, "-m", "medreview", "audit", folder / "real.medreview", "--json"]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def samples_with(record, check):
    return {
        each["sample"] for each in record["flags"] if (each["check"], each["severity"]) == (check, "error")
    }


def test_mm_neuroonco(tmp_path):
    record = audit_of(tmp_path, "mm-neuroonco/mm-neuroonco_benchmark_closed_v1.0.json")
    repeated, traps = samples_with(record, "repeated option"), samples_with(record, "none of the above")
    assert len(repeated) == 18 and "46-1" in repeated
    assert len(traps) >= 35 and {"223-2", "584-1"} <= traps
    assert not samples_with(record, "missing image")


def test_vqa_rad_shares_its_test_images(tmp_path):
    record = audit_of(tmp_path, "qa/vqa-rad/VQA_RAD Dataset Public.json")
    (shared,) = (each["figures"] for each in record["findings"] if each["check"] == "shared images")
    assert (shared["shared"], shared["total"]) == (202, 203)
    assert all(flag["severity"] == "warning" for flag in record["flags"])


def test_planted_sides(tmp_path):
    assert samples_with(audit_of(tmp_path, "review/samples.jsonl"), "wrong side") == {"cxr-6", "mri-1"}
