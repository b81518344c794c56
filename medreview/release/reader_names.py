"""Keeps the readers' names out of a release."""

import re

from medreview.rounds.ledger import Ledger
from medreview.rounds.reading_history import ReadingHistory

_WORD = re.compile(r"[^\W\d_]{2,}")
_TITLES = {"dr", "prof", "md", "reader", "study", "lead"}


def names_to_show(ledger: Ledger, history: ReadingHistory, real_names: bool) -> dict[str, str]:
    """By real name. Readers who decided nothing, or were set aside, are numbered after the others."""
    if real_names:
        return {reader.name: reader.name for reader in ledger.readers.values()}
    aliases = dict(ledger.aliases)
    others = [each.reader.id for each in history.dropouts] + [each.reader.id for each in history.set_aside]
    for reader_id in sorted(others):
        aliases.setdefault(reader_id, f"Reader {len(aliases) + 1}")
    return {ledger.readers[reader_id].name: alias for reader_id, alias in aliases.items()}


def without_names(text: str, ledger: Ledger) -> str:
    """Each word of a name that a reader or the lead has or had, where it starts with a capital."""
    names = [*(each.name for each in ledger.readers.values()), *ledger.panel.former_names]
    words = {word.casefold() for name in names for word in _WORD.findall(name)} - _TITLES

    def hidden(word: re.Match[str]) -> str:
        return "[name]" if word[0].casefold() in words and not word[0].islower() else word[0]

    return re.sub(r"\[name]( \[name])+", "[name]", _WORD.sub(hidden, text))
