import json
import shutil
import sqlite3
from dataclasses import replace

import numpy as np
import pytest
from small_projects import phantom_record, write_project

from medreview.domain.errors import MedReviewError
from medreview.domain.evidence import FindingEdit, ItemDecision, ItemDraft, ItemVerdict
from medreview.imaging.masks import read_mask
from medreview.imaging.outgoing import write_copy
from medreview.imaging.readers import read_image
from medreview.imaging.stored_masks import content_digest, edit_of, structure_of
from medreview.imaging.structure import Structure
from medreview.importing.job import import_files
from medreview.settling.items import ItemIndex
from medreview.store.project import Project


def listed(path):
    with Project.open(path) as project:
        return ItemIndex(project).of_case(project.samples.get(1))


def volume_question(folder, **more):
    folder.mkdir(exist_ok=True)
    record = phantom_record(folder, question="What is the volume of the liver in cm3?", answer="1", **more)
    record["images"][0]["masks"] = {"liver": "cube.nii.gz"}
    return record


def test_one_file_is_one_item_from_any_dataset_and_keeps_its_id_when_moved(tmp_path):
    record = volume_question(tmp_path / "a")
    path = write_project(tmp_path / "a", [record])
    (before,) = listed(path)
    record["images"] = [{"path": "a/ct.nii.gz", "masks": {"Liver": "a/cube.nii.gz"}}]
    (tmp_path / "other.jsonl").write_text(json.dumps(record))
    import_files(path, [tmp_path / "other.jsonl"])
    (shared,) = listed(path)
    assert (shared.item.id, shared.item.name, shared.samples) == (before.item.id, "liver", [1, 2])
    shutil.move(tmp_path / "a", tmp_path / "b")
    assert listed(tmp_path / "b" / path.name)[0].item.id == before.item.id


def test_the_same_names_in_another_folder_are_another_item(tmp_path):
    path = write_project(tmp_path / "a", [volume_question(tmp_path / "a")])
    write_project(tmp_path / "b", [volume_question(tmp_path / "b", id="other")])
    import_files(path, [(tmp_path / "b" / "samples.jsonl").rename(tmp_path / "b" / "other.jsonl")])
    with Project.open(path) as project:
        index = ItemIndex(project)
        first, second = index.listed(index.every_scan())
    assert first.item.id != second.item.id
    assert (first.samples, second.samples) == ([1], [2])


def test_a_rebuilt_copy_is_the_same_content_and_one_voxel_less_is_not(tmp_path):
    phantom_record(tmp_path)
    originals = [tmp_path / "ct.nii.gz", tmp_path / "cube.nii.gz"]
    copies = [write_copy(each, tmp_path / f"copy {each.name[:2]}", "salt").path for each in originals]
    seen = []
    for image_file, mask_file in (originals, copies):
        image = read_image(image_file)
        (cube,) = read_mask(mask_file, image.grid, image.located).structures
        seen.append(content_digest(image, [cube]))
    cube.voxels[0, 0, 0] = not cube.voxels[0, 0, 0]
    assert seen[0] == seen[1] != content_digest(image, [cube])


def test_an_edit_gives_back_its_voxels_and_a_damaged_one_is_refused():
    voxels = np.random.default_rng(1).random((3, 5, 7)) > 0.3
    edit = edit_of(Structure.cropped("", 1, voxels, np.array([9, 4, 2])))
    back = structure_of(edit, "liver")
    assert (back.low.tolist(), back.voxels.tolist()) == ([9, 4, 2], voxels.tolist())
    assert structure_of(edit_of(None), "liver") is None
    with pytest.raises(MedReviewError, match="damaged"):
        structure_of(replace(edit, shape=(70, 5, 3)), "liver")


@pytest.mark.parametrize("edit", [edit_of(None), FindingEdit({"states": ["new", None]})])
def test_decisions_are_only_appended_and_end_their_draft(tmp_path, edit):
    with Project.create(tmp_path / "study.medreview") as project:
        store, reader = project.evidence, project.decisions.reader_named("A").id
        draft = ItemDraft("item", reader, "seen", edit)
        store.save_draft(draft)
        assert store.drafts(reader) == {"item": draft}
        (first,) = store.append([ItemDecision("item", reader, ItemVerdict.APPROVED, "seen")])
        assert store.drafts(reader) == {"item": draft}  # That decision does not hold its edit.
        (second,) = store.append([ItemDecision("item", reader, ItemVerdict.EDITED, "seen", edit)])
        assert (store.about("item"), second.replaces, store.drafts(reader)) == ([first, second], first.id, {})
        assert store.take_in([second, first]) == 0
    connection = sqlite3.connect(tmp_path / "study.medreview")
    for statement in ("DELETE FROM item_decision", "UPDATE item_decision SET note = 'x'"):
        with pytest.raises(sqlite3.IntegrityError, match="never changes"):
            connection.execute(statement)
    connection.close()
