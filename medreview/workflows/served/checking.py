"""LoMeVQA's consistency check: a model holds each question and answer against its reports."""

import re
from collections import Counter, defaultdict
from typing import Annotated

from pydantic import BaseModel, BeforeValidator

from medreview.domain.errors import MedReviewError
from medreview.domain.flag import Evidence, Flag, Severity
from medreview.domain.sample import Sample
from medreview.domain.verdict import Verdict
from medreview.llm.completion import Message, NoReply, Unusable, object_in, user_turn
from medreview.llm.prompts import Prompt
from medreview.llm.server import Server
from medreview.store.project import Project
from medreview.store.samples import StoredSample
from medreview.workflows.served.choosing import Chosen, Scope, choose, full_answer, visit_names
from medreview.workflows.served.errand import Errand, Outcome, Session, counted

CHECK, FAILED = "model_consistency", "model_check_failed"
_MEANINGS = {
    Verdict.CONSISTENT: (Severity.NOTE, "finds that the reports support the answer"),
    Verdict.CONTRADICTORY: (Severity.ERROR, "finds that the reports refute the answer"),
    Verdict.UNCERTAIN: (Severity.WARNING, "finds that the reports do not settle the answer"),
}
_LONGEST_QUOTE = 1500
_SENTENCE_END = re.compile(r"[.!?](?=\s|$)|\n\s*?\n")


class _Opinion(BaseModel):
    label: Annotated[Verdict, BeforeValidator(lambda text: str(text).strip().lower())]
    sentence: str | None = None


def check_errand(project: Project, server: Server, scope: Scope) -> Errand[Outcome]:
    prompt = Prompt("check")
    every = choose(project, Scope(scope.dataset))
    numbers = [each.number for each in every if _reports(each.sample) and full_answer(each.sample)]
    if not (numbers := numbers[: scope.limit]):
        raise MedReviewError("No sample has both an answer and a report to check it against.")

    async def work(session: Session) -> Outcome:
        made_by, failures = session.made_by(prompt), []
        flags: dict[int, list[Flag]] = defaultdict(list)

        async def check(stored: StoredSample) -> None:
            sample = stored.sample
            text = prompt.filled(
                reports=_reports(sample),
                question=sample.question,
                options=sample.options,
                answer=full_answer(sample),
            )
            try:
                label, image, sentence = await session.chat.ask_for_json(
                    stored.uid, user_turn(text), lambda message: _read(message, sample)
                )
            except NoReply as problem:
                failures.append(str(problem))
                words = f"{server.model} could not check it: {problem}."
                flag = Flag(stored.uid, FAILED, Severity.NOTE, words, Evidence(made_by=made_by))
            else:
                severity, meaning = _MEANINGS[label]
                evidence = Evidence(image, sentence=sentence, label=label, made_by=made_by)
                flag = Flag(
                    stored.uid, CHECK, severity, f"{server.model} {meaning} (model-labelled).", evidence
                )
            flags[stored.dataset.id].append(flag)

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
        return Outcome.of(session, summary, sum(counts.values()), failures, **counts)

    sends = f"the questions, answers and full reports of {counted(len(numbers), 'sample')}"
    return Errand(project, server, "check", sends, work)


def quoted_sentence(quote: str, report: str) -> str | None:
    """The report's own whole sentence, so that "effusion" cannot be quoted out of "No effusion"."""
    words = quote.strip(" \t\n\"'“”.").split()
    if not any(map(str.isalnum, quote)) or len(quote) > _LONGEST_QUOTE:
        return None
    found = re.search(
        r"(?<![a-z])" + r"\s+".join(map(re.escape, words)) + r"(?![a-z])", report, re.IGNORECASE
    )
    if not found:
        return None
    ends = [each.end() for each in _SENTENCE_END.finditer(report)]
    start = max((end for end in ends if end <= found.start()), default=0)
    return report[start : min((end for end in ends if end >= found.end()), default=None)].strip()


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
    quote = (opinion.sentence or "").strip()
    if opinion.label is Verdict.UNCERTAIN and not quote:
        return opinion.label, None, None
    for index in reversed(visit_names(sample)):  # Of equal sentences, the latest bears on a change.
        if sentence := quoted_sentence(quote, sample.images[index].report or ""):
            return opinion.label, index, sentence
    raise Unusable("the sentence that it relied on is in no report")
