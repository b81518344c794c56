import shutil
from pathlib import Path

import pytest
from question_files import write

from medreview.importing.finding_images import find_images
from medreview.importing.job import import_files
from medreview.store.project import Project


def add(bench, *paths):
    bench.add("q.jsonl", [{"question": "Q?", "images": [path]} for path in paths])


def contents(project):
    """Each test image holds its own name."""
    stored = project.samples.each(project.samples.numbers_as_imported())
    files = [Path(each.dataset.locate(each.sample.images[0].path)) for each in stored]
    return [file.read_text() if file.is_file() else None for file in files]


def put(folder, *names):
    for name in names:
        write(folder / name, name)


def test_a_project_that_moves_with_its_images_needs_no_search(bench, tmp_path):
    put(bench.folder, "scans/a.png")
    add(bench, "scans/a.png")
    bench.project.close()
    shutil.move(bench.folder, tmp_path / "elsewhere")
    with Project.open(tmp_path / "elsewhere/study.medreview") as project:
        assert contents(project) == ["scans/a.png"]


def test_paths_from_other_systems_are_found_and_remembered(bench, tmp_path):
    add(bench, r"D:\Data\P1\Scan.PNG", "/mnt/old/p2/scan.png", "../p3/scan.png")
    put(tmp_path / "new", "x/p1/scan.png", "x/p2/scan.png", "y/p3/scan.png")
    report = find_images(bench.project, tmp_path / "new")
    assert (report.found, report.still_missing) == (3, 0)
    with Project.open(bench.project.path) as project:
        assert contents(project) == ["x/p1/scan.png", "x/p2/scan.png", "y/p3/scan.png"]


def test_another_patients_file_of_the_same_name_is_never_taken(bench, tmp_path):
    add(bench, "p1/ct.nii.gz", "p2/ct.nii.gz", "p3/only.png", "twin.png")
    put(tmp_path / "new", "p1/ct.nii.gz", "p9/only.png", "a/twin.png", "b/twin.png")
    assert find_images(bench.project, tmp_path / "new").still_missing == 3
    assert contents(bench.project) == ["p1/ct.nii.gz", None, None, None]


def test_images_that_are_there_stay_while_the_rest_are_found(bench, tmp_path):
    put(bench.folder, "images/a.png")
    add(bench, "images/a.png", "images/b.png")
    put(tmp_path / "flat", "a.png", "b.png")
    assert find_images(bench.project, tmp_path / "flat").found == 1
    assert contents(bench.project) == ["images/a.png", "b.png"]


def test_deeptumorvqa_gains_its_masks_with_its_scans(bench, tmp_path):
    bench.add("q.jsonl", [{"image_id": name, "question": "Q?", "question_subtype": "x"} for name in "AB"])
    uids = [each.uid for each in bench.stored]
    for part, name in (("first", "A"), ("second", "B")):
        put(tmp_path / "atlas", f"{part}/{name}/ct.nii.gz", f"{part}/{name}/segmentations/liver.nii.gz")
    report = find_images(bench.project, tmp_path / "atlas")
    assert (report.found, report.masks_added) == (2, 2)
    masks = [Path(each.dataset.locate(each.sample.images[0].masks["liver"])) for each in bench.stored]
    assert [mask.read_text()[:8] for mask in masks] == ["first/A/", "second/B"]
    assert [each.uid for each in bench.stored] == uids
    assert bench.add("q.jsonl", images=tmp_path / "atlas/first").added == 0


@pytest.mark.parametrize("start", ["", "/mnt/old/"])
def test_a_study_of_another_patient_is_never_taken(bench, tmp_path, start):
    add(bench, f"{start}patient1/study1/frontal.png")
    put(tmp_path / "new", "patient2/study1/frontal.png")
    assert "may be another's image" in str(find_images(bench.project, tmp_path / "new"))
    assert contents(bench.project) == [None]


def test_another_datasets_image_is_never_taken(bench):
    put(bench.folder, "B/images/1.png")
    for name in ("A/a.csv", "B/b.csv"):
        bench.add(name, "image,question\nimages/1.png,Q?\n")
    find_images(bench.project, bench.folder)
    assert contents(bench.project) == [None, "B/images/1.png"]


def test_question_files_in_one_folder_share_their_images(bench, tmp_path):
    for name in ("closed.csv", "open.csv"):
        bench.add(name, "image,question\nimages/1.png,Q?\n")
    put(tmp_path / "new", "x/images/1.png")
    assert find_images(bench.project, tmp_path / "new").found == 2


def test_a_tree_of_datasets_is_found_from_its_new_root(bench, tmp_path):
    for name in "abc":
        write(bench.folder / "cube" / name / "test.json", [{"image": "img/1.png", "question": "Q?"}])
    import_files(bench.project, [bench.folder / "cube"])
    put(tmp_path / "new", "a/img/1.png", "b/img/1.png", "d/img/1.png")
    find_images(bench.project, tmp_path / "new")
    assert contents(bench.project) == ["a/img/1.png", "b/img/1.png", None]


def test_web_addresses_stay_whole_and_are_found_by_their_folders(bench, tmp_path):
    addresses = ["https://example.org/case1/1.jpg", "https://example.org/case2/1.jpg?size=2"]
    put(bench.folder, "1.jpg")
    bench.add("q.csv", [{"image": address, "question": "Q?"} for address in addresses])
    find_images(bench.project, bench.folder)
    assert contents(bench.project) == [None, None]
    bench.export("medreview")
    assert [record["images"][0]["path"] for record in bench.exported("test.jsonl")] == addresses
    put(tmp_path / "new", "case1/1.jpg", "case2/1.jpg")
    find_images(bench.project, tmp_path / "new")
    assert contents(bench.project) == ["case1/1.jpg", "case2/1.jpg"]


def test_importing_again_with_the_right_folder_uses_it(bench):
    put(bench.folder, "wrong/1.png", "right/1.png")
    bench.add("q.csv", "image,question\n1.png,Q?\n", images=bench.folder / "wrong")
    assert bench.add("q.csv", images=bench.folder / "right").added == 0
    assert contents(bench.project) == ["right/1.png"]
