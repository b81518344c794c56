"""LoMeVQA's consistency check: a model holds each question and answer against its reports."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated

from pydantic import BaseModel, BeforeValidator

from medreview.domain.errors import MedReviewError
from medreview.domain.flag import Evidence, Flag, Severity
from medreview.domain.sample import Sample
from medreview.domain.verdict import Verdict
from medreview.domain.wording import counted
from medreview.llm.completion import Message, NoReply, Unusable, object_in, user_turn
from medreview.llm.prompts import Prompt
from medreview.llm.server import Server
from medreview.served.model_job import JobReport, ModelJob, Session
from medreview.served.selection import Chosen, Scope, choose, visit_names
from medreview.store.project import Project
from medreview.store.samples import StoredSample

CHECK, FAILED = "model_consistency", "model_check_failed"
_MEANINGS = {
    Verdict.CONSISTENT: (Severity.NOTE, "finds that the reports support the answer"),
    Verdict.CONTRADICTORY: (Severity.ERROR, "finds that the reports refute the answer"),
    Verdict.UNCERTAIN: (Severity.WARNING, "finds that the reports do not settle the answer"),
}
_BETWEEN_SENTENCES = re.compile(r"(?<=[.!?])\s+|\n[ \t\r]*\n")
_WORD = re.compile(r"\w+(?:\.\d+)?|[<>]")


class _Opinion(BaseModel):
    label: Annotated[Verdict, BeforeValidator(lambda text: str(text).strip().lower())]
    sentence: str | list[str] | None = None


def check_job(project: Project, server: Server, scope: Scope) -> ModelJob:
    prompt = Prompt("check")
    every = choose(project, Scope(scope.dataset))
    numbers = [each.number for each in every if _reports(each.sample) and each.sample.lettered_answer]
    if not (numbers := numbers[: scope.limit]):
        raise MedReviewError("No sample has both an answer and a report to check it against.")

    async def work(session: Session) -> JobReport:
        flags: dict[int, list[Flag]] = defaultdict(list)

        async def check(stored: StoredSample) -> None:
            sample = stored.sample
            text = prompt.filled(
                reports=_reports(sample),
                question=sample.question,
                options=sample.options,
                answer=sample.lettered_answer,
            )
            try:
                label, image, sentence = await session.chat.ask_for_json(
                    stored.uid, user_turn(text), lambda message: _read(message, sample)
                )
            except NoReply as problem:
                session.failures.append(str(problem))
                name, severity, evidence = FAILED, Severity.NOTE, Evidence()
                words = f"{server.model} could not check it: {problem}."
            else:
                severity, meaning = _MEANINGS[label]
                name, evidence = CHECK, Evidence(image, sentence=sentence, label=label)
                words = f"{server.model} {meaning} (model-labelled)."
            evidence = replace(evidence, made_by=session.made_by(prompt, stored.uid))
            flags[stored.dataset.id].append(Flag(stored.uid, name, severity, words, evidence))

        await session.each("Checking", Chosen(project, numbers), len(numbers), check)
        for dataset_id, new in flags.items():
            source, checked = f"model {server.model}", {flag.sample_uid for flag in new}
            earlier = [
                each for each in project.flags.of(dataset_id, source) if each.sample_uid not in checked
            ]
            project.flags.replace(source, dataset_id, earlier + new)
        labels = Counter(flag.evidence.label for each in flags.values() for flag in each)
        counts = {verdict.value: labels[verdict] for verdict in Verdict}
        summary = "Model-labelled: " + ", ".join(f"{count:,} {name}" for name, count in counts.items()) + "."
        return session.report(summary, **counts)

    sends = f"the questions, answers and full reports of {counted(len(numbers), 'sample')}"
    return ModelJob(project, server, "check", sends, work)


def quoted_sentence(quote: str, reports: Mapping[int, str]) -> tuple[int, str]:
    """The report's own whole sentence, so that "effusion" cannot be quoted out of "No effusion".

    Every sentence of the quote must be found. Of those, and of equal ones, the latest bears on a change.
    """
    own = [(image, each) for image, report in reports.items() for each in _BETWEEN_SENTENCES.split(report)]
    worded, places = [_words(sentence) for _, sentence in own], []
    for words in filter(str.strip, map(_words, _BETWEEN_SENTENCES.split(quote))):
        holders = {words} & set(worded) or {each for each in worded if words in each}
        if len(holders) != 1:
            raise Unusable(f"what it quoted is in {'several sentences' if holders else 'no report'}")
        places += [place for place, each in enumerate(worded) if each in holders]
    if not places:
        raise Unusable("it quoted no sentence")
    image, sentence = own[max(places)]
    return image, sentence.strip()


def _words(text: str) -> str:
    return f" {' '.join(_WORD.findall(text.casefold()))} "


def _reports(sample: Sample) -> list[dict[str, object]]:
    """The views of one visit share a report, which is given once."""
    reports: dict[object, dict[str, object]] = {}
    if any(image.report for image in sample.images):
        for index, visit in visit_names(sample).items():
            if text := (sample.images[index].report or "").strip():
                reports.setdefault((visit, text), {"image": index + 1, "visit": visit, "text": text})
    return list(reports.values())


def _read(message: Message, sample: Sample) -> tuple[Verdict, int | None, str | None]:
    opinion = object_in(message.said, _Opinion)
    quote = "\n\n".join(opinion.sentence) if isinstance(opinion.sentence, list) else opinion.sentence or ""
    if opinion.label is Verdict.UNCERTAIN and not quote.strip():
        return opinion.label, None, None
    reports = {index: sample.images[index].report or "" for index in visit_names(sample)}
    return opinion.label, *quoted_sentence(quote, reports)
