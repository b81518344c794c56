"""The rules in words, for a question, a trace or an agent's look-up."""

import re
from typing import Any

from medreview.domain.errors import MedReviewError
from medreview.evidence.rules import Rules, rules_folder

CAVEAT = "A benchmark convention, not clinical guidance."


def rule_text(rules: Rules, name: str) -> str:
    """With the thresholds in force, so that a user's own show in every question and trace."""
    rule = rules[name]
    return re.sub(r"\{(\w+)\}", lambda found: _threshold(rule, name, found[1]), rule["text"])


def _threshold(rule: Rules, name: str, key: str) -> str:
    value = rule.get(key)
    if not isinstance(value, int | float):
        raise MedReviewError(f"In {rules_folder() / 'ct.toml'}, {name}.text names {key}, which is no number.")
    return f"{value:g}".replace("-", "−")


def look_up(rules: Rules, query: str) -> dict[str, Any]:
    words = _words(query)
    scores = {
        name: (
            words == _words(name),
            len(words & _words(f"{name} {rule.get('keywords', '')}")),
            len(words & _words(name)),
        )
        for name, rule in rules.items()
        if isinstance(rule, dict) and "text" in rule
    }
    best = max(scores, key=scores.__getitem__)
    if not scores[best][1]:
        return {"error": "No rule matches that query.", "topics": [name.replace("_", " ") for name in scores]}
    return {"text": rule_text(rules, best), "source": rules[best].get("source", ""), "note": CAVEAT}


def _words(text: str) -> set[str]:
    return {
        word.removesuffix("s") for word in re.findall("[a-z0-9]+", text.casefold().replace("tumour", "tumor"))
    }
