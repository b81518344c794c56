import base64
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from question_files import png, write

from medreview.domain.errors import MedReviewError
from medreview.formats.fields.options import split_options
from medreview.importing.job import ImportOptions
from medreview.importing.preview import preview_file

SIDES = {"A": "Left", "B": "Right"}
FORMS = [
    {"question": "Side?", "A": "Left", "B": "Right", "C": "", "answer": "B"},
    {"Question": "Side?", "Choice A": " Left", "Choice B": "Right ", "Answer": "right"},
    {"query": "Side?", "option1": "Left", "option2": "Right", "label": "(B)"},
    {"question": "Side?", "choices": '["Left", "Right"]', "answer": "Right"},
    {"question": "Side?", "options": "['Left', 'Right']", "answer": "b"},
    {"question": "Side?", "options": "['Left' 'Right']", "answer": "B"},
    {"question": "Side?", "options": json.dumps(SIDES), "key": "B"},
    {"question": "Side?", "options": "Left|Right", "answer": "B"},
    {"question": "Side? (A) Left (B) Right", "answer": "B"},
    {"question": "Side?\nA) Left\nB) Right", "answer": "Right"},
]


@pytest.mark.parametrize("ending", ["csv", "tsv", "xlsx", "parquet", "json", "jsonl"])
def test_every_form_of_options_in_every_kind_of_file(bench, ending):
    for number, record in enumerate(FORMS):
        bench.add(f"{number}.{ending}", [record])
    assert [(each.question, each.options, each.key) for each in bench.samples] == [("Side?", SIDES, "B")] * 10


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_words_that_look_like_no_value_are_kept(bench, ending):
    row = {"id": "007", "question": "Q?", "A": "None", "B": "NA", "C": "N/A", "D": "", "answer": "NA"}
    bench.add(f"q.{ending}", [row])
    sample = bench.samples[0]
    assert (sample.id, sample.options, sample.key) == ("007", {"A": "None", "B": "NA", "C": "N/A"}, "B")


def test_a_mapping_names_several_fields_and_fields_inside_others(bench):
    record = {
        "frage": "Q?",
        "alt": "a.png",
        "neu": "b.png",
        "meta": {"antwort": "Ja", "by": "X"},
        "task": "t",
    }
    mapping = {"question": "frage", "images": "alt,neu", "answer": "meta.antwort", "task": ""}
    bench.add("q.jsonl", [record], mapping=mapping)
    assert bench.samples[0].to_record() == {
        "id": "1",
        "images": [{"path": "a.png"}, {"path": "b.png"}],
        "question": "Q?",
        "answer": "Ja",
        "meta.by": "X",
        "source_task": "t",
    }
    bench.correct(0, lambda sample: sample.replace(answer="Nein"))
    bench.export()
    assert bench.exported("q.jsonl") == [record | {"meta": {"antwort": "Nein", "by": "X"}}]


def test_importing_again_with_a_better_mapping_adds_the_samples(bench):
    bench.add("q.csv", [{"question": "Q?", "soll": "yes"}])
    assert bench.add("q.csv", mapping={"answer": "soll"}).added == 1


@pytest.mark.parametrize(
    ("mapping", "message"),
    [
        ({}, "line 2: question is missing. Map it to one of the fields: frage, antwort"),
        ({"question": "fraeg"}, "no field 'fraeg'. The file has: frage, antwort"),
        ({"colour": "frage"}, "'colour' cannot be mapped"),
    ],
)
def test_a_wrong_mapping_is_explained(bench, mapping, message):
    with pytest.raises(MedReviewError, match=message):
        bench.add("q.csv", "frage;antwort\nBefund;Ja\n", mapping=mapping)


def test_the_preview_proposes_a_mapping_and_locates_images(bench):
    picture = write(bench.folder / "images/a.png", png())
    rows = [{"Img Path": "a.png", "Prompt": f"Q{n}?", "Ground Truth": "yes"} for n in range(20)]
    preview = preview_file(write(bench.folder / "q.csv", rows))
    assert (preview.format, preview.field_names, preview.problem) == ("mapped", list(rows[0]), "")
    assert preview.mapping == {"question": "Prompt", "answer": "Ground Truth", "images": "Img Path"}
    assert [(each.question, each.images[0].path) for each in preview.samples] == [
        (f"Q{n}?", str(picture)) for n in range(5)
    ]


def test_the_preview_of_an_unknown_file_lists_its_fields_until_it_is_mapped(bench):
    cell = "data:image/png;base64," + base64.b64encode(png()).decode()
    path = write(bench.folder / "q.jsonl", [{"frage": "Befund", "bild": cell}])
    preview = preview_file(path)
    assert (preview.field_names, preview.samples) == (["frage", "bild"], [])
    assert "question is missing" in preview.problem
    mapped = preview_file(path, ImportOptions(mapping={"question": "frage", "images": "bild"}))
    assert (bench.folder / mapped.samples[0].images[0].path).read_bytes() == png()
    assert "no file" in preview_file(bench.folder / "absent.csv").problem


def test_a_letter_in_the_stem_or_in_an_option_does_not_split_it():
    found = split_options("Is it type A: or not? A: Hepatitis C: acute B: Other")
    assert found[:2] == ("Is it type A: or not?", {"A": "Hepatitis C: acute", "B": "Other"})


@settings(derandomize=True, max_examples=60, database=None)
@given(
    st.lists(st.from_regex(r"[a-z0-9][a-z0-9 ,.]{0,9}[a-z]", fullmatch=True), min_size=2, max_size=6),
    st.sampled_from(["{}: ", "{}. ", "({}) ", "{}) "]),
    st.sampled_from([" ", "\n"]),
)
def test_options_in_a_question_are_split_and_joined_without_loss(texts, style, gap):
    options = dict(zip("ABCDEF", texts, strict=False))
    text = gap.join(["Which?", *(style.format(letter) + each for letter, each in options.items())])
    assert (split_options(text).options, str(split_options(text))) == (options, text)


def test_a_row_of_words_that_are_field_names_is_not_the_header(bench):
    bench.add("q.csv", "Frage,Antwort,Art\nWas?,text,image\n", mapping={"question": "Frage"})
    assert bench.samples[0].question == "Was?"


def test_the_preview_shows_an_image_that_comes_with_a_later_row(bench):
    cells = ["30", *[""] * 29, base64.b64encode(png()).decode()]
    rows = [{"index": n, "image": cell, "question": "Q?"} for n, cell in enumerate(cells)]
    rows[10]["question"] = ""
    preview = preview_file(write(bench.folder / "kit.tsv", rows))
    assert (len(preview.samples), preview.problem) == (5, "")
    assert (bench.folder / preview.samples[0].images[0].path).read_bytes() == png()
