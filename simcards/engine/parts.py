"""Compiles the parts of a game's kernel as they are needed. Each serves all its options, player counts and seatings.

Routines are compiled and cached one by one. So parts share them, and an edit leaves alone those that it does not touch.
"""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, partial
from typing import cast

from simcards.compiler import native
from simcards.compiler.building import Code, Routine
from simcards.compiler.context import CompilerError
from simcards.compiler.lanes import Target
from simcards.compiler.native import DRAFT
from simcards.engine import routines
from simcards.engine.kernel import ADDRESSES, Kernel, alarm, builder_for, emit, linked
from simcards.engine.rounds import OneBot
from simcards.engine.routines import Part
from simcards.engine.settings import check_fields_start_at_zero, hold_constant
from simcards.model.strategy import GameDefinition
from simcards.support import cache as disk
from simcards.support.errors import InputError


@dataclass(frozen=True)
class _Copy:
    """One of the ways in which a routine is compiled."""

    name: str
    target: Target
    plain: bool | None
    one_bot: OneBot | None


def _copy(name: str, part: Part, target: Target) -> _Copy:
    plain = part.plain if name in routines.HEED_PLAIN else None
    return _Copy(name, target, plain, part.one_bot if name == routines.PLAYS_PLAINLY else None)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


class _Texts:
    """LLVM's text for the routines of one edition."""

    def __init__(self, definition: GameDefinition) -> None:
        check_fields_start_at_zero(definition.game)
        self._definition, self._builder = definition, builder_for(definition)
        self._written: dict[_Copy, Code] = {}
        self._refusal = ""  # a refused call has run and changed things, so a second try might wrongly pass

    def of_part(self, part: Part, target: Target) -> dict[str, Code]:
        """Any routine may store a word that the others must know of. So the rules and bots are first gone through as
        a whole, which also shows at once what cannot be compiled."""
        wanted = (routines.RANDOM, DRAFT), (routines.BOTS, DRAFT), (part, target)
        if self._refusal:
            raise InputError(self._refusal)
        try:
            found = self._builder.settle(lambda: [self._write_part(*one) for one in wanted], self._written.clear)
            hold_constant(self._definition.game, self._builder.reads)
        except InputError as error:
            self._refusal = str(error)
            raise
        return found[-1]

    def of_one(self, copy: _Copy) -> Code:
        """For a built-in game. Its routines need not know of each other, since it declares all its words."""
        code = self._builder.settle(lambda: self._write(copy))
        if place := self._builder.last_new_word:
            raise CompilerError(f"{place}: a built-in game must list the words of this field in its `labels`")
        return code

    def _write_part(self, part: Part, target: Target) -> dict[str, Code]:
        found, names = {}, [entry.__name__ for entry in part.entries]
        for name in names:  # they grow
            found[name] = self._write(_copy(name, part, target))
            names += [called for called in found[name].calls if called not in names]
        return found

    def _write(self, copy: _Copy) -> Code:
        if copy not in self._written:
            rule = routines.rule_for(copy.name, copy.target.is_draft, copy.one_bot)
            body = partial(emit, rule, self._definition, {"one_bot": copy.one_bot}, plain=copy.plain)
            self._written[copy] = self._builder.write([Routine(copy.name, ADDRESSES, alarm, body)], copy.target)
        return self._written[copy]


@cache
def _texts(definition: GameDefinition) -> _Texts:
    return _Texts(definition)


def texts_of(definition: GameDefinition, part: Part, target: Target) -> dict[str, Code]:
    """By the names of the routines. Raises InputError for what cannot be compiled."""
    with native.lock:
        return _texts(definition).of_part(part, target)


@cache
def code_digest(definition: GameDefinition) -> str:
    """A name for what an edition compiles to, which is the same on any CPU and wherever its files lie."""
    codes = texts_of(definition, routines.BOTS, DRAFT) | texts_of(definition, routines.TREES, DRAFT)
    keys = {str(key) for code in codes.values() for key in code.complaints}  # made from file names and line numbers
    text = "".join(code.text for code in codes.values())
    return _digest(re.sub(r"-?\d{6,}", lambda number: "failed_check" if number[0] in keys else number[0], text))


def _built_in_key(definition: GameDefinition, copy: _Copy) -> str:
    return repr((definition.game.name, copy, disk.source_digest(*disk.GAME_SOURCES)))


def is_cached(definition: GameDefinition, part: Part, target: Target) -> bool:
    """Whether a built-in game's part has been compiled before. For a plugin's it would take as long to find out."""
    names = [routines.PLAYS_PLAINLY] if part.one_bot else [entry.__name__ for entry in part.entries]
    keys = (_built_in_key(definition, _copy(name, part, target)) for name in names)
    return definition.built_in and all(map(native.cached, keys))


def _key(definition: GameDefinition, copy: _Copy, texts: Mapping[str, Code]) -> str:
    """Whatever a plugin imports or computes, the text says all that its code will do."""
    if definition.built_in:
        return _built_in_key(definition, copy)
    return repr((copy.target, _digest(texts[copy.name].text)))


@cache
def _kernel(definition: GameDefinition, part: Part, target: Target) -> Kernel:
    texts = {} if definition.built_in else texts_of(definition, part, target)
    codes, names = [], [entry.__name__ for entry in part.entries]
    for name in names:  # they grow
        copy = _copy(name, part, target)
        found = native.cached(key := _key(definition, copy, texts))
        if found is None:
            native.announce(definition.game.name)
            code = texts[name] if texts else _texts(definition).of_one(copy)
            compile_it = partial(native.compile_text, code.text, (name,), code.calls, target.is_draft)
            found = native.make(key, definition.game.name, compile_it, notes=code.calls)
        codes.append(found.code)
        names += [called for called in cast("list[str]", found.notes) if called not in names]
    complaints = {str(key): message for code in texts.values() for key, message in code.complaints.items()}
    return linked(native.link(codes, complaints), target.width, names)


def kernel(definition: GameDefinition, part: Part, target: Target) -> Kernel:
    with native.lock:
        return _kernel(definition, part, target)
