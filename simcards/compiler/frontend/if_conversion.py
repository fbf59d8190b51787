"""If-conversion (Allen et al., 1983): branches and loops whose conditions may differ from lane to lane.

A branch on a varying condition runs with the other lanes masked off, and afterwards each variable takes its new value
only in the lanes that ran. Unlike in the original, a long branch that no lane needs is still jumped over.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from typing import TypeAlias

from simcards.compiler.backend import ir
from simcards.compiler.backend.ir import I64
from simcards.compiler.backend.simd import Branch, Flag, Lanes, Mark, Operand, is_dynamic, is_varying
from simcards.compiler.frontend import shapes
from simcards.compiler.frontend.context import Context, ControlRegion, DeadEnd
from simcards.compiler.frontend.shapes import Blank, Leaf, NumberForm, Shape, WordForm
from simcards.compiler.frontend.values import ANYTHING, UNSET, Case, Names, Number, Value, is_number

# Variables that stand for `continue`, `break` and `return`. Each jump clears its own and those before it.
LIVE, LOOPING, RUNNING = JUMPS = ("$live", "$looping", "$running")
RESULT = "$result"

_WORTH_A_JUMP = 48  # instructions
_SHORT_BRANCH_WEIGHT = 4  # instructions that it adds to the weight of a branch around it
_MAX_ATTEMPTS = 12  # to find the shapes of a loop's variables
_TRUTH: Shape = {Number: NumberForm(0, 1, is_truth=True)}

Action: TypeAlias = Callable[[], object]


def flag_in(names: Names, name: str) -> Flag:
    """Reads a boolean variable that the compiler made, such as one of the JUMPS."""
    value = names[name]
    return value.raw if isinstance(value, Number) else bool(value)


def reset_jump_flags(names: Names) -> None:
    """States that no lane that is on has jumped."""
    names.update(dict.fromkeys(JUMPS, True))


def common_shape(context: Context, *values: Value, start: Shape | None = None) -> Shape:
    """Gives the shape that fits all these values, and those of the `start`."""
    shape = reduce(shapes.union, map(shapes.shape_of, values), start or {})
    for form in shapes.forms_in(shape):
        if isinstance(form, WordForm):
            context.tell_apart(form.words)
    return shape


def _common_constant(pair: Sequence[Leaf]) -> Operand | None:
    """Gives the constant that two operands come to whichever is taken, if there is one."""
    known = {leaf for leaf in pair if not isinstance(leaf, Blank)} or {shapes.filled(pair[0])}
    return known.pop() if len(known) == 1 and not any(map(is_dynamic, known)) else None


def select(context: Context, condition: Flag, chosen: Value, otherwise: Value) -> Value:
    """Compiles `chosen if condition else otherwise`, for values of any kinds."""
    if chosen is otherwise or (otherwise is ANYTHING and is_number(chosen)):
        return chosen
    lanes = context.lanes

    def pick(pair: Sequence[Leaf]) -> Operand:
        if (constant := _common_constant(pair)) is not None:
            return constant
        known = [leaf for leaf in pair if not isinstance(leaf, Blank)]
        return lanes.select(condition, known[0], known[-1])

    shape = common_shape(context, chosen, otherwise)
    pairs = zip(*(shapes.leaves_of(value, shape, lanes) for value in (chosen, otherwise)), strict=True)
    return shapes.build(shape, map(pick, pairs))


def _register(lanes: Lanes, leaf: Leaf, *, varying: bool) -> ir.Value:
    value = lanes.alike(shapes.filled(leaf))[0]
    return lanes.spread(value) if varying else value


def _join_with_phis(context: Context, ways: dict[ir.Block, Value], after: ir.Block) -> Value:
    """Joins by phi nodes the values with which two blocks lead to `after`."""
    lanes = context.lanes
    shape = common_shape(context, *ways.values())
    columns = []
    for block, value in ways.items():
        lanes.block = block
        columns.append(shapes.leaves_of(value, shape, lanes))

    def phi(pair: tuple[Leaf, ...]) -> Operand:
        if (constant := _common_constant(pair)) is not None:
            return constant
        incoming = {}
        for block, leaf in zip(ways, pair, strict=True):
            lanes.block = block
            incoming[block] = _register(lanes, leaf, varying=any(map(is_varying, pair)))
        lanes.block = after
        return lanes.phi(incoming)

    return shapes.build(shape, map(phi, zip(*columns, strict=True)))


def missing(context: Context, name: str) -> Value:
    """Gives what a variable holds where it was never set. Our own code is tested, and is spared the check."""
    return UNSET if context.checked and not name.startswith("$") else ANYTHING


def _changes(context: Context, names: Names, before: Names) -> list[tuple[str, Value, Value]]:
    """Lists the variables that have been set, each with its new value and its old."""
    pairs = [(name, value, before[name] if name in before else missing(context, name)) for name, value in names.items()]
    return [(name, value, old) for name, value, old in pairs if value is not old]


def _run_region(context: Context, names: Names, mask: Flag, body: Action, before: Names) -> bool:
    """Compiles a body with only the lanes of `mask` on, and says whether its end can be reached."""
    lanes = context.lanes
    known = dict(lanes.known_cells)
    if is_dynamic(mask):
        lanes.branches.append(Branch(mask, lanes.both(lanes.mask, mask)))
    try:
        body()
    except DeadEnd:
        names.clear()
        names.update(before)
        return False
    finally:
        if is_dynamic(mask):
            lanes.branches.pop()
        lanes.known_cells = dict(known.items() & lanes.known_cells.items())
    has_returned = names.get(RUNNING) is False
    for name, value, old in _changes(context, names, before):
        if has_returned and not name.startswith("$"):  # those lanes will read no variable again
            names[name] = old
        elif is_dynamic(mask):
            names[name] = select(context, mask, value, old)
    return True


def branch(context: Context, names: Names, condition: Flag, body: Action, unread: Iterable[str] = ()) -> bool:
    """Compiles `if condition: body()`, and says whether any lane can reach the end of the body.

    The other lanes will not read the `unread` variables before they set them.
    """
    if not is_dynamic(condition):
        if condition:
            body()
        return bool(condition)
    lanes = context.lanes
    for name in unread:
        names.setdefault(name, ANYTHING)
    before, start = dict(names), lanes.mark()
    lanes.start(inside := lanes.new_block())
    context.regions.append(ControlRegion(is_loop=False))
    try:
        reaches_end = _run_region(context, names, condition if lanes.diverges(condition) else True, body, before)
    except DeadEnd:  # the values of the two ways could not be joined
        names.update(before)
        reaches_end = False
    finally:
        context.regions.pop()
    if lanes.diverges(condition) and lanes.weight_since(start) < _WORTH_A_JUMP:
        _fall_through(lanes, start, inside)
    else:
        _jump_over(context, names, condition, start, before)
    return reaches_end


def _fall_through(lanes: Lanes, start: Mark, inside: ir.Block) -> None:
    """Lets all lanes run through a short branch, which does nothing in those that are off."""
    last = lanes.block
    lanes.extra_weight += _SHORT_BRANCH_WEIGHT
    lanes.block = start.block
    if last is inside:
        start.block.instructions += lanes.function.blocks.pop().instructions
    else:
        lanes.branch(inside)
        lanes.block = last


def _jump_over(context: Context, names: Names, condition: Flag, start: Mark, before: Names) -> None:
    lanes = context.lanes
    inside, last = lanes.function.blocks[start.blocks], lanes.block
    lanes.start(after := lanes.new_block())
    try:
        for name, value, old in _changes(context, names, before):
            names[name] = _join_with_phis(context, {last: value, start.block: old}, after)
    finally:
        lanes.block = last
        lanes.branch(after)
        lanes.block = start.block
        needed = lanes.both(lanes.mask, condition) if lanes.diverges(condition) else condition
        lanes.cbranch(lanes.anywhere(needed), inside, after)
        lanes.block = after


def choose(context: Context, names: Names, cases: Iterable[Case], evaluate: Callable[[Value], Value]) -> Value:
    """Compiles `evaluate(case.value)` for the one case that holds, each only in its own lanes."""
    choice = context.hidden_name("choice")

    def take(value: Value) -> None:
        names[choice] = evaluate(value)

    for when, value in cases:
        branch(context, names, when, lambda: take(value))  # noqa: B023
    if choice not in names:
        raise DeadEnd
    return names.pop(choice)


def conditional(context: Context, names: Names, condition: Flag, chosen: Action, otherwise: Action) -> Value:
    """Compiles `chosen() if condition else otherwise()`."""
    if not is_dynamic(condition):
        return chosen() if condition else otherwise()
    cases = Case(condition, True), Case(context.lanes.negation(condition), False)
    return choose(context, names, cases, lambda holds: chosen() if holds else otherwise())


LoopTest: TypeAlias = Callable[[ir.Value], Flag]
LoopBody: TypeAlias = Callable[[ir.Value], None]


def loop(
    context: Context, names: Names, carried: Iterable[str], test: LoopTest, body: LoopBody, source: object
) -> None:
    """Compiles `while test(iteration): body(iteration)`, counting from 0. Only `carried` variables outlive a pass.

    If a variable ends an iteration with a kind of value that it did not have at first, the loop is compiled again with
    room for both. `source` identifies the loop, so that its other copies can profit from that.
    """
    rewind, wrapping = context.checkpoint(names), context.program.wrapping
    initial = {name: names.get(name, missing(context, name)) for name in sorted(carried)}

    def room_for(name: str, shape: Shape) -> Shape:
        if name in JUMPS or name.startswith("$going"):
            return _TRUTH
        return shapes.loosened(shape, may_wrap=context.exact and (source, name) in wrapping)

    room = {name: room_for(name, shapes.shape_of(value)) for name, value in initial.items()}
    for _ in range(_MAX_ATTEMPTS):
        names.update(initial)
        context.regions.append(ControlRegion(is_loop=True))
        try:
            outgrown = _attempt_loop(context, names, room, test, body)
        finally:
            context.regions.pop()
        if not outgrown:
            return
        for name, shape in outgrown.items():
            if any(getattr(form, "may_wrap", False) for form in shapes.forms_in(shape)):
                wrapping.add((source, name))
            room[name] = room_for(name, shape)
        rewind()
    name = next(iter(outgrown))
    what = "a tuple or list" if name.startswith("$") else f"`{name}`"
    context.refuse(f"{what} grows or is a new object on every turn of this loop; use a number or a tuple of one length")


def _attempt_loop(
    context: Context, names: Names, room: dict[str, Shape], test: LoopTest, body: LoopBody
) -> dict[str, Shape]:
    """Compiles a loop. Gives wider shapes for the variables that did not fit theirs, in which case it is of no use."""
    lanes = context.lanes
    lanes.known_cells.clear()

    def registers(name: str) -> list[ir.Value]:
        leaves = shapes.leaves_of(names.get(name, ANYTHING), room[name], lanes)
        return [_register(lanes, leaf, varying=True) for leaf in leaves]

    initial = {name: registers(name) for name in room}
    entry, head = lanes.block, lanes.new_block()
    lanes.branch(head)
    lanes.start(head)
    iteration = lanes.phi({entry: I64(0)})
    phis = {name: [lanes.phi({entry: value}) for value in values] for name, values in initial.items()}
    names.update({name: shapes.build(room[name], iter(phis[name])) for name in room})
    condition = lanes.flag(test(iteration))
    at_exit = dict(names)
    # A plugin's loop must not run on for lanes that are off, as only those that are on count iterations.
    wanted = lanes.both(lanes.mask, condition) if lanes.diverges(condition) or context.checked else condition
    inside, after = lanes.new_block(), lanes.new_block()
    lanes.cbranch(lanes.anywhere(wanted), inside, after)
    lanes.start(inside)
    try:
        _run_region(context, names, condition if is_varying(condition) else True, lambda: body(iteration), at_exit)
        needed = {name: common_shape(context, names[name], start=room[name]) for name in room}
        outgrown = {name: shape for name, shape in needed.items() if shape != room[name]}
        if not outgrown:
            for name in room:
                for merged, value in zip(phis[name], registers(name), strict=True):
                    merged.incoming[lanes.block] = value
            iteration.incoming[lanes.block] = lanes.binary("+", iteration, 1)
            lanes.branch(head)
    finally:
        if not lanes.block.is_terminated:
            lanes.terminate("unreachable")
        lanes.start(after)
    names.clear()
    names.update(at_exit)
    return outgrown
