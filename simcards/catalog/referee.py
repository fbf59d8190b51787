"""Steps through a game in plain Python, on the very rules that the engine compiles, and objects to illegal moves."""

from copy import copy
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

from simcards.engine import job as codes
from simcards.engine.checks import refuse_faulty_result
from simcards.model.bits import lowest, position
from simcards.model.cards import Cards
from simcards.model.decisions import Decision, Moves, Seats
from simcards.model.fields import by_class, layout
from simcards.model.game import Game, decision_named, hand_size_of
from simcards.model.narration import narrator_of
from simcards.model.packs import MOST_BITS
from simcards.model.places import CardEvents, HiddenCards
from simcards.model.roles import pack_of
from simcards.model.sides import deal_winners
from simcards.model.steps import (
    HEARD_SLOTS,
    WORD_SLOTS,
    begin_deal,
    make_move,
    note_word,
    score_deal,
    settle_deal,
    size_hands,
)
from simcards.support.parsing import named

UNSEEN = 0  # in place of a move's bit: a move that a position gives as `?`


class RuleBrokenError(Exception):
    """A move or a score that the rules do not allow."""


@dataclass(frozen=True)
class Move:
    seat: int
    decision: str
    bit: Moves  # as it is read from a record, it has a bit for every copy of its card
    choices: int = 0  # how many moves were legal, where that is known
    remark: int = 0

    @staticmethod
    def from_log(entry: int, decision: str) -> "Move":
        """Unpacks an entry of the engine's log."""
        return Move(
            seat=entry >> codes.LOG_SEAT & codes.SEAT_BITS,
            decision=decision,
            bit=1 << (entry & codes.MOVE_BITS),
            choices=entry >> codes.LOG_CHOICES & codes.CHOICES_BITS,
            remark=entry >> codes.LOG_REMARK & codes.REMARK_BITS,
        )

    def kind(self, game: type[Game]) -> Decision:
        return decision_named(game, self.decision)

    def text(self, game: type[Game]) -> str:
        return move_text(game, self.decision, self.bit)


@dataclass
class Deal:
    dealer: int
    hands: list[Cards]
    undealt: Cards
    moves: list[Move] = field(default_factory=list)


class Snapshot(NamedTuple):
    """A move, with the game as it stood before it. `expert` draws inferences from the latest of these."""

    move: Moves
    heard: tuple[int, ...]  # see `note_word`
    plays: tuple[Cards, ...]
    fields: dict[str, list[int | str]]


def field_values(game: Game) -> dict[str, list[int | str]]:
    fields = layout(type(game)).fields
    return {name: list(getattr(game, name)) if spec.size else [getattr(game, name)] for name, spec in fields.items()}


def move_text(game: type[Game], decision: str, bit: Moves) -> str:
    """Spells a move as records do."""
    if bit == UNSEEN or bit >> MOST_BITS:
        word = "?"
    elif words := decision_named(game, decision).words:
        word = words[position(bit)]
    else:
        word = "stop" if bit == pack_of(game).stop else pack_of(game).name(lowest(bit))
    return word if decision == "play" else f"{decision}:{word}"


@by_class
def parse_move(game: type[Game], text: str) -> tuple[str, Moves]:
    """Parses a move into its kind of decision and its bit."""
    name, colon, word = text.rpartition(":")
    name = named("kind of move", name, [kind.name for kind in game.decisions]) if colon else "play"
    kind = decision_named(game, name)
    if word.strip() == "?" and "?" not in kind.words:
        return name, UNSEEN
    if kind.words:
        return name, kind.read(word)
    return name, pack_of(game).stop if word.strip().lower() == "stop" else pack_of(game).read(word)


def snapshot(game: Game) -> Game:
    """Copies a game to try things on. The copy has its own fields and its own card events."""
    twin = copy(game)
    vars(twin).update({name: copy(value) for name, value in vars(game).items() if isinstance(value, list)})
    return twin


def pending_decision(game: Game) -> Decision:
    """Gives the decision that the seat in turn must make."""
    return decision_named(type(game), game.decision)


class Referee:
    """Steps through one game. Only a `Witness` keeps the `snapshots` that a search needs."""

    keeps_snapshots = False

    def __init__(self, game: Game) -> None:
        self.game = game
        self.snapshots: tuple[Snapshot, ...] = ()
        self.plays = [0] * game.players  # the cards that each seat has played
        self.card_events = CardEvents()
        self.words = [0] * WORD_SLOTS  # see `note_word`
        self.made = 0  # moves, in this deal
        self.match_ended = False
        self.winners: list[int] = []  # of that match, or of a single deal; without rivals, there may be none

    def hand_sizes(self, dealer: int) -> list[int]:
        """Returns the size of each hand in the next deal."""
        if not self.game._hands_vary:
            return [self.game.cards_each] * self.game.players
        coming = snapshot(self.game)
        coming.clear()
        coming.dealer = dealer
        return [hand_size_of(coming, seat) for seat in coming.seats]

    def hand_out(self, deal: Deal) -> None:
        """Deals the cards, and stops short of the game's `start`."""
        game = self.game
        game.clear()
        game.dealer = deal.dealer
        size_hands(game)
        game.hands, game.undealt = list(deal.hands), deal.undealt
        self.plays, self.card_events, self.made = [0] * game.players, CardEvents(), 0
        self.snapshots, self.words = (), [0] * WORD_SLOTS
        if isinstance(game, HiddenCards):
            game._event_sink = self.card_events

    def start(self, deal: Deal) -> None:
        self.hand_out(deal)
        begin_deal(self.game)

    def follow(self, deal: Deal) -> Self:
        """Starts a deal, and makes its moves, each of which must be legal."""
        self.start(deal)
        for move in deal.moves:
            self.play(move)
        return self

    def one_copy(self, move: Move) -> Move:
        """Narrows a move to one copy of its card, and to a legal one if there is any."""
        if move.bit == lowest(move.bit):
            return move
        return replace(move, bit=lowest(0 if self.game.over else move.bit & self.legal()) or lowest(move.bit))

    def legal(self) -> Moves:
        return self.game.legal(self.game.hands[self.game.turn])

    def objection(self, move: Move) -> str | None:
        """Says why a move is illegal here, or returns None if it is legal."""
        game = self.game
        if game.over:
            return "the deal is already over"
        if move.seat != game.turn:
            return f"it is the turn of seat {game.turn}"
        if move.decision != game.decision:
            if game.decision == "play" and move.kind(type(game)).chance:
                return f"seat {game.turn} has a card to play, so there is no `{move.decision}:` here"
            return "a card is due here" if game.decision == "play" else f"a `{game.decision}:` move is due here"
        if move.bit & self.legal():
            return None
        if move.decision == "play" and not move.bit & (game.hands[move.seat] | pack_of(type(game)).stop):
            if move.bit & game.played:
                return "that card has been played"
            return f"seat {move.seat} does not hold that card"
        return narrator_of(game).objection(move.bit, game.hands[move.seat])

    def refusal(self, move: Move, objection: str) -> RuleBrokenError:
        text = move.text(type(self.game))
        return RuleBrokenError(f"move {self.made + 1}, {text} by seat {move.seat}: {objection}")

    def play(self, move: Move) -> None:
        move = self.one_copy(move)
        if objection := self.objection(move):
            raise self.refusal(move, objection)
        self.force(move)

    def force(self, move: Move) -> None:
        """Makes a move without asking whether it is legal."""
        if move.remark:
            self.game.hear(move.remark)
        if self.keeps_snapshots:
            latest = Snapshot(move.bit, tuple(self.words[:HEARD_SLOTS]), tuple(self.plays), field_values(self.game))
            self.snapshots = (*self.snapshots[1 - codes.MAX_SNAPSHOTS :], latest)
        if move.decision == "play":
            self.plays[move.seat] |= move.bit
        note_word(self.words, self.game, move.bit)
        make_move(self.game, move.bit)
        self.made += 1

    def play_through(self, deal: Deal) -> list[int]:
        """Plays and scores a whole deal."""
        return self.follow(deal).finish()

    def finish(self) -> list[int]:
        """Scores the deal, and in a match adds it to the totals."""
        game = self.game
        if not game.over:
            raise RuleBrokenError(f"the deal is unfinished: after {self.made} moves it is the turn of seat {game.turn}")
        score_deal(game)
        refuse_faulty_result(game)
        self._note_outcome(settle_deal(game) if game.in_match else deal_winners(game))
        return [int(score) for score in game.scores]

    def _note_outcome(self, winners: Seats) -> None:
        self.match_ended = self.game.in_match and winners != 0
        self.winners = [seat for seat in self.game.seats if winners >> seat & 1]
