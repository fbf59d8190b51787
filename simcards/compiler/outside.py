"""State outside `self`: globals, class attributes and all that they hold. Compiled code takes these for constants.

`Reads` notes which of them the rules use, and `Changes` which of them differ from one set-up to another.
"""

import contextlib
import logging
import operator
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from types import FunctionType, MethodType, ModuleType
from typing import TypeAlias

from simcards.compiler.purity import Fingerprint, Survey, is_from_library
from simcards.compiler.values import ATOMS, Runtime, is_constant

Spot: TypeAlias = Hashable  # the key of a root in a `Survey`, or the id of an object with a key or a name in it

_ABSENT = "(absent)"
_NOTE_OF_COPY = "__slotnames__"  # which the module `copy` leaves in a class
_CONTENTS = "(contents)"  # the key of all the members of a list, a set or an array


@dataclass
class Reads:
    """The `file:line` at which rules first use each piece of outside state."""

    spots: dict[Spot, str] = field(default_factory=dict)
    wholes: dict[int, tuple[object, str]] = field(default_factory=dict)  # objects used with all they hold, by id
    memos: dict[int, tuple[object, str]] = field(default_factory=dict)  # dictionaries that may gain keys, by id

    def note_whole(self, thing: object, place: str) -> None:
        is_bound_to_the_game = isinstance(thing, MethodType) and not is_constant(thing.__self__)
        if type(thing) not in ATOMS and not is_bound_to_the_game:
            self.wholes.setdefault(id(thing), (thing, place))

    def note_attribute(self, owner: object, name: str, place: str) -> None:
        if isinstance(owner, ModuleType):
            self.spots.setdefault((id(vars(owner)), name), place)
            return
        for holder in owner.__mro__ if isinstance(owner, type) else (owner, *type(owner).__mro__):
            self.spots.setdefault((id(holder), name), place)

    def note_call(self, survey: Survey, place: str) -> None:
        """Notes all that a call on constants can reach."""
        for result in survey.kept.results():
            self.note_whole(result, place)
        for key, root in survey.roots.items():
            held = root.read()
            self.spots.setdefault(key, place)
            if isinstance(held, dict) and root.readers <= survey.storers:
                self.memos.setdefault(id(held), (held, place))
            else:
                self.note_whole(held, place)
        for thing in survey.things.values():
            if isinstance(thing, type | FunctionType) and not is_from_library(thing):
                for name in survey.attributes:
                    self.note_attribute(thing, name, place)
                    self.note_whole(vars(thing).get(name), place)


def _held_by(thing: object) -> Iterator[object]:
    """An object and all the data within it. It stops at code, and at values of the game."""
    waiting, seen = [thing], {}
    while waiting:
        part = waiting.pop()
        if type(part) not in ATOMS and id(part) not in seen and not isinstance(part, Runtime):
            seen[id(part)] = part
            yield part
            if not isinstance(part, type):
                waiting += Survey().parts(part)


def _members(thing: object) -> Mapping[object, object]:
    """What an object holds, one level deep."""
    found: dict[object, object] = {
        name: member
        for name, member in getattr(thing, "__dict__", {}).items()
        if name != _NOTE_OF_COPY and not isinstance(getattr(type(thing), name, None), cached_property)
    }
    if isinstance(thing, dict):
        return found | thing
    if not isinstance(thing, type | FunctionType):
        found |= {name: getattr(thing, name, _ABSENT) for name in getattr(thing, "__slots__", ())}
        if isinstance(thing, list | set) or not found:
            found[_CONTENTS] = Survey().parts(thing)
    return found


def _differ(old: object, new: object) -> bool:
    def fingerprint(thing: object) -> Fingerprint:
        return type(thing), Survey().fingerprint(thing)

    if old is new or (type(old) is type(new) is list and len(old) == len(new) and all(map(operator.is_, old, new))):
        return False
    if isinstance(old, FunctionType) and isinstance(new, FunctionType):
        return old.__code__ is not new.__code__ or _differ(_captured(old), _captured(new))
    return fingerprint(old) != fingerprint(new)


def _captured(function: FunctionType) -> list[object]:
    found: list[object] = [function.__defaults__, function.__kwdefaults__]
    for cell in function.__closure__ or ():
        with contextlib.suppress(ValueError):  # the cell is empty
            found.append(cell.cell_contents)
    return found


class Changes:
    """Watches the outside state that some methods of a class can reach, from one `look` to the next."""

    def __init__(self, kind: type, methods: Iterable[str]) -> None:
        self._survey = survey = Survey()
        classes = [base for base in kind.__mro__ if not is_from_library(base)]
        done: set[str] = set()
        while left := {*methods, *survey.attributes} - done:
            done |= left
            for base in classes:
                for name in left & vars(base).keys():
                    survey.add((id(base), name), name, partial(vars(base).get, name))
            survey.follow_modules()
        met = [*classes, *survey.things.values(), *_held_by(survey.kept.results())]
        self._things = things = {id(thing): thing for thing in met if self._can_change(thing)}
        self._readers: dict[int | None, Callable[[], Mapping[object, object]]] = {
            None: lambda: {key: root.read() for key, root in survey.roots.items()},
            **{number: partial(_members, thing) for number, thing in things.items()},
        }
        self._first = {holder: read() for holder, read in self._readers.items()}
        self._spots: dict[Spot, str] = {}  # those that have changed, with their names
        self._holders: dict[int, str] = {}  # the same for the objects in which they lie
        self._overwritten: set[int] = set()  # those of the objects that have done more than gain keys

    @staticmethod
    def _can_change(thing: object) -> bool:
        if isinstance(thing, type | FunctionType):
            return not is_from_library(thing)
        return type(thing) not in (tuple, frozenset) and not isinstance(thing, ModuleType | logging.Logger)

    def look(self) -> None:
        """Notes what is no longer as it was at first."""
        for holder, read in self._readers.items():
            first, now = self._first[holder], read()
            for key in first | now:  # type: ignore[operator]
                spot = key if holder is None else (holder, key)
                if spot in self._spots or not _differ(first.get(key, _ABSENT), now.get(key, _ABSENT)):
                    continue
                if holder is None:
                    self._spots[spot] = self._survey.roots[key].name
                    continue
                if key in first:
                    self._overwritten.add(holder)
                if holder not in self._holders:
                    self._holders[holder] = self._name_of(holder) or str(key)
                is_class = isinstance(self._things[holder], type)
                self._spots[spot] = str(key) if is_class else self._holders[holder]

    def _name_of(self, holder: int) -> str:
        """The variable that holds the object with this id."""
        roots = self._survey.roots.values()
        return next((root.name for root in roots if holder in map(id, _held_by(root.read()))), "")

    def refusal(self, reads: Reads) -> str | None:
        """With its place, if the rules read anything that has changed."""
        for place, name in self._clashes(reads) if self._spots else ():
            cause = f"the game's set-up changes `{name}`, but compiled rules take all outside `self` for constant"
            return f"{place}: {cause}; keep the value in an attribute of `self`"
        return None

    def _clashes(self, reads: Reads) -> Iterator[tuple[str, str]]:
        for spot, place in reads.spots.items():
            if spot in self._spots:
                yield place, self._spots[spot]
        for holder, (_, place) in reads.memos.items():
            if holder in self._overwritten:
                yield place, self._holders[holder]
        for thing, place in reads.wholes.values():
            for part in _held_by(thing):
                if id(part) in self._holders and not isinstance(part, type | FunctionType):
                    yield place, self._holders[id(part)]
