"""A sample's parts as plain text, to show one version beside another."""

from medreview.domain.sample import Sample


def changed_texts(old: Sample, new: Sample) -> list[tuple[str, str, str]]:
    """For each part that differs: its name, and its text in each."""
    before, after = _texts(old), _texts(new)
    return [(name, text, after[name]) for name, text in before.items() if text != after[name]]


def _texts(sample: Sample) -> dict[str, str]:
    boxes = (
        f"{each.label or 'box'} ({each.role}) {list(each.box)}".replace(", ", ",") for each in sample.regions
    )
    steps = (f"[wrong] {step.text}" if step.wrong else step.text for step in sample.trace)
    return {
        "Context": sample.context or "",
        "Question": sample.question,
        "Options": "  ".join(f"{letter}: {text}" for letter, text in sample.options.items()),
        "Answer": sample.lettered_answer if sample.keys else f"{sample.key or ''} {sample.answer}".strip(),
        "Also accepted": "; ".join(sample.other_answers),
        "Trace": " ".join(steps),
        "Boxes": "; ".join(boxes),
    }
