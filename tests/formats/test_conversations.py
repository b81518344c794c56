import pytest

from medreview.domain import edits
from medreview.domain.errors import MedReviewError


def turns(*texts):
    return [{"from": ("human", "gpt")[n % 2], "value": text} for n, text in enumerate(texts)]


def paths(bench):
    return [[image.path for image in sample.images] for sample in bench.samples]


FIRST, SECOND, BOTH = ("<image>This?", "CT"), ("<image>And this?", "MRI"), ("Same patient?", "Yes")
TALK = {"id": "c", "images": ["a.png", "b.png"], "conversations": turns(*FIRST, *SECOND, *BOTH)}


@pytest.mark.parametrize(
    ("rejected", "images", "texts"),
    [
        ((), "ab", (*FIRST, *SECOND, *BOTH)),
        ((0, 2), "b", SECOND),
        ((1, 2), "a", FIRST),
        ((1,), "ab", (*FIRST, "<image>\nSame patient?", "Yes")),
        ((0, 1), "ab", ("<image>\n<image>\nSame patient?", "Yes")),
    ],
)
def test_each_question_keeps_its_own_images(bench, rejected, images, texts):
    bench.add("q.json", [TALK])
    assert paths(bench) == [["a.png"], ["b.png"], ["a.png", "b.png"]]
    for index in rejected:
        bench.reject(index)
    bench.export()
    left = {"images": [f"{name}.png" for name in images], "conversations": turns(*texts)}
    assert bench.exported("q.json") == [TALK | left]


def test_marks_that_do_not_match_the_images_are_refused(bench):
    with pytest.raises(MedReviewError, match="2 <image> marks for 3 images"):
        bench.add("q.json", [TALK | {"images": ["a.png", "b.png", "c.png"]}])


def test_content_may_be_a_list_of_parts(bench):
    image = {"type": "image_url", "image_url": {"url": "a.png"}}

    def asked(text, *images):
        return {"role": "user", "content": [*images, {"type": "text", "text": text}]}

    reply = {"role": "assistant", "content": "Yes"}
    record = {"messages": [asked("CT?", image), reply, asked("Normal?"), reply]}
    bench.add("q.jsonl", [record])
    assert ([each.question for each in bench.samples], paths(bench)) == (["CT?", "Normal?"], [["a.png"]] * 2)
    bench.export()
    assert bench.exported("q.jsonl") == [record]
    bench.reject(0)
    bench.correct(1, lambda sample: sample.replace(question="Healthy?"))
    bench.export()
    assert bench.exported("q.jsonl") == [{"messages": [asked("Healthy?", image), reply]}]


def test_a_repeated_id_names_the_way_round(bench):
    records = [{"id": "c", "conversations": turns(text, "Yes")} for text in ("One?", "Two?")]
    with pytest.raises(MedReviewError, match="--map id="):
        bench.add("q.json", records)
    assert bench.add("q.json", mapping={"id": ""}).added == 2


@pytest.mark.parametrize("results", [['{"v": 1500}', '{"v": 200}'], ['[{"v": 1500}, {"v": 200}]']])
def test_parallel_calls_each_get_their_result(bench, results):
    asked, answered = turns("Which is larger?", "Liver")
    calls = {"from": "function_call", "value": '[{"name": "liver"}, {"name": "spleen"}]'}
    seen = [{"from": "observation", "value": result} for result in results]
    bench.add("q.jsonl", [{"conversations": [asked, calls, *seen, answered]}])
    tools = [(step.tool["name"], step.tool["result"]) for step in bench.samples[0].trace]
    assert tools == [("liver", {"v": 1500}), ("spleen", {"v": 200})]


def test_a_turns_other_fields_are_kept_or_reported(bench):
    asked, answered = turns("Large?", "Yes")
    reply = [{"from": "gpt", "value": "Let me look.", "weight": 0}, answered | {"weight": 1}]
    bench.add("q.jsonl", [{"conversations": [asked, *reply]}])
    bench.correct(0, lambda sample: edits.change_step(sample, 0, text="Look."))
    assert bench.export().not_held == {"the other fields of turns that were rewritten": 1}
    assert bench.exported("q.jsonl")[0]["conversations"][-1]["weight"] == 1
