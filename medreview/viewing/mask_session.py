"""Editing one image's mask: the steps taken, which may change a second mask too, and the way back."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from medreview.imaging.colours import Overlay, colour_of
from medreview.imaging.mask_drafting import Drawn
from medreview.imaging.mask_editing import EditableMask
from medreview.imaging.structure import Structure, joined
from medreview.viewing.image_view import ImageView
from medreview.viewing.mask_facts import are_alike


@dataclass(frozen=True)
class _Step:
    names: list[str]  # Of the masks that it changed.
    drawn: Sequence[Drawn]


class MaskSession:
    """It starts from what the view shows, and never changes the view. Steps give the changed masks' names."""

    def __init__(self, view: ImageView, name: str) -> None:
        assert view.image is not None
        self.view, self.image, self.name = view, view.image, name
        self.latest: dict[str, Structure | None] = {}  # Each mask after the last finished step.
        self._masks: dict[str, EditableMask] = {}
        self._found_current: dict[str, list[Structure]] = {}
        self._undo: list[_Step] = []
        self._redo: list[_Step] = []
        self.mask = self.mask_named(name)

    @property
    def is_current(self) -> bool:
        """The view shows its masks as it has them. Once an edit is discarded or replaced, it does not."""
        for name, latest in self.latest.items():
            shown = self.view.structures_of(name)
            if shown != self._found_current.get(name) and not are_alike(latest, joined(shown)):
                return False
            self._found_current[name] = shown
        return True

    @property
    def can_undo(self) -> bool:
        return bool(self._undo)

    @property
    def can_redo(self) -> bool:
        return bool(self._redo)

    @property
    def drawn(self) -> list[Drawn]:
        """The strokes on single slices that have not been undone."""
        return [each for step in self._undo for each in step.drawn]

    @property
    def colour(self) -> int:
        filed = self.view.filed_as(self.name)
        return colour_of(self.name, filed[0].colour if filed else None)

    def mask_named(self, name: str) -> EditableMask:
        if name not in self._masks:
            self.latest[name] = joined(self.view.structures_of(name))
            self._masks[name] = EditableMask(name, self.image.grid, self.latest[name])
        return self._masks[name]

    def is_as_filed(self, name: str) -> bool:
        return are_alike(self.latest[name], joined(self.view.filed_as(name)))

    def overlays_in(self, axis: int, index: int) -> list[Overlay]:
        """For the slice under the brush, with the stroke so far."""
        view, section = self.view, self.mask.in_slice(axis, index)
        overlays = [each for each in view.visible_overlays if each.structure.mask != self.name]
        overlays += view.dotted(self.name)
        if section:
            lesions = tuple(lesion for each in view.structures_of(self.name) for lesion in each.lesions)
            overlays.append(Overlay(replace(section, lesions=lesions), self.colour))
        return overlays

    def finish(self, drawn: Sequence[Drawn] = ()) -> list[str]:
        names = [name for name, mask in self._masks.items() if mask.finish()]
        if names:
            self._undo.append(_Step(names, drawn))
            self._redo.clear()
        return self._note(names)

    def undo(self) -> list[str]:
        if not self._undo:
            return []
        self._redo.append(self._undo.pop())
        return self._note([name for name in self._redo[-1].names if self._masks[name].undo()])

    def redo(self) -> list[str]:
        if not self._redo:
            return []
        self._undo.append(self._redo.pop())
        return self._note([name for name in self._undo[-1].names if self._masks[name].redo()])

    def _note(self, names: list[str]) -> list[str]:
        for name in names:
            self.latest[name] = self._masks[name].structure()
            self._found_current.pop(name, None)
        return names


def editable_masks(view: ImageView) -> list[str]:
    """Those that have been read, empty ones too."""
    return [name for name in view.ref.masks if name in view.arrived and not view.problem_with(name)]
