"""Each reader's pace and planted errors caught, and the warning about one who may not be looking."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QFrame, QLayout, QWidget

from medreview.rounds.agreement.care import Care
from medreview.ui.widgets.basic import STRETCH, column, divider, frame, label, push_button, row, set_tone
from medreview.ui.widgets.forms import card

OpenSamples = Callable[[str, list[int]], object]


def readers_card(readers: Sequence[Care]) -> QFrame:
    lines: list[QWidget | QLayout] = []
    for each in readers:
        name = f"{each.reader.name} (set aside)" if each.is_set_aside else each.reader.name
        facts = ["Not timed" if each.median_seconds is None else f"{each.median_seconds:.1f} s a question"]
        if each.catch:
            facts.append(f"planted errors caught: {each.catch}")
        lines += [divider(), column(label(name, wrap=True), label(" · ".join(facts), "caption", wrap=True))]
    return card("Readers", *lines)


def warning_box(care: Care, open_samples: OpenSamples, set_aside: Callable[[str], object]) -> QFrame:
    name = care.reader.name
    heading = label(f"Check the work of {name}", "strong", wrap=True)
    set_tone(heading, "amber")
    words = column(heading, label(" ".join(care.doubts), "secondary", wrap=True))
    see = push_button("See their reads", partial(open_samples, f"Reads of {name}", care.samples))
    see.setEnabled(bool(care.samples))
    buttons = row(see, push_button("Set aside…", partial(set_aside, name)), STRETCH, spacing=8)
    return frame(column(words, buttons, margin=12, spacing=8), tone="amber")
