from dataclasses import dataclass, field

ANY_FLAG = "flagged"


@dataclass(frozen=True)
class SampleFilter:
    text: str = ""
    facets: dict[str, str] = field(default_factory=dict)  # Dataset, task and the like.
    state: str = ""
    reason: str = ""
    flag: str = ""  # A check's name, or ANY_FLAG.
    flagged_first: bool = False

    @property
    def hides_any(self) -> bool:
        return any((self.text.strip(), *self.facets.values(), self.state, self.reason, self.flag))
