"""Plays a few random deals of a plugin's game as plain Python, so that what its rules do can be looked at."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import count
from types import FrameType

from simcards.catalog.referee import Deal, Move, Referee, snapshot
from simcards.engine.job import MAX_MOVES
from simcards.model import rng
from simcards.model.decisions import Decision, Moves
from simcards.model.game import Game, decision_named
from simcards.model.steps import begin_deal
from simcards.support.errors import is_ours

MOST_LINES = 500_000  # of the plugin's code in one deal; a rule that takes more is stuck in a loop

_is_ours = lru_cache(maxsize=256)(is_ours)


@dataclass(frozen=True)
class Step:
    """The start of a deal, or one move."""

    before: Game
    after: Game
    kind: Decision | None = None  # None for the start
    move: Moves = 0
    legal: Moves = 0

    @property
    def card(self) -> Moves:
        """The move, unless that is a word."""
        return 0 if self.kind is None or self.kind.words else self.move


@contextlib.contextmanager
def _before_each_line(call: Callable[[FrameType], None]) -> Iterator[None]:
    """Of a plugin's code, in this thread."""

    def trace(frame: FrameType, event: str, argument: object) -> "Callable[..., object] | None":
        if event == "line":
            call(frame)
        return None if _is_ours(frame.f_code.co_filename) else trace

    debugger = sys.gettrace()
    sys.settrace(trace)  # type: ignore[arg-type]
    try:
        yield
    finally:
        sys.settrace(debugger)


@contextlib.contextmanager
def giving_up_on_mistakes() -> Iterator[None]:
    """The engine reports a plugin's mistakes and endless loops, with the deal that shows them. A trial just stops."""
    lines = count()

    def spend(frame: FrameType) -> None:
        if next(lines) > MOST_LINES:
            raise TimeoutError

    with contextlib.suppress(Exception), _before_each_line(spend):
        yield


def _shuffled(referee: Referee, luck: Iterator[int]) -> Deal:
    hands, rest = [], referee.game.cards
    for size in referee.hand_sizes(dealer=0):
        before = rest
        for _ in range(size):
            rest &= ~rng.pick(rest, next(luck))
        hands.append(before & ~rest)
    return Deal(0, hands, rest)


def _steps(game: Game, number: int) -> Iterator[Step]:
    a, b = rng.stream(0, number, rng.DEALING, 0)
    referee, luck = Referee(game), (rng.luck_at(a, b, index) for index in count())
    referee.hand_out(_shuffled(referee, luck))
    before = snapshot(game)
    begin_deal(game)
    step = Step(before, snapshot(game))
    yield step
    while not game.over and referee.made < MAX_MOVES and (legal := referee.legal()):
        kind, move = decision_named(type(game), game.decision), rng.pick(legal, next(luck))
        referee.force(Move(game.turn, game.decision, move))
        step = Step(step.after, snapshot(game), kind, move, legal)
        yield step


def trial_steps(game: Game, deals: int) -> list[Step]:
    """The steps of so many deals, always the same ones, of a game that is set up but not yet dealt."""
    steps = []
    for number in range(deals):
        with giving_up_on_mistakes():
            for step in _steps(snapshot(game), number):
                steps.append(step)
            continue
        break  # the next deal would only repeat the mistake
    return steps
