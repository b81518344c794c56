"""What goes into the FTS5 index, and how a user's text becomes a query on it."""

import re
import unicodedata
from collections.abc import Mapping
from typing import Any

# Chinese and Japanese put no space between words, so each character is indexed as one.
_UNSPACED = re.compile("([\u3040-\u30ff\u3400-\u9fff])")
_WORD = re.compile(r"[^\W_]+")
_SHORTEST_PREFIX = 3
_MOST_WORDS = 32


def search_texts(outline: Mapping[str, Any]) -> tuple[str, str]:
    """What a sample may share with thousands of others, which is indexed once; and what is its own."""
    get = outline.get
    own = [outline["id"], get("context") or "", get("answer", ""), *get("options", {}).values()]
    for step in get("trace") or ():
        own.append(step.text)
    return f"{get('task') or ''} {get('anatomy') or ''} {outline['question']}", indexed(" ".join(own))


def indexed(text: str) -> str:
    return text if text.isascii() else _UNSPACED.sub(r" \1 ", unicodedata.normalize("NFKC", text))


def holds_words(text: str, wanted: str) -> bool:
    """As the index would answer, for a text that is not in it."""
    words, starts = _words(text.casefold()), _words(wanted.casefold())[:_MOST_WORDS]

    def is_there(start: str) -> bool:
        return start in words or (
            len(start) >= _SHORTEST_PREFIX and any(each.startswith(start) for each in words)
        )

    return bool(starts) and all(map(is_there, starts))


def whole_words_query(text: str) -> str:
    return " ".join(f'"{word}"' for word in _words(text)[:_MOST_WORDS])


def word_queries(text: str) -> list[str]:
    """One for each word, to match the start of a word. Only letters and digits pass, so none is syntax."""
    words = _words(text)[:_MOST_WORDS]
    return [f'"{word}"*' if len(word) >= _SHORTEST_PREFIX else f'"{word}"' for word in words]


def _words(text: str) -> list[str]:
    return list(dict.fromkeys(_WORD.findall(indexed(text))))
