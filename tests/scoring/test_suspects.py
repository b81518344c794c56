import csv

from scored_projects import project_of, uids
from shared_data import DATA, needs_data

from medreview.domain.flag import AUDIT, READERS, Flag, Severity
from medreview.scoring.suspects import suspicion


def ranked(project):
    scores, places = suspicion(project), project.samples.places(project.samples.numbers_as_imported())
    return {
        place.id: scores.get(place.number, 0)
        for place in sorted(places, key=lambda p: -scores.get(p.number, 0))
    }


@needs_data
def test_the_first_fifth_holds_most_keys_that_physicians_rejected(tmp_path):
    with (DATA / "more" / "relabelled_keys.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    options = {letter: f"Option {letter}" for letter in "ABCD"}
    records = [
        {"id": r["qid"], "question": f"{r['qid']}?", "options": options, "key": r["key"]} for r in rows
    ]
    runs = {model: {row["qid"]: row[model] for row in rows} for model in list(rows[0])[3:]}
    rejected = {row["qid"] for row in rows if int(row["physicians_against"]) >= 2}
    with project_of(tmp_path, records, **runs) as project:
        found = rejected.intersection(list(ranked(project))[: len(rows) // 5])
    assert len(found) > len(rejected) / 2


def test_models_that_always_say_yes_make_no_suspects_and_excuse_none(tmp_path):
    keys = {f"s{n}": "yes" if n % 2 else "no" for n in range(40)}
    records = [{"id": name, "question": f"Is {name} there?", "answer": key} for name, key in keys.items()]
    runs = {f"agreeable {n}": dict.fromkeys(keys, "yes") for n in range(5)}
    with project_of(tmp_path, records, careful=keys | {"s7": "no"}, **runs) as project:
        assert [name for name, score in ranked(project).items() if score > 0] == ["s7"]


def test_errors_come_before_warnings_and_readers_have_no_say(tmp_path):
    with project_of(
        tmp_path, [{"id": name, "question": f"{name}?", "answer": "no"} for name in "abc"]
    ) as project:
        uid, dataset = uids(project), project.samples.datasets()[0].id
        flags = [Flag(uid["b"], "one", Severity.WARNING, ""), Flag(uid["c"], "two", Severity.ERROR, "")]
        project.flags.replace(AUDIT, dataset, flags)
        project.flags.replace(READERS, dataset, [Flag(uid["a"], "wrong mask", Severity.ERROR, "")])
        assert list(ranked(project)) == ["c", "b", "a"]
