"""Parts frames that share positions into volumes, by what their headers say, and names each."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

from medreview.imaging.readers.dicom_files import Frame
from medreview.imaging.readers.dicom_traits import TYPE_NAMES, Traits, traits_of

Volume = list[Frame | None]  # By position. None is a slice that it lacks.
_Places = list[list[Frame]]  # At each position, the frames by instance number.


@dataclass
class Split:
    volumes: list[Volume]
    names: list[str] = field(default_factory=list)  # One for each volume, or none.
    # For each volume, the first of its image type and b-value, whose values are like its own. Or none.
    alike: list[int] = field(default_factory=list)
    is_regrouped: bool = False  # Instance numbers alone would have given other volumes.
    warnings: list[str] = field(default_factory=list)


def split_volumes(places: _Places) -> Split:
    """Every volume spans all positions, so a box lies on the same anatomy in each."""
    repeats = {len(place) for place in places}
    count = min(repeats) if len(repeats) == 1 else 1
    by_number: list[Volume] = [[place[n] for place in places] for n in range(count)]
    if repeats == {1}:
        return Split(by_number)
    traits = _telling_traits(places)
    volumes = _by_traits(places, traits)
    # A sample's `frame` counts volumes in the order of their instance numbers, wherever those are sound.
    if not volumes or set(map(tuple, volumes)) == set(map(tuple, by_number)):
        volumes = by_number
    split = Split(volumes, is_regrouped=volumes[: len(by_number)] != by_number)
    if len(volumes) > 1:
        firsts = [traits[next(filter(None, volume))] for volume in volumes]
        contrasts = [(each.image_type, each.component, each.b_value) for each in firsts]
        split.names = _names(firsts)
        split.alike = [contrasts.index(each) for each in contrasts] if len(set(contrasts)) > 1 else []
    split.warnings = _warnings(split, places, traits)
    return split


def _telling_traits(places: _Places) -> dict[Frame, Traits]:
    """Without those that differ only from one position to the next, as the time of a slice does."""
    traits = {frame: traits_of(frame) for place in places for frame in place}
    idle: dict[str, Any] = {
        name: None
        for n, name in enumerate(Traits._fields)
        if all(len({traits[frame][n] for frame in place}) == 1 for place in places)
    }
    return {frame: each._replace(**idle) for frame, each in traits.items()}


def _by_traits(places: _Places, traits: dict[Frame, Traits]) -> list[Volume]:
    """Empty if the frames are rather one volume with some slices twice, as where two slabs overlap."""
    # Unknown types sort as they come, since a copy does not keep their words.
    types = list(dict.fromkeys(each.image_type for each in traits.values()))
    keys = {
        frame: [types.index(each.image_type), *((value is not None, value) for value in each[1:])]
        for frame, each in traits.items()
    }
    places = [sorted(place, key=keys.__getitem__) for place in places]
    # A trait that is alike throughout a volume labels it. One that drifts from slice to slice only sorts.
    labels: list[int] = []
    for trait in range(len(Traits._fields)):
        kinds = _kinds(places, keys, [*labels, trait])
        if sum(max(map(len, kind)) for kind in kinds) <= max(map(len, places)):
            labels.append(trait)
    volumes: list[Volume] = []
    for kind in _kinds(places, keys, labels):
        repeats = {len(place) for place in kind if place}
        count = min(repeats) if len(repeats) == 1 else 1  # Else nothing says which repeat lacks a slice.
        if sum(map(bool, kind)) > len(places) / 2:
            volumes += [[place[n] if place else None for place in kind] for n in range(count)]
    return volumes if all(map(any, zip(*volumes, strict=True))) else []


def _kinds(places: _Places, keys: dict[Frame, list[Any]], labels: list[int]) -> list[_Places]:
    kinds: dict[tuple[Any, ...], _Places] = defaultdict(lambda: [[] for _ in places])
    for k, place in enumerate(places):
        for frame in place:
            kinds[tuple(keys[frame][trait] for trait in labels)][k].append(frame)
    return [kinds[label] for label in sorted(kinds)]


def _names(volumes: list[Traits]) -> list[str]:
    """Each trait is told only if it parts volumes that those before it do not."""
    start = min((each.seconds for each in volumes if each.seconds is not None), default=0)
    directions = list(dict.fromkeys(each.direction for each in volumes if each.direction and each.b_value))
    wordings = [
        _type_names(volumes),
        [_worded("TE {:g} ms", each.echo_ms) for each in volumes],
        [_worded("echo {:g}", each.echo) for each in volumes],
        [_worded("b = {:g}", each.b_value) for each in volumes],
        [
            f"direction {directions.index(each.direction) + 1}" if each.direction in directions else ""
            for each in volumes
        ],
        [_worded("TI {:g} ms", each.inversion_ms) for each in volumes],
        [_worded("flip angle {:g}°", each.flip_degrees) for each in volumes],
        [_worded("time point {:g}", each.time_point) for each in volumes],
        [_worded("{:.0f} ms after the trigger", each.trigger_ms) for each in volumes],
        ["" if each.seconds is None else f"at {round(each.seconds - start, 1):g} s" for each in volumes],
        [_worded("acquisition {:g}", each.acquisition) for each in volumes],
    ]
    names: list[tuple[str, ...]] = [()] * len(volumes)
    for words in wordings:
        longer = [(*name, word) for name, word in zip(names, words, strict=True)]
        if len(set(longer)) > len(set(names)):
            names = longer
    texts = [", ".join(filter(None, name)) for name in names]
    return texts if any(texts) else []


def _worded(wording: str, value: float | None) -> str:
    return "" if value is None else wording.format(value)


def _type_names(volumes: list[Traits]) -> list[str]:
    """The most telling of the known terms that not all volumes have. A header's own words are never shown."""
    types = [(*(each.image_type or ()), each.component) for each in volumes]
    known = {each: [name for term, name in TYPE_NAMES.items() if term in each] for each in types}
    shared = set.intersection(*map(set, known.values()))
    names = {each: next((name for name in known[each] if name not in shared), "") for each in known}
    uses = Counter(names.values())
    for count, each in enumerate(known, start=1):
        if uses[names[each]] > 1:
            names[each] = f"{names[each]} image type {count}".strip()
    return [names[each] for each in types]


def _warnings(split: Split, places: _Places, traits: dict[Frame, Traits]) -> list[str]:
    warnings = []
    extra = len(traits) - sum(frame is not None for volume in split.volumes for frame in volume)
    if extra:
        warnings.append(f"Duplicate slices, at the position of another, were left out: {extra}.")
    for count, volume in enumerate(split.volumes, start=1):
        if None in volume:
            lacking = volume.count(None)
            warnings.append(f"Volume {count} lacks {lacking} of its {len(volume)} slices, which show blank.")
    if split.is_regrouped and len(split.volumes) > 1:
        warnings.append("Its instance numbers mix the volumes, so they were sorted by their headers.")
    first_slices = [traits[frame] for frame in places[0] if any(frame is each[0] for each in split.volumes)]
    if len(places) > 1 and len(set(first_slices)) < len(first_slices):
        warnings.append("Only their order in the series tells some volumes apart, so slices may be mixed.")
    return warnings
