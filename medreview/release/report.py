"""A release's summary, and the page that a referee reads. Both come from the templates' one set of facts."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, replace
from importlib.metadata import version
from pathlib import PurePath
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape

from medreview.domain.decision import Kind, now
from medreview.domain.outcome import BY_EVIDENCE, BY_READ, Status, current_adjudication
from medreview.domain.verdict import Verdict
from medreview.domain.wording import counted
from medreview.release.audit_facts import audit_facts
from medreview.release.evidence_facts import evidence_facts
from medreview.release.fix_facts import fix_facts
from medreview.release.manifest import ReleaseSettings
from medreview.release.publication import Publication
from medreview.release.reader_names import names_to_show, without_names
from medreview.release.source_splits import SOURCE_TRAINING, training_overlap
from medreview.release.splitting import DrawnSets
from medreview.rounds.agreement.care import care_of_readers
from medreview.rounds.agreement.error_rates import error_rates
from medreview.rounds.agreement.pairs import agreement_of, unit_of
from medreview.rounds.agreement.readers import reader_figures
from medreview.rounds.estimating.job import estimate
from medreview.rounds.ledger import Ledger
from medreview.rounds.reading_history import ReadingHistory, Workload, reading_history
from medreview.runtime.resource_files import RESOURCES
from medreview.settling.settlement import Settlement

TEMPLATES = Environment(
    loader=FileSystemLoader(RESOURCES / "report"),
    autoescape=select_autoescape(["html"]),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)


def _counted(count: int, nouns: str) -> str:
    return counted(count, nouns if count == 1 else nouns.replace(" or ", "s or "))


def _were(count: int) -> str:
    return "was" if count == 1 else "were"


def _sort_by_name(workloads: Iterable[Workload], shown_as: Mapping[str, str]) -> list[Workload]:
    """By the name that is shown: the order of the real names would give them away."""
    return sorted(workloads, key=lambda each: shown_as[each.reader.name])


TEMPLATES.filters.update(thousands="{:,}".format, counted=_counted, were=_were, sort_by_name=_sort_by_name)


def summary_and_report(
    name: str,
    ledger: Ledger,
    settings: ReleaseSettings,
    publication: Publication,
    split: DrawnSets,
    settlement: Settlement,
    with_graders_answers: Collection[int],
) -> tuple[dict[str, Any], str]:
    project, test = ledger.project, [each.number for each in split.test]
    history = reading_history(ledger)
    agreement = agreement_of(ledger)
    rates, error_basis = error_rates(ledger, history)
    shown_as = names_to_show(ledger, history, settings.real_names)
    left_out = sum(step.left_out.get(SOURCE_TRAINING, 0) for step in split.steps)
    overlap = training_overlap(project, test)
    training = tuple(PurePath(path).name for path in settings.training)  # Folders would name the lead.
    figures = agreement.overall | {f"Error rate, {each.task}": each.rate for each in rates}
    audit = audit_facts(project, settings.dataset, test, split.development)
    estimates = estimate(Ledger(project) if settings.dataset else ledger, settings.rule, settings.dataset)
    passed = {number for number, each in split.outcomes.items() if each.is_passed}
    summary = {
        "name": name,
        "project": project.path.stem,
        "made_at": now(),
        "software": version("medreview"),
        "publication": asdict(publication),
        "settings": asdict(replace(settings, training=training)),
        "test": len(test),
        "corrected": sum(split.outcomes[number].status is Status.CORRECTED for number in test),
        "verified_by": {
            kind: sum(split.outcomes[number].verified_by == kind for number in test)
            for kind in (BY_READ, BY_EVIDENCE)
        },
        "patients": len({each.patient for each in split.test}),
        "unit": unit_of(ledger, test),
        "development": len(split.development),
        "development_verified": len(passed.intersection(split.development)),
        "with_graders_answers": {
            "test": sum(number in with_graders_answers for number in test),
            "development": sum(number in with_graders_answers for number in split.development),
        },
        "audit": asdict(audit),
        "estimate": asdict(estimates.overall),
        "steps": list(map(asdict, split.steps)),
        "kept_from_development": split.kept_from_development,
        "source_training": {"in_test": overlap.marked, "sharing": overlap.sharing, "left_out": left_out},
        "figures": [{"name": label} | each.to_record() for label, each in figures.items() if each.samples],
        "warnings": [*overlap.warnings(len(test)), *split.warnings],
    }
    evidence = evidence_facts(ledger, settlement)
    if evidence:
        summary["evidence"] = evidence.to_record()
    fixes = fix_facts(ledger, settings.dataset, test)
    if fixes:
        summary["fixes"] = asdict(fixes)
    readers = sorted(reader_figures(ledger), key=lambda each: shown_as[each.reader.name])
    facts = summary | _counts_from_the_log(ledger, history, shown_as)
    facts |= {
        "history": history,
        "publication": publication,
        # Without its notes, which are for the lead, and name readers.
        "estimates": replace(estimates, notes=[]),
        "evidence": evidence,
        "fixes": fixes,
        "has_retired": bool(ledger.retired),
        "versions": project.versions.log(settings.dataset),
        "planted": {each.reader.id: each for each in care_of_readers(ledger) if each.catch},
        "instructions": [
            text if settings.real_names else without_names(text, ledger) for text in history.instructions
        ],
        "readers": readers,
        "set_aside": sorted(history.set_aside, key=lambda each: shown_as[each.reader.name]),
        "workloads": {each.reader.id: each for each in history.workloads},
        "shown_as": shown_as,
        "repeats": sum(len(each.repeats.samples) for each in readers),
        "agreement": agreement,
        "error_rates": rates,
        "error_basis": error_basis,
        "has_patient_ids": any(place.patient for place in project.samples.places(test)),
        "test_read_once": sum(len(ledger.reads.get(number, ())) == 1 for number in test),
        "composition": {
            level: Counter(getattr(each, level) or "not given" for each in split.test).most_common()
            for level in ("task", "modality", "answer")
        },
    }
    summary["methods"] = " ".join(TEMPLATES.get_template("methods.txt").render(facts).split())
    return summary, TEMPLATES.get_template("report.html").render(facts, methods=summary["methods"])


def _counts_from_the_log(
    ledger: Ledger, history: ReadingHistory, shown_as: Mapping[str, str]
) -> dict[str, Any]:
    by_sample = ledger.own_reads
    reads = [read for each in by_sample.values() for read in each.values()]
    rulings = {n: ruling for n in ledger.places if (ruling := current_adjudication(ledger.standing(n)))}
    drawn = Counter(number for draw in history.draws for number in draw.samples)
    return {
        "samples_read": len(by_sample),
        "reads_per_sample": sorted({len(each) for each in by_sample.values()}),
        "drawn": len(drawn),
        "drawn_twice": drawn.total() > len(drawn),
        "read_undrawn": len(by_sample.keys() - drawn.keys()),
        "verdicts": {each.value: sum(read.verdict is each for read in reads) for each in Verdict},
        "from_twins": sum(read.twin_of is not None for read in reads),
        "from_earlier_versions": len(ledger.carried),
        "without_images": sum(read.saw_images is False for read in reads),
        "corrections": sum(bool(read.correction) for read in reads),
        "reasons": Counter(reason.value for read in reads for reason in read.reasons).most_common(),
        "adjudicated": len(rulings),
        "self_adjudicated": sum(each.reader_id in ledger.reads.get(n, ()) for n, each in rulings.items()),
        "adjudicators": sorted({shown_as[ledger.readers[each.reader_id].name] for each in rulings.values()}),
        "unblinded": len(ledger.by_reader(Kind.UNBLINDED)),
    }
