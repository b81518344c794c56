import re
from dataclasses import dataclass
from math import floor, log10

_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?"
_TYPED = re.compile(rf"(?:ww?)?[\s:=]*({_NUMBER})(?:[\s,;/]*(?:w?l|c)[\s:=]*|[\s,;/]+)({_NUMBER})")
_NARROWEST, _WIDEST = 1e-15, 1e18


@dataclass(frozen=True)
class Window:
    width: float
    level: float

    @classmethod
    def spanning(cls, low: float, high: float) -> "Window":
        return cls(float(high - low) or 1.0, float(low + high) / 2)

    @classmethod
    def typed(cls, text: str) -> "Window | None":
        """From "400 40", "1500/-600" or "W 80 L 40". None if that is no window."""
        found = _TYPED.fullmatch(text.strip().lower().replace("−", "-"))
        if found is None:
            return None
        width, level = float(found[1]), float(found[2])
        return cls(width, level) if _NARROWEST <= width <= _WIDEST and abs(level) <= _WIDEST else None

    @property
    def figures(self) -> tuple[str, str]:
        """Width and level, with the decimals that a window this narrow needs."""
        digits = 0 if self.width >= 20 else max(2, 1 - floor(log10(self.width)))
        return f"{self.width:.{digits}f}", f"{self.level:.{digits}f}"

    def dragged(self, wider: float, darker: float, inverted: bool = False) -> "Window":
        """The amounts are shares of the width, so a drag feels alike on CT, MR and 8-bit pictures."""
        shift = darker * self.width * (-1 if inverted else 1)
        return Window(min(max(self.width * 2**wider, _NARROWEST), _WIDEST), self.level + shift)


PRESETS = {
    "Soft tissue": Window(400, 40),
    "Lung": Window(1500, -600),
    "Liver": Window(150, 90),
    "Bone": Window(2500, 480),
    "Brain": Window(80, 40),
}
