import pytest

from medreview.domain import edits

PAIR = {"id": 1, "images": ["prior.png", "current.png"], "question": "What changed?"}


def boxes(sample):
    return [(each.image, each.box, each.role) for each in sample.regions]


def moved(sample):
    return edits.change_region(sample, 0, box=(3, 4, 8, 9))


def test_tasks_are_fitted_in_records_that_use_our_own_names(bench):
    bench.add("PC_test.json", [PAIR | {"answer": "Worsened."}])
    bench.add("DRD_test.json", [PAIR | {"answer": "Larger.", "bbox": [1, 2, 5, 6]}])
    bench.add("PD_test.json", [PAIR | {"answer": "Larger."}])
    bench.add("all.json", [PAIR | {"task": "PC", "answer": "stable"}])
    assert [(s.task, s.key) for s in bench.samples] == [("PC", "C"), ("DRD", None), ("PD", None), ("PC", "B")]
    assert boxes(bench.samples[1]) == [(1, (1, 2, 5, 6), "prompt")]
    bench.correct(0, lambda sample: sample.replace(question="Better?"))
    bench.export()
    assert bench.exported("PC_test.json") == [PAIR | {"question": "Better?", "answer": "Worsened."}]


@pytest.mark.parametrize(
    ("given", "corrected"),
    [
        ({"answer": "(1,2,5,6)"}, {"answer": "(3, 4, 8, 9)"}),
        ({"answer": [{"bbox_2d": [1, 2, 5, 6], "n": 1}]}, {"answer": [{"bbox_2d": [3, 4, 8, 9], "n": 1}]}),
        ({"answer": "[1, 2, 5, 6]", "bbox": [1, 2, 5, 6]}, {"answer": "[3, 4, 8, 9]", "bbox": [3, 4, 8, 9]}),
        (
            {"conversations": [{"from": "human", "value": "Where?"}, {"from": "gpt", "value": "[1,2,5,6]"}]},
            {
                "conversations": [
                    {"from": "human", "value": "Where?"},
                    {"from": "gpt", "value": "[3, 4, 8, 9]"},
                ]
            },
        ),
    ],
)
def test_a_box_that_is_the_answer_goes_back_as_it_was_written(bench, given, corrected):
    bench.add("DRG_test.json", [PAIR | given])
    assert (boxes(bench.samples[0]), bench.samples[0].answer) == ([(1, (1, 2, 5, 6), "answer")], "")
    bench.correct(0, moved)
    assert bench.export().not_held == {}
    assert bench.exported("DRG_test.json") == [PAIR | corrected]


@pytest.mark.parametrize(("image", "written", "lost"), [(1, [[1, 2, 5, 6]], 0), (0, [], 1)])
def test_an_added_box_is_written_bare_and_never_for_another_image(bench, image, written, lost):
    bench.add("DRG_test.json", [PAIR | {"bbox": []}])
    bench.correct(0, lambda sample: edits.add_region(sample, image, (1, 2, 5, 6)))
    assert len(bench.export().not_held) == lost
    assert bench.exported("DRG_test.json") == [PAIR | {"bbox": written}]


@pytest.mark.parametrize(
    "names", [("current", "prior"), ("follow_up", "baseline"), ("2021-01-05", "2020-11-30")]
)
def test_a_box_lands_on_the_later_visit_whatever_the_order_of_keys(bench, names):
    images = dict(zip(names, ("late.png", "early.png"), strict=True))
    bench.add("q.jsonl", [PAIR | {"images": images, "bbox": [1, 2, 5, 6]}])
    sample = bench.samples[0]
    assert sample.images[sample.regions[0].image].path == "late.png"


def test_boxes_that_look_like_fractions_are_noted(bench):
    assert "fractions" in str(bench.add("a.jsonl", [PAIR | {"bbox": [0.1, 0.2, 0.5, 0.6]}]))
    assert bench.add("b.jsonl", [PAIR | {"bbox": [1, 2, 5, 6]}]).notes == ()


@pytest.mark.parametrize(
    ("layout", "record"),
    [
        ("vlmevalkit", {"index": 1, "image_path": "a.png", "question": "Q?"}),
        ("slake", {"qid": 1, "img_name": "a.png", "q_lang": "en", "question": "Q?"}),
        ("mapped", {"id": 1, "image": "a.png", "question": "Q?"}),
    ],
)
def test_bare_boxes_can_be_mapped_in_any_layout(bench, layout, record):
    bench.add("q.json", [record | {"lesion": [1, 2, 5, 6]}], format=layout, mapping={"regions": "lesion"})
    assert boxes(bench.samples[0]) == [(0, (1, 2, 5, 6), "evidence")]
    bench.correct(0, moved)
    assert bench.export().not_held == {}
    assert bench.exported("q.json") == [record | {"lesion": [3, 4, 8, 9]}]
