"""Why a question cannot be taken, in words for whoever wrote its file."""

from pydantic import ValidationError


def problem_with(error: Exception, suffix: str = "") -> str:
    """The suffix is what the id gains when its record holds several questions."""
    return (f"question {suffix[1:]}: " if suffix else "") + _cause(error)


def _cause(error: Exception) -> str:
    if "surrogate" in str(error):
        return "some text holds half of a \\u escape pair, which is no character"
    if not isinstance(error, ValidationError):
        return str(error)
    first = error.errors()[0]
    place = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in first["loc"]).lstrip(".")
    if first["type"] == "missing":
        return f"{place} is missing"
    message = first["msg"].removeprefix("Value error, ").replace("tuple", "list")
    return f"{place}: {message}" if place else message
