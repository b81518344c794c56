"""What importing a file would give, from its first records. Nothing is stored."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from medreview.domain.errors import MedReviewError
from medreview.domain.sample import Sample
from medreview.formats.conversion.mapping import MAPPING_KEYS, fields_for
from medreview.formats.files import ENDINGS
from medreview.formats.layouts.registry import layouts
from medreview.formats.questions.checking import checked
from medreview.formats.questions.reading import ImportOptions, open_question_file
from medreview.importing.job import question_files

__all__ = ["ENDINGS", "MAPPING_KEYS", "Preview", "import_formats", "preview_file"]

_SHOWN = 5
_READ_AHEAD = 200  # A record's image may come with a later one.


@dataclass(frozen=True)
class Preview:
    format: str = ""
    label: str = ""
    dataset: str = ""
    field_names: list[str] = field(default_factory=list)
    mapping: dict[str, str] = field(default_factory=dict)  # Our key: a field, or several joined by commas.
    samples: list[Sample] = field(default_factory=list)  # Their paths are whole, and may lead to no file.
    problem: str = ""  # The first one met. There may be samples too.
    notes: tuple[str, ...] = ()  # What the import would say, by those samples.


def import_formats() -> dict[str, str]:
    """Each format's name, and its label."""
    return {name: layout.label for name, layout in layouts().items()}


def preview_file(path: Path, options: ImportOptions | None = None) -> Preview:
    preview = Preview()
    try:
        file, name_in_tree = question_files(path)[0]
        with open_question_file(file, options or ImportOptions(), name_in_tree) as reading:
            names, layout = reading.field_names, reading.layout
            mapping = {key: ",".join(fields_for(spec, names)) for key, spec in reading.mapping.items()}
            present = {key: spec for key, spec in mapping.items() if spec}
            preview = Preview(layout.name, layout.label, reading.dataset.name, names, present)
            samples: list[Sample] = []
            bad: list[str] = []
            embedded: dict[str, bytes] = {}
            starts = (replace(p, questions=p.questions[:_SHOWN]) for p in reading.batches(_READ_AHEAD))
            for each in checked(starts):
                samples += each.batch.as_they_would_open()
                bad += map(str, each.bad)
                embedded |= each.batch.embedded
                if len(samples) + len(bad) >= _SHOWN:
                    break
    except (MedReviewError, OSError) as error:
        return replace(preview, problem=str(error))
    dataset = replace(each.batch.dataset, embedded=embedded.get)
    samples = [sample.with_paths(dataset.locate) for sample in samples[:_SHOWN]]
    return replace(preview, samples=samples, problem=bad[0] if bad else "", notes=each.notes)
