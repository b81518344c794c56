"""Opens the flash cards, and takes in a table of grades."""

from collections.abc import Callable

from medreview.scoring.analysis import Analysis
from medreview.scoring.grading.cards import Card, cards_of
from medreview.scoring.grading.deck import Deck, Turn, earlier_turns
from medreview.scoring.grading.tables import GradesReport, import_grades
from medreview.scoring.inspection import ReplyInspection
from medreview.ui.models.grading_dialog import GradingDialog
from medreview.ui.widgets.basic import tell
from medreview.ui.widgets.file_dialogs import ask_file
from medreview.ui.widgets.services import Services


def grade_answers(
    services: Services,
    inspection: ReplyInspection,
    analysis: Analysis,
    dataset: str | None,
    done: Callable[[], object],
) -> None:
    """Of the runs and samples that are scored now. `done` is called once the grades may have changed."""
    project, reader, parent = inspection.project, inspection.reader, services.dialog_parent

    def note_seen(card: Card) -> None:
        """Having seen models' replies, the reader's later verdict on this sample is no vote."""
        inspection.keep_place({"sample": inspection.sample(card.item.number).uid})

    def taken(report: GradesReport) -> None:
        tell(parent, "Grades imported", "\n\n".join([str(report), *report.warnings]), then=done)

    def refused(problem: str) -> None:
        tell(parent, "No grades were imported", problem or "The import was cancelled.", then=done)

    def show(found: tuple[list[Card], list[Turn]]) -> None:
        dialog = GradingDialog(services, Deck(project, reader.id, services.jobs, *found))

        def take_table() -> None:
            kinds = "Tables (*.csv *.tsv *.xlsx *.json *.jsonl *.parquet);;All files (*)"
            if table := ask_file(dialog, "Import grades", project.path.parent, kinds):
                dialog.finished.disconnect(finished)
                dialog.reject()
                services.job_status.run(
                    "Importing the grades",
                    lambda progress: import_grades(
                        project, table, reader.name, dataset, analysis.against, progress
                    ),
                    taken,
                    refused,
                )

        def finished() -> None:
            done()

        dialog.card_shown.connect(note_seen)
        dialog.import_requested.connect(take_table)
        dialog.finished.connect(finished)
        dialog.finished.connect(dialog.deleteLater)
        dialog.show_card()
        dialog.open()

    services.job_status.run(
        "Grouping the replies", lambda _: (cards_of(analysis), earlier_turns(analysis, reader.id)), show
    )
