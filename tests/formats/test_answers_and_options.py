import pytest

from medreview.audit.checks import key
from medreview.domain import edits
from medreview.domain.errors import MedReviewError

LABELS = {"A": "B", "B": "C", "C": "A"}


def test_where_the_answer_is_a_letter_options_may_be_letters_too(bench):
    row = {"index": "1", "question": "Which label?", **LABELS, "answer": "A"}
    bench.add("q.tsv", [row])
    assert (bench.samples[0].key, bench.samples[0].answer) == ("A", "B")
    bench.correct(0, lambda sample: edits.choose_option(sample, "B"))
    assert bench.export().not_held == {}
    assert bench.exported("q.tsv") == [row | {"answer": "B"}]
    bench.export("vlmevalkit")
    bench.add("out/test.tsv")
    assert (bench.samples[1].key, bench.samples[1].answer) == ("B", "C")


def test_elsewhere_the_mapping_must_say_that_it_is_a_letter(bench):
    row = {"question": "Which label?", **LABELS, "answer": "A"}
    with pytest.raises(MedReviewError, match=r"letter of one option and the text of option C.*map key"):
        bench.add("q.csv", [row])
    bench.add("q.csv", mapping={"key": "answer"})
    assert (bench.samples[0].key, bench.samples[0].answer) == ("A", "B")
    bench.correct(0, lambda sample: edits.choose_option(sample, "B"))
    bench.export()
    assert bench.exported("q.csv") == [row | {"answer": "B"}]


@pytest.mark.parametrize("mapping", [{}, {"key": "correct_option"}])
@pytest.mark.parametrize("images", [["a.png"], [{"path": "a.png"}]])
def test_a_key_under_another_name_is_read_among_our_own_names(bench, mapping, images):
    record = {"id": 1, "images": images, "question": "Q?", "options": {"A": "x", "B": "y"}}
    bench.add("q.jsonl", [record | {"correct_option": "B"}], mapping=mapping)
    assert (bench.samples[0].key, bench.samples[0].answer) == ("B", "y")


@pytest.mark.parametrize(
    "fields",
    [
        {"question": "Q?", "options": '["x", "y"]', "answer": "B"},
        {"question": "Q?", "option_a": "x", "option_b": "y", "gt_answer": "B"},
        {"question": "Q? A: x B: y", "answer": "B"},
    ],
)
def test_an_index_column_costs_a_table_nothing(bench, fields):
    bench.add("q.csv", [{"index": 1, "image": "a.png"} | fields])
    assert (bench.samples[0].options, bench.samples[0].key) == ({"A": "x", "B": "y"}, "B")


@pytest.mark.parametrize("ending", ["csv", "xlsx", "parquet", "jsonl"])
def test_an_added_option_gets_its_column(bench, ending):
    row = {"question": "Q?", "Choice A": "x", "Choice B": "y", "answer": "B"}
    bench.add(f"q.{ending}", [row])
    bench.correct(0, lambda sample: edits.choose_option(edits.set_option(sample, "C", "z"), "C"))
    assert bench.export().not_held == {}
    assert bench.exported(f"q.{ending}") == [row | {"Choice C": "z", "answer": "C"}]


def test_an_answer_that_would_be_no_option_stops_the_export(bench):
    bench.add("q.csv", "dicom_id,previous_dicom_id,edema_progression\nb,a,stable\n")
    bench.correct(0, lambda sample: edits.set_answer(sample, "resolved"))
    with pytest.raises(MedReviewError, match="cannot hold the correction of '1-1'"):
        bench.export()


@pytest.mark.parametrize("before", [1, 50])
def test_a_later_record_may_bring_another_option_or_image_field(bench, before):
    usual = {"image": "a.png", "question": "Q?", "option_a": "x", "option_b": "y", "answer": "A"}
    late = {name: usual[name] for name in list(usual)[1:]} | {"option_c": "z", "images": ["b.png", "c.png"]}
    bench.add("q.jsonl", [*[usual] * before, late])
    first, *_, last = bench.samples
    assert [image.path for image in (*first.images, *last.images)] == ["a.png", "b.png", "c.png"]
    assert last.options == {"A": "x", "B": "y", "C": "z"}


@pytest.mark.parametrize(
    ("cell", "texts"),
    [
        ("['A. fumigatus', 'B. cereus']", ["A. fumigatus", "B. cereus"]),
        ("['A. left', 'B. right']", ["left", "right"]),
        (
            "Vitamin A. Retinol|Vitamin B. Thiamine|None",
            ["Vitamin A. Retinol", "Vitamin B. Thiamine", "None"],
        ),
    ],
)
def test_a_letter_that_belongs_to_an_option_stays(bench, cell, texts):
    bench.add("q.csv", [{"question": "Q?", "options": cell}])
    assert list(bench.samples[0].options.values()) == texts


@pytest.mark.parametrize(
    ("key", "letter", "last"), [("position_from_0", "B", 2), ("position_from_1", "A", 3)]
)
def test_a_position_is_read_and_written_once_the_mapping_says_where_it_starts(bench, key, letter, last):
    row = {"question": "Q?", "choices": ["x", "y", "z"], "answer": 1}
    with pytest.raises(MedReviewError, match="position_from_0=answer"):
        bench.add("q.parquet", [row])
    bench.add("q.parquet", mapping={key: "answer"})
    assert bench.samples[0].key == letter
    bench.correct(0, lambda sample: edits.choose_option(sample, "C"))
    assert bench.export().not_held == {}
    assert bench.exported("q.parquet") == [row | {"answer": last}]


def test_a_number_that_is_an_options_text_is_noted(bench):
    report = bench.add("q.jsonl", [{"question": "How many?", "choices": ["1", "2", "3"], "answer": 2}])
    assert (bench.samples[0].key, "If they are positions" in str(report)) == ("B", True)


@pytest.mark.parametrize("name", ["q.jsonl", "q.csv"])
def test_a_key_that_is_no_option_imports_and_is_flagged(bench, name):
    asked = {"question": "Side?", "options": {"A": "left", "B": "right"}, "key": "E"}
    bench.add(name, [asked | {"answer": "left"}, asked | {"question": "Which side?", "answer": ""}])
    assert [(each.key, each.answer) for each in bench.samples] == [(None, "left"), (None, "E")]
    for stored in bench.stored:
        (flag,) = key.check(stored.uid, stored.sample, {})
        assert (flag.severity, flag.check) == ("error", "key not among the options")
