"""The steps of the demo's tour: where each takes place, what it asks, and how it knows that it is done."""

from collections.abc import Callable, Set

from medreview.domain.evidence import ItemKind, MaskEdit
from medreview.domain.outcome import uncorrected_defect
from medreview.review.loop import Review
from medreview.review.visible import Lifted
from medreview.ui.shell.pages import Pages

KeyName = Callable[[str], str]  # From an action's id.
_FIRST_QUESTION = "demo-01"  # Its case has many questions, and the tumour's mask.
_WRONG_SIDE = "demo-25"
_WRONG = ": wrong replies"  # It ends the title over a run's errors.


class Step:
    title = ""
    invitation = ""  # Shown until the user is at its place.
    praise = ""  # Shown once it is done, before the next step's invitation.
    way_on = "Skip this step"

    def __init__(self, pages: Pages) -> None:
        self._pages = pages
        self.count_from_now()

    def count_from_now(self) -> None:
        self._done_before = self._deeds()

    def instructions(self, key: KeyName) -> str:
        raise NotImplementedError

    def go(self) -> None:
        """Opens its place. It may need to be called again, once a page has finished loading."""
        raise NotImplementedError

    def is_here(self) -> bool:
        raise NotImplementedError

    def is_done(self) -> bool:
        return bool(self._deeds() - self._done_before)

    def _deeds(self) -> Set[str]:
        """The ids of the user's saved decisions that are of the kind which this step asks for."""
        return set()

    def _own_page(self) -> Review | None:
        """The user's own queue, if that is in view."""
        review = self._pages.review.review
        return review if review is self._pages.own_review else None

    def _open(self, sample_id: str, evidence: bool = False) -> None:
        self._pages.show_review()
        if review := self._own_page():
            if review.follow_up:
                review.cancel()
            review.items.turn_to(False)
            review.open_id(sample_id)
            review.items.turn_to(evidence)


class VerdictStep(Step):
    title = "Give a verdict"
    invitation = "Judge whether the images support an answer."
    praise = "Your verdict is saved."

    def instructions(self, key: KeyName) -> str:
        return (
            f"Do the images support the answer on the right? Press {key('consistent')} for yes. "
            f"For no press {key('contradictory')}, or {key('uncertain')} if they cannot tell, "
            f"and then {key('save')}."
        )

    def go(self) -> None:
        self._open(_FIRST_QUESTION)

    def is_here(self) -> bool:
        review = self._own_page()
        return review is not None and not review.items.is_active

    def _deeds(self) -> Set[str]:
        return {each.id for each in self._pages.own_review.work.newest.values() if each.verdict}


class CorrectionStep(Step):
    title = "Correct an answer"
    invitation = "Some of the demo’s answers are wrong on purpose."
    praise = "Your correction is saved."

    def instructions(self, key: KeyName) -> str:
        return (
            "The lesion is in the patient’s left lung. Click “Use this answer”, or press "
            f"{key('option.B')} to choose “Left”, then {key('contradictory')} and {key('save')}."
        )

    def go(self) -> None:
        self._open(_WRONG_SIDE)

    def is_here(self) -> bool:
        review = self._own_page()
        if review is None or review.current is None:
            return False
        return review.current.sample.id == _WRONG_SIDE and not review.items.is_active

    def _deeds(self) -> Set[str]:
        decisions = self._pages.own_review.work.newest.values()
        return {each.id for each in decisions if each.correction and not uncorrected_defect(each)}


class MaskStep(Step):
    title = "Edit a mask"
    invitation = "Several answers rest on the outline of a tumour, and follow it when you change it."
    praise = "Your edit is saved, and the answers follow it."

    def instructions(self, key: KeyName) -> str:
        if self._pages.review.viewer.is_editing:
            return (
                "Drag over the edge of the outline to paint more of it. The panel on the right shows "
                f"which answers change. Press {key('consistent')} to save your edit."
            )
        return f"Click “Edit mask” above the images, or press {key('mask.edit')}, to change the outline."

    def go(self) -> None:
        self._open(_FIRST_QUESTION, evidence=True)

    def is_here(self) -> bool:
        review = self._own_page()
        if review is None or not review.items.is_active:
            return False
        item = review.items.current  # None while the case's evidence is being listed.
        return item is None or item.kind is ItemKind.MASK

    def _deeds(self) -> Set[str]:
        decisions = self._pages.own_review.work.items.decisions()
        return {each.id for each in decisions if isinstance(each.edit, MaskEdit)}


class OverviewStep(Step):
    title = "See the overview"
    invitation = "A study lead sees on one page where the whole benchmark stands."
    way_on = "Next"
    _was_seen = False

    def instructions(self, key: KeyName) -> str:
        return "See how much you and three simulated readers have checked, and what is left to settle."

    def go(self) -> None:
        self._pages.show_curate()
        if self._pages.is_curating:
            self._pages.curate.show_step(self._pages.curate.overview)

    def is_here(self) -> bool:
        return self._pages.is_curating and self._pages.curate.step is self._pages.curate.overview

    def is_done(self) -> bool:
        """There is nothing to do but read, so it is done once the user goes on from the figures."""
        if not self.is_here():
            return self._was_seen
        self._was_seen |= self._pages.curate.overview.cards.isVisible()
        return False


class ModelsErrorStep(Step):
    title = "Find a model’s error"
    invitation = "Two simulated models have answered the same questions."

    def instructions(self, key: KeyName) -> str:
        if self._is_on_the_wall():
            return "These are questions that a simulated model got wrong. Click one to see it on the image."
        return "Every figure opens the questions behind it. Click one, and then a wrong reply."

    def go(self) -> None:
        if not self._pages.is_on_models:
            self._pages.show_models()
        if self._pages.is_on_models:
            self._pages.models.once_scored(self._show_errors)

    def is_here(self) -> bool:
        return self._pages.is_on_models

    def is_done(self) -> bool:
        review = self._pages.review.review
        if review is None or review.current is None or Lifted.REPLIES not in review.lifted:
            return False
        return any(review.current.number in numbers for numbers in self._errors().values())

    def _is_on_the_wall(self) -> bool:
        models = self._pages.models
        return models.currentWidget() is models.wall and models.wall.title.endswith(_WRONG)

    def _show_errors(self) -> None:
        for run, numbers in self._errors().items():
            if numbers and self._pages.is_on_models:
                self._pages.models.open_samples(f"{run}{_WRONG}", numbers, run)
                return

    def _errors(self) -> dict[str, list[int]]:
        """By run: the numbers of the samples that it got wrong and another run got right.

        Where every run is marked wrong, the demo's own answer is mostly at fault.
        """
        from medreview.scoring.results import ReplyStatus

        analysis = self._pages.models.analysis
        if analysis is None:
            return {}
        board = analysis.board
        solved = {number for each in board.sheets for number in board.numbers[each.right].tolist()}
        wrong = {each.name: board.numbers[each.having(ReplyStatus.WRONG)].tolist() for each in board.sheets}
        return {run: [each for each in numbers if each in solved] for run, numbers in wrong.items()}


STEPS: tuple[type[Step], ...] = (VerdictStep, CorrectionStep, MaskStep, OverviewStep, ModelsErrorStep)
