"""Branches and loops whose conditions may differ from lane to lane.

A branch on a varying condition runs with the other lanes switched off, and afterwards each variable takes its new value
only in the lanes that ran. A long branch that no lane needs is jumped over.
"""

from collections.abc import Callable, Iterable
from typing import Any

from llvmlite import ir

from simcards.compiler.lanes import I64, Lanes, UnsupportedError, is_dynamic, is_number, is_truth, is_varying

Names = dict[str, Any]

# Variables that stand for `continue`, `break` and `return`. Each jump clears its own and those before it.
LIVE, LOOPING, RUNNING = JUMPS = ("$live", "$looping", "$running")
RESULT = "$result"

_WORTH_A_JUMP = 48  # instructions
_MISMATCH = object()


def _pairwise(join: Callable[[Any, Any], Any], new: Any, old: Any) -> Any:
    """Joins two values of a variable, member by member for tuples. `old` is None if it had no value."""
    if new is old or (type(new) in (int, bool, str) and type(new) is type(old) and new == old):
        return new
    if is_number(new) and (old is None or is_number(old)):
        return join(new, old)
    if isinstance(new, tuple) and (old is None or (isinstance(old, tuple) and len(old) == len(new))):
        joined = tuple(_pairwise(join, *pair) for pair in zip(new, old or [None] * len(new), strict=True))
        return _MISMATCH if any(member is _MISMATCH for member in joined) else joined
    return new if old is None else _MISMATCH


def _join_all(join: Callable[[Any, Any], Any], names: Names, before: Names) -> None:
    for name, value in list(names.items()):
        names[name] = _pairwise(join, value, before.get(name))
        if names[name] is _MISMATCH:
            if name.startswith("$"):
                raise UnsupportedError("the branches give different kinds of value")
            del names[name]


def _region(lanes: Lanes, names: Names, condition: Any, masked: bool, body: Callable[[], None]) -> None:
    known, before = dict(lanes.constants), dict(names)
    if masked:
        lanes.conditions.append((condition, lanes.both(lanes.mask, condition)))
    body()
    if masked:
        lanes.conditions.pop()
        _join_all(lambda new, old: new if old is None else lanes.select(condition, new, old), names, before)
    lanes.constants = dict(known.items() & lanes.constants.items())


def branch(lanes: Lanes, names: Names, condition: Any, body: Callable[[], None]) -> None:
    """`if condition: body()`."""
    if not is_dynamic(condition):
        if condition:
            body()
        return
    build, blocks, before = lanes.builder, lanes.function.blocks, dict(names)
    entry, first = build.block, len(blocks)
    build.position_at_end(inside := build.append_basic_block())
    _region(lanes, names, condition, lanes.diverges(condition), body)
    last, length = build.block, sum(len(block.instructions) for block in blocks[first:])
    after = build.append_basic_block()

    def merge(new: Any, old: Any) -> ir.Value:
        old = False if old is None else old
        convert = lanes.flag if is_truth(new) and is_truth(old) else lanes.integer
        incoming = []
        for value, block in ((new, last), (old, entry)):
            build.position_at_end(block)
            incoming.append(lanes.spread(convert(value)) if is_varying(new) or is_varying(old) else convert(value))
        build.position_at_end(after)
        merged = build.phi(incoming[0].type)
        merged.add_incoming(incoming[0], last)
        merged.add_incoming(incoming[1], entry)
        return merged

    _join_all(merge, names, before)
    build.position_at_end(last)
    build.branch(after)
    build.position_at_end(entry)
    if lanes.diverges(condition):
        condition = True if length < _WORTH_A_JUMP else lanes.both(lanes.mask, condition)
    build.cbranch(lanes.anywhere(condition), inside, after)
    build.position_at_end(after)


def loop(
    lanes: Lanes,
    names: Names,
    changed: Iterable[str],
    test: Callable[[ir.Value], Any],
    body: Callable[[ir.Value], None],
) -> None:
    """`while test(turn): body(turn)`, where `turn` counts from 0 and `body` assigns only the `changed` variables."""
    build = lanes.builder
    lanes.constants.clear()

    def carried(name: str) -> ir.Value:
        return lanes.spread(lanes.flag(names[name]) if name in JUMPS else lanes.integer(names[name]))

    initial = {name: carried(name) for name in sorted(changed) if name in names}
    entry, head = build.block, build.append_basic_block()
    build.branch(head)
    build.position_at_end(head)
    turn = build.phi(I64)
    turn.add_incoming(I64(0), entry)
    phis = {name: build.phi(value.type) for name, value in initial.items()}
    for name, phi in phis.items():
        phi.add_incoming(initial[name], entry)
    names.update(phis)
    condition = lanes.flag(test(turn))
    at_exit = dict(names)
    inside, after = build.append_basic_block(), build.append_basic_block()
    build.cbranch(
        lanes.anywhere(lanes.both(lanes.mask if lanes.diverges(condition) else True, condition)), inside, after
    )
    build.position_at_end(inside)
    _region(lanes, names, condition, is_varying(condition), lambda: body(turn))
    for name, phi in phis.items():
        phi.add_incoming(carried(name), build.block)
    turn.add_incoming(build.add(turn, I64(1)), build.block)
    build.branch(head)
    build.position_at_end(after)
    names.clear()
    names.update(at_exit)
