"""The working of one question: each tool call gives its value, and leaves a step of the trace."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from medreview.domain.sample import Region, Step
from medreview.domain.wording import sentence
from medreview.evidence.ct import tools
from medreview.evidence.ct.answer import Answer, shown
from medreview.evidence.ct.names import PARENCHYMA, SIDES, UNENHANCED, Target, phase_of, target_of
from medreview.evidence.ct.part import Part
from medreview.evidence.ct.scan import CutByScanEdge, Empty, Scan
from medreview.evidence.ct.tools import look_up, rule_text
from medreview.evidence.rules import Rules


class Working:
    def __init__(self, scan: Scan, phase: object = None) -> None:
        """`phase` is what a question's own record says, for an image that has none."""
        self.scan, self._phase = scan, phase_of(scan.ref.phase or phase)
        self.steps: list[Step] = []
        self.regions: dict[str, Region] = {}
        self.structures: dict[str, None] = {}  # The masks that the answer rests on, in order.
        self.doubts: list[str] = []  # With one, no question is made, and the audit gives no error.
        self.objections: list[str] = []  # With one, no question is made.
        self.cautions: list[str] = []  # With one, the audit gives no error.
        self.from_record = ""  # What the answer takes from the scan's record, which no mask shows.
        self.convention_of = ""  # Whose rule was applied, if any.
        self._segmented: set[Target] = set()

    def segment(self, target: Target) -> Part | None:
        part = self.scan.part(target)
        if target not in self._segmented:
            self._segmented.add(target)
            self.rests_on(target)
            if part:
                text = f"Outline {self.called(target)}."
            else:
                text = f"Look for {'a' if target.is_lesion else 'the'} {target}: none is outlined."
            if part and part.is_cut:
                text += " The outline reaches the edge of the scan."
            self._call("recognition", text, target, tools.segment_organ, target=target.name)
            found = self.scan.lesions(target) if len(self.steps) == 1 and target.is_lesion else []
            if len(found) > 1:
                # The middle of the box round them all may lie between them.
                self.observe(f"find the largest of the {len(found)}", found[0], "largest", "recognition")
                self.opens_here()
        return part

    def present(self, target: Target) -> Part:
        self.segment(target)
        return self.scan.present(target)

    def volume(self, target: Target, at_least: bool = False) -> float:
        part = self.segment(target) if target.is_lesion else self.present(target)
        is_cut = part is not None and part.is_cut
        value = self._measure(target, "volume_cm3", "volume at least" if is_cut else "volume")
        if is_cut and not at_least:
            raise CutByScanEdge(target, imaged=shown(value, "cm³"))
        return value

    def hu(self, target: Target) -> float:
        self.present(target)
        return self._measure(target, "mean_hu", "mean attenuation")

    def diameter_mm(self, target: Target) -> float:
        if self.present(target).is_cut:
            raise CutByScanEdge(target, "diameter")
        return self._measure(target, "max_diameter_mm", "greatest diameter in any direction")

    def lesions(self, target: Target) -> list[Part]:
        self.segment(target)
        self.needs_every(target)
        found = self.scan.lesions(target)
        text = f"Count the separate {target}s: {len(found)}."
        self._call(
            "measurement", text, target, tools.measure, target=target.name, measurement_type="lesion_count"
        )
        return found

    def one(self, target: Target) -> Target:
        """The lesion that a question on a single lesion means."""
        every = replace(target, largest=False)
        if not (found := self.scan.lesions(every)):
            self.rests_on(every)
            raise Empty(f"the masks hold no {every}")
        if len(found) > 1 and not target.largest:
            self.doubts.append(f"the question does not say which of {len(found)} {target.noun}s it means")
        elif len(found) > 1 and found[1].volume_cm3 > 0.98 * found[0].volume_cm3:
            self.doubts.append(f"no one {every} is clearly the largest")
        elif any(each.is_cut for each in found[1:]):
            self.doubts.append(f"the scan's edge cuts a {every} that may be the largest")
        if found[1:]:
            self.needs_every(every)
        elif not self._covers(every):
            self.cautions.append(f"it may mean another {every}, which has no mask")
        return replace(target, largest=True)

    def needs_every(self, target: Target) -> None:
        if not self._covers(target):
            self.doubts.append(f"the masks do not cover every {target}")

    def _covers(self, target: Target) -> bool:
        """A mask of cysts says nothing of tumours, nor one side's of the other."""
        masks = [target_of(name) for name in self.scan.masks(target)]
        needed = ("tumor", "cyst") if (target.site, target.kind) == ("kidney", "lesion") else ("tumor",)
        for side in [target.side] if target.side else SIDES:
            kinds = {mask.kind for mask in masks if mask.side in (None, side)}
            if {"pdac", "pnet"} <= kinds:
                kinds.add("tumor")
            if target.kind not in kinds and not kinds.issuperset(needed):
                return False
        return True

    def rest_of(self, organ: Target) -> Target:
        """Where attenuation is read: away from any lesion."""
        has_lesions = self.scan.shows(organ.of_kind("lesion")) and self.scan.convention.organ != "outline"
        return organ.of_kind(PARENCHYMA) if has_lesions else organ

    def rule(self, name: str) -> Rules:
        """Its thresholds, and its wording under "said"."""
        query, rules = name.replace("_", " "), self.scan.rules
        said, source = rule_text(rules, name), rules[name]["source"]
        self.convention_of = "the benchmark's convention"
        origin = "The benchmark's convention"
        if source == "ours":
            origin = self.convention_of = "MedReview's own convention"
        elif source != "DeepTumorVQA":
            origin += f" ({source})"
        result = look_up(rules, query)
        tool = {"name": "lookup_medical_knowledge", "arguments": {"query": query}, "result": result}
        self.steps.append(Step(stage="medical reasoning", text=f"{origin}: {said}", tool=tool))
        return {**rules[name], "said": said}

    def above(self, value: float, limit: float) -> bool:
        margin = abs(limit) * self.scan.rules["tolerance"]["close_call_percent"] / 100
        if limit and abs(value - limit) <= margin:
            self.doubts.append("the measurement is too near a threshold to call")
        return value > limit

    def needs_unenhanced(self) -> None:
        if self._phase != UNENHANCED:
            state = f"this scan is {self._phase}" if self._phase else "the contrast phase is unknown"
            self.doubts.append(f"the rule is for unenhanced CT, and {state}")
            return
        for name, limit in self.scan.rules["enhanced_above"].items():
            if not self.scan.shows(target_of(name)):
                continue
            mean = self.scan.present(target_of(name)).measures.mean or 0
            if mean > limit:
                state = f"the {name} shows contrast ({mean:.0f} HU)"
                self.doubts.append(f"the rule is for unenhanced CT, and {state}")
                return

    def supplied(self, label: str) -> Any:
        labels = getattr(self.scan.ref, "labels", None)
        return labels.get(label) if isinstance(labels, dict) else None

    def called(self, target: Target) -> str:
        if target.kind == PARENCHYMA:
            return f"{self.called(target.organ)}, leaving out lesions"
        if target in (Target("kidney"), Target("lung")):
            return f"the {target}s"
        if not target.is_lesion:
            return str(target) if "segment" in target.site else f"the {target}"
        every = replace(target, largest=False)
        if len(self.scan.lesions(every)) < 2:
            return f"the {every}"
        return f"the {target}" if target.largest else f"the {target}s"

    def imaged(self, organ: Target) -> str:
        """A question claims nothing about what lies outside the scan."""
        if not self.scan.shows(organ):
            return f"{self.called(organ)}, as far as imaged"
        is_cut = self.scan.present(organ).is_cut
        return f"the imaged part of {self.called(organ)}" if is_cut else self.called(organ)

    def observe(
        self, text: str, part: Part | None = None, label: str = "", stage: str = "visual reasoning"
    ) -> None:
        region = self._region(label, part)
        self.steps.append(Step(stage=stage, text=sentence(text), image=0 if region else None, region=region))

    def opens_here(self) -> None:
        """At the last step's box. A sample opens at its first."""
        if region := self.steps[-1].region:
            self.regions = {region: self.regions[region]} | self.regions

    def rests_on(self, target: Target) -> None:
        self.structures |= dict.fromkeys(self.scan.masks(target))
        lesion = target.of_kind("lesion")
        if not target.is_lesion and self.scan.shows(lesion):
            self.structures |= dict.fromkeys(self.scan.masks(lesion))

    def trace(self, answer: Answer, stage: str) -> tuple[Step, ...]:
        """As in the benchmark's reference traces, a rule is looked up after what it is applied to."""
        steps = sorted(self.steps, key=lambda step: step.stage == "medical reasoning")
        sole = next(iter(self.regions)) if len(self.regions) == 1 else None  # No one box shows a comparison.
        conclusion = sentence(answer.finding)
        if isinstance(answer.value, str):
            conclusion += f" Answer: {answer.value}."
        return (*steps, Step(stage=stage, text=conclusion, image=0 if sole else None, region=sole))

    def _measure(self, of: Target, kind: str, caption: str) -> float:
        measurement = tools.MEASUREMENTS[kind]
        value = measurement.take(self.scan, of)
        name = self.called(of) if self.scan.part(of) else f"any {of}"
        text = f"Measure {name}: {caption} {shown(value, measurement.unit)}."
        self._call("measurement", text, of, tools.measure, target=of.name, measurement_type=kind)
        return value

    def _call(self, stage: str, text: str, of: Target, tool: Callable[..., Any], **arguments: str) -> None:
        call = {"name": tool.__name__, "arguments": arguments, "result": tool(self.scan, **arguments)}
        if of.is_lesion and not self.scan.part(of) and self.scan.shows(of.organ):
            of = of.organ  # Where it was looked for. Else the sample would open on the other side's lesion.
        label = self.called(of.organ if of.kind == PARENCHYMA else of).removeprefix("the ")
        region = self._region(label, self.scan.part(of))
        self.steps.append(Step(stage=stage, text=text, image=0 if region else None, region=region, tool=call))

    def _region(self, label: str, part: Part | None) -> str | None:
        if part is None:
            return None
        same = (name for name, region in self.regions.items() if region.box == part.box)
        name = next(same, label.replace(" ", "_"))
        self.regions.setdefault(name, Region(id=name, image=0, box=part.box, label=label))
        return name
