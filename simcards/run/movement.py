"""How a game moves its cards, found by watching its rules run as Python on a few deals.

A plugin may move cards by bit operations, which do not say who saw them. A card that it takes out of every place is
face up if the public fields show which it was, and otherwise face down. Two things cannot be put right for a search,
which is then refused: cards kept in a secret field, and `lacks` outdated by a card that joins a hand.
"""

import contextlib
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice
from types import FrameType

from simcards.engine.job import AT_START, MAX_MOVES
from simcards.model import rng
from simcards.model.bits import each
from simcards.model.cards import Cards
from simcards.model.fields import layout
from simcards.model.game import Game, decision_named
from simcards.model.hidden import HiddenCards
from simcards.model.places import accounted_for
from simcards.run.referee import Deal, Move, Referee, snapshot
from simcards.run.setup import Setup
from simcards.support.errors import is_ours

TRIAL_DEALS = 12
ALTERNATIVES = 8  # other moves that are tried, to see whether the public fields tell them apart
HELP = (
    "Add `sc.HiddenCards` to the game's bases, keep such cards in an `sc.pile()`, and move them with `self.transfer`."
)


@dataclass(frozen=True)
class Movement:
    out_of_sight: bool = False  # cards go anywhere but from a hand or the undealt cards onto the table
    face_down: int = 0  # for `Job.face_down`
    refusal: str = ""  # why no search can play


def _numbers(game: Game, secret: bool) -> dict[str, list[int | str]]:
    """What the game's public fields hold, or the secret ones that are no place."""
    found = {}
    for name, spec in layout(type(game)).fields.items():
        is_place = spec.role or name in ("hands", "undealt", "_seen")
        if spec.secret == secret and not (secret and is_place):
            found[name] = getattr(game, name) if spec.size else [getattr(game, name)]
    return found


def _field_that_took(before: Game, after: Game, cards: Cards, secret: bool) -> str | None:
    """A field that has gained all these cards, and holds nothing but cards that are out of the hidden places."""
    hidden, earlier = accounted_for(after) & ~after.played, _numbers(before, secret)
    for name, values in _numbers(after, secret).items():
        held, had = (sum({value for value in one if isinstance(value, int)}) for one in (values, earlier[name]))
        if held != had and held & cards == cards and not held & hidden & ~had:
            return name
    return None


def _line_that(condition: Callable[[Game], bool], game: Game, step: Callable[[Game], None]) -> str:
    """`file:line` of the plugin's line that first makes the condition true, in a step on a copy of the game."""
    copy, places = snapshot(game), list[str]()

    def trace(frame: FrameType, event: str, argument: object) -> "Callable[..., object] | None":
        if event == "line" and not condition(copy) and not is_ours(frame.f_code.co_filename):
            places.append(f"{frame.f_code.co_filename}:{frame.f_lineno}")
        return None if condition(copy) else trace

    debugger = sys.gettrace()
    sys.settrace(trace)  # type: ignore[arg-type]
    try:
        step(copy)
    finally:
        sys.settrace(debugger)
    return places[-1] if places else game.name


class _Watcher:
    def __init__(self) -> None:
        self.out_of_sight = False
        self.vanishing = self.face_up = 0  # occasions, as in `Job.face_down`
        self.refusals: dict[int, str] = {}  # each stands unless its occasion proves to be face up

    def step(self, occasion: int, before: Game, after: Game, again: Callable[[Game], None]) -> Cards:
        """Judges one step of the rules, and gives the cards that it took out of every place."""
        gainers = [seat for seat in after.seats if after.hands[seat] & ~before.hands[seat]]
        self.out_of_sight |= bool(gainers or after.undealt & ~before.undealt)
        if after.over:
            return 0
        for seat in gainers:
            if after.hands[seat] & ~before.hands[seat] & after.lacks[seat]:
                line = _line_that(lambda game, seat=seat: game.hands[seat] != before.hands[seat], before, again)  # type: ignore[misc]
                self.refusals.setdefault(0, f"{line}: a card joins a hand that is still taken to lack it. {HELP}")
        vanished = accounted_for(before) & ~accounted_for(after)
        if vanished:
            self.vanishing |= occasion
            if _field_that_took(before, after, vanished, secret=False):
                self.face_up |= occasion
            elif name := _field_that_took(before, after, vanished, secret=True):
                line = _line_that(lambda game: bool(vanished & ~accounted_for(game)), before, again)
                cause = f"cards go into the secret field `{name}`, so a search could tell which they are. {HELP}"
                self.refusals.setdefault(occasion, f"{line}: {cause}")
        return vanished

    def move(self, referee: Referee, move: Move) -> None:
        game, before, legal = referee.game, snapshot(referee.game), referee.legal()
        kind = decision_named(type(game), move.decision)
        occasion = 1 << game.decisions.index(kind)
        referee.force(move)
        vanished = self.step(occasion, before, game, lambda copy: copy.play(move.bit))
        in_doubt = vanished == move.bit and not (kind.words or kind.sealed or self.face_up & occasion)
        if in_doubt and _public_fields_tell(before, legal):
            self.face_up |= occasion

    def movement(self) -> Movement:
        face_down = self.vanishing & ~self.face_up
        refusals = (text for occasion, text in self.refusals.items() if not occasion & self.face_up)
        return Movement(self.out_of_sight or bool(face_down), face_down, next(refusals, ""))


def _public_fields_tell(game: Game, moves: int) -> bool:
    """Whether they come out differently for some of these moves."""
    outcomes = []
    for move in islice(each(moves), ALTERNATIVES):
        copy = snapshot(game)
        copy.play(move)
        outcomes.append(_numbers(copy, secret=False))
    return any(outcome != outcomes[0] for outcome in outcomes)


def _watch_deal(watcher: _Watcher, setup: Setup, number: int) -> None:
    referee, (a, b) = Referee(setup.new_game()), rng.stream(0, number, rng.DEALING, 0)
    game, luck = referee.game, (rng.word(a, b, index) for index in range(MAX_MOVES))
    hands, rest = [], game.cards
    for size in referee.hand_sizes(dealer=0):
        before = rest
        for _ in range(size):
            rest &= ~rng.pick(rest, next(luck))
        hands.append(before & ~rest)
    dealt = snapshot(game)
    dealt.hands, dealt.undealt, dealt.decision = list(hands), rest, "play"
    referee.start(Deal(0, hands, rest))
    watcher.step(AT_START, dealt, game, lambda copy: copy.start())
    while not game.over:
        watcher.move(referee, Move(game.turn, game.decision, rng.pick(referee.legal(), next(luck))))
    watcher.out_of_sight |= not referee.journal.only_face_up


@lru_cache(maxsize=64)
def _watch(setup: Setup) -> Movement:
    watcher = _Watcher()
    for number in range(1 if setup.edition.built_in else TRIAL_DEALS):
        with contextlib.suppress(Exception):  # the engine reports a plugin's mistakes, with the deal that shows them
            _watch_deal(watcher, setup, number)
    return watcher.movement()


def movement(setup: Setup) -> Movement:
    if setup.edition.built_in and not issubclass(setup.edition.game, HiddenCards):
        return Movement()
    return _watch(replace(setup, bots=(), seed=0, hands=(), replica=0, lanes=None, rests_on_range=False))
