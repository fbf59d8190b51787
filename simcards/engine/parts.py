"""The parts of a game's machine code, which are compiled as they are needed, and the keys that they are cached under.

A part serves all of a game's options, player counts and seatings. Its routines are compiled and cached one by one, so
parts share them, and an edit leaves alone those that it does not touch.
"""

import hashlib
import re
from dataclasses import dataclass, replace
from functools import lru_cache, partial

from simcards.compiler.backend import native
from simcards.compiler.backend.native import UNOPTIMISED
from simcards.compiler.backend.simd import Target
from simcards.compiler.driver import Code
from simcards.compiler.frontend.context import CompilerError
from simcards.engine.bot_play import next_move, play_with_bots
from simcards.engine.dealing import deal, write_hands
from simcards.engine.game_loop import finish_deal, play_games, score
from simcards.engine.job import Job, Lane, OneBot
from simcards.engine.kernel import ROUTINE_TYPE, Kernel, Routine, builder_for
from simcards.engine.move_helpers import bots_view
from simcards.engine.rounds import play_unwatched
from simcards.engine.searching import enter, play_out, step, weigh
from simcards.engine.settings import hold_constant
from simcards.model.fields import is_annotated, layout
from simcards.model.game import Game
from simcards.model.roles import pack_of
from simcards.model.strategy import GameDefinition
from simcards.support import cache as disk
from simcards.support.errors import PACKAGE, InputError

# The builds that a part can earn by its work. `runner.builds` has the threshold for each.
OPTIMISED, FOR_ONE_BOT, FOR_A_POLICY = "optimised", "for one bot", "for a policy"


@dataclass(frozen=True)
class CodePart:
    """The code that one kind of request needs: some routines, and all that they call."""

    routines: tuple[Routine, ...]
    suits_lanes: bool = False  # or else it is always scalar
    registers: int = 0  # that its lanes fill, where the usual number would be too many
    earns: str = OPTIMISED
    pipeline: native.Pipeline = native.FULL  # for its optimised code

    def pipeline_for(self, target: Target) -> native.Pipeline:
        return native.QUICK if target.is_unoptimised else self.pipeline

    @property
    def is_specialised(self) -> bool:
        """Whether the part serves only one kind of line-up. Such a part is always optimised, and plays in lanes."""
        return self.earns != OPTIMISED

    @property
    def plain(self) -> bool:
        """Whether the part plays with nobody watching."""
        return any(routine.plain for routine in self.routines)


def _playing(play_deal: Routine) -> tuple[Routine, ...]:
    loop = Routine(play_games, plain=play_deal.rule is play_unwatched)
    return loop, Routine(deal), play_deal, Routine(score), Routine(finish_deal)


RANDOM = CodePart(_playing(Routine(play_unwatched)), suits_lanes=True)
BOTS = CodePart(_playing(Routine(play_with_bots)), suits_lanes=True)
SCALAR_BOTS = CodePart(BOTS.routines)
POLICY = CodePart(BOTS.routines, registers=1, earns=FOR_A_POLICY)
HANDS = CodePart((Routine(write_hands),), suits_lanes=True)
ONE_MOVE = CodePart((Routine(next_move),))
WORLDS = CodePart((Routine(enter), Routine(weigh)))
PLAYOUTS = CodePart(
    (Routine(step, plain=True), Routine(play_out, plain=True), *map(Routine, (enter, play_unwatched, score))),
    suits_lanes=True,
)
TREES = CodePart(tuple(map(Routine, (enter, step, play_out, next_move, weigh, play_unwatched, play_with_bots, score))))
GUIDED = CodePart(
    (
        *map(Routine, (enter, next_move, play_with_bots, score)),
        Routine(step, plain=False),
        Routine(play_out, plain=False),
    ),
    registers=1,
    earns=FOR_A_POLICY,
)

CHECK_MESSAGES: dict[int, str] = {}  # of the run-time checks in all code that was loaded. A key is its message's hash.


def for_one_bot(one_bot: OneBot) -> CodePart:
    play_deal = Routine(play_unwatched, {"one_bot": one_bot}, repr(one_bot))
    return CodePart(_playing(play_deal), registers=2, earns=FOR_ONE_BOT)


class _Texts:
    """The writer of LLVM's text for the routines of one definition, which keeps what it has written."""

    def __init__(self, definition: GameDefinition) -> None:
        self._definition, self._builder = definition, builder_for(definition)
        self._written: dict[tuple[Routine, Target], Code] = {}
        self._refusal = ""  # a refused call has run and changed things, so a second try might wrongly pass

    def of_part(self, part: CodePart, target: Target) -> dict[str, Code]:
        """Writes a plugin's part. Any routine may store a word that the others must know of. So the rules and bots are
        first gone through as a whole, which also shows at once what cannot be compiled."""

        def write_all() -> dict[str, Code]:
            for routine in (*RANDOM.routines, *BOTS.routines):
                self._write(routine, UNOPTIMISED)
            return {routine.name: self._write(routine, target) for routine in part.routines}

        if self._refusal:
            raise InputError(self._refusal)
        try:
            found = self._builder.settle(write_all, self._written.clear)
            hold_constant(self._definition.game, self._builder.folder)
        except InputError as error:
            self._refusal = str(error)
            raise
        return found

    def of_one(self, routine: Routine, target: Target) -> Code:
        """Writes one routine. A built-in game's routines need not know of each other, since it declares all its
        words."""
        code = self._builder.settle(partial(routine.write, self._builder, self._definition, target))
        if place := self._builder.last_new_word:
            raise CompilerError(f"{place}: a built-in game must list the words of this field in its `labels`")
        return code

    def _write(self, routine: Routine, target: Target) -> Code:
        if (routine, target) not in self._written:
            self._written[routine, target] = routine.write(self._builder, self._definition, target)
        return self._written[routine, target]


_texts = lru_cache(maxsize=16)(_Texts)


def texts_of(definition: GameDefinition, part: CodePart, target: Target) -> dict[str, Code]:
    """Gives each routine's text by its name. Raises InputError for what cannot be compiled."""
    with native.lock:
        return _texts(definition).of_part(part, target)


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def _rulebook_files(definition: GameDefinition) -> list[str]:
    """Lists the files of a built-in game and its strategies, and those of the rulebook that they import."""
    owners = definition.game, *(strategy.rule for strategy in definition.strategies)
    modules = [owner.__module__.rpartition(".")[2] for owner in owners]
    for module in modules:  # the list grows
        source = (PACKAGE / f"rulebook/{module}.py").read_text("utf-8")
        modules += set(re.findall(r"simcards\.rulebook\.(\w+)", source)).difference(modules)
    return sorted({f"rulebook/{module}.py" for module in modules})


def _call_features(job: Job, lane: Lane, game: Game) -> None:
    """Calls each feature. It is never run, but its text stands for the features in `code_digest`."""
    for feature in lane.definition.features:
        lane.value = feature.rule(bots_view(game, False), game.hands[game.turn], lane.move)


def _declarations(definition: GameDefinition) -> tuple[object, ...]:
    """Gives what a policy's features rest on, though no compiled rule need show it."""
    game, pack = definition.game, pack_of(definition.game)
    fields = [
        (
            name,
            replace(spec, fact=spec.fact and "a fact"),
            [is_annotated(game, name, kind) for kind in ("Cards", "Seat", "Seats")],
        )
        for name, spec in layout(game).fields.items()
    ]
    features = [(feature.name, feature.values) for feature in definition.features]
    return fields, features, game.decisions, pack.names(pack.all)


@lru_cache(maxsize=64)
def code_digest(definition: GameDefinition) -> str:
    """Names all that a definition compiles to. The name is the same on any CPU, and wherever its files lie.

    Our own source says that for a built-in game. Whatever a plugin imports or computes, LLVM's text says it.
    """
    if definition.built_in:
        source = disk.source_digest(*disk.ENGINE_SOURCES, *_rulebook_files(definition))
        return _digest(definition.game.name, [strategy.name for strategy in definition.strategies], source)
    codes = texts_of(
        definition, CodePart((*BOTS.routines, *TREES.routines, Routine(_call_features))), UNOPTIMISED
    ).values()
    keys = {str(key) for code in codes for key in code.checks}  # made from file names and line numbers
    text = "".join(code.text for code in codes)
    portable = re.sub(r"-?\d{6,}", lambda number: "check" if number[0] in keys else number[0], text)
    return _digest(portable, _declarations(definition))


def _built_in_key(definition: GameDefinition, routine: Routine, target: Target) -> str:
    source = disk.source_digest(routine.rule.__module__.split(".")[1])
    return _digest(target, code_digest(definition), routine.name, routine.key, routine.plain, source)


@lru_cache(maxsize=256)
def is_compiled(definition: GameDefinition, part: CodePart, target: Target) -> bool:
    """Says whether a part could be loaded at once. A plugin's never can, since its key takes the front end's work."""
    return definition.built_in and all(
        native.is_cached(_built_in_key(definition, routine, target), (routine.name,), part.pipeline_for(target))
        for routine in part.routines
    )


@lru_cache(maxsize=256)
def _kernel(definition: GameDefinition, part: CodePart, target: Target) -> Kernel:
    texts = {} if definition.built_in else texts_of(definition, part, target)

    def source(routine: Routine) -> native.Source:
        code = texts[routine.name] if texts else _texts(definition).of_one(routine, target)
        return code.text, code.calls

    objects, pipeline = [], part.pipeline_for(target)
    for routine in part.routines:
        key = _digest(target, texts[routine.name].text) if texts else _built_in_key(definition, routine, target)
        generate = partial(source, routine)
        objects.append(native.object_file(key, definition.game.name, (routine.name,), generate, pipeline))
    for code in texts.values():
        CHECK_MESSAGES.update(code.checks)
    is_compiled.cache_clear()
    library = native.link(objects)
    return Kernel(target.width, library, {one.name: ROUTINE_TYPE(library.address(one.name)) for one in part.routines})


def kernel(definition: GameDefinition, part: CodePart, target: Target) -> Kernel:
    """Loads a part from the cache, compiling whichever of its routines are not there."""
    with native.lock:
        return _kernel(definition, part, target)
