"""Steps through a game in plain Python, on the very rules that the engine compiles, and objects to illegal moves."""

from copy import copy
from dataclasses import dataclass, field

from simcards.model.bits import position
from simcards.model.cards import CARD_NAMES, Cards, card
from simcards.model.decisions import STOP, Moves
from simcards.model.fields import by_class
from simcards.model.game import Game, decision_named
from simcards.model.steps import begin_deal, make_move, score_deal, settle_deal
from simcards.support.parsing import named


class RuleBrokenError(Exception):
    """A move or a score that the rules do not allow."""


@dataclass(frozen=True)
class Move:
    seat: int
    decision: str
    bit: Moves
    choices: int = 0  # how many moves were legal, where that is known
    remark: int = 0


@dataclass
class Deal:
    dealer: int
    hands: list[Cards]
    undealt: Cards
    moves: list[Move] = field(default_factory=list)


def move_text(game: type[Game], decision: str, bit: Moves) -> str:
    """A move as records write it."""
    kind = decision_named(game, decision)
    if kind.words:
        word = kind.words[position(bit)]
    else:
        word = "stop" if bit == STOP else CARD_NAMES[bit]
    return word if decision == "play" else f"{decision}:{word}"


@by_class
def parse_move(game: type[Game], text: str) -> tuple[str, Moves]:
    """The kind of decision, and the move's bit."""
    name, colon, word = text.rpartition(":")
    name = named("kind of move", name, [kind.name for kind in game.decisions]) if colon else "play"
    kind = decision_named(game, name)
    if kind.words:
        return name, kind.read(word)
    return name, STOP if word.strip().lower() == "stop" else card(word)


def snapshot(game: Game) -> Game:
    twin = copy(game)
    vars(twin).update({name: list(value) for name, value in vars(game).items() if isinstance(value, list)})
    return twin


class Referee:
    def __init__(self, game: Game) -> None:
        self.game = game
        self.plays = [0] * game.players  # the cards that each seat has played
        self.made = 0  # moves, in this deal
        self.winners: list[int] = []  # seats, once a match is over

    def start(self, deal: Deal) -> None:
        game = self.game
        game.clear()
        game.dealer, game.hands, game.undealt = deal.dealer, list(deal.hands), deal.undealt
        self.plays, self.made = [0] * game.players, 0
        begin_deal(game)

    def legal(self) -> Moves:
        return self.game.legal(self.game.hands[self.game.turn])

    def objection(self, move: Move) -> str | None:
        """Why a move is illegal here; None if it is legal."""
        game = self.game
        if game.over:
            return "the deal is already over"
        if move.seat != game.turn:
            return f"it is the turn of seat {game.turn}"
        if move.decision != game.decision:
            return "a card is due here" if game.decision == "play" else f"a `{game.decision}:` move is due here"
        if move.bit & self.legal():
            return None
        if move.decision == "play" and move.bit in CARD_NAMES and not move.bit & game.hands[move.seat]:
            if move.bit & game.played:
                return "that card has been played"
            return f"seat {move.seat} does not hold that card"
        return game.objection(move.bit, game.hands[move.seat])

    def complaint(self, move: Move, objection: str) -> RuleBrokenError:
        text = move_text(type(self.game), move.decision, move.bit)
        return RuleBrokenError(f"move {self.made + 1}, {text} by seat {move.seat}: {objection}")

    def play(self, move: Move) -> None:
        if objection := self.objection(move):
            raise self.complaint(move, objection)
        self.force(move)

    def force(self, move: Move) -> None:
        """Makes a move without asking whether it is legal."""
        if move.remark:
            self.game.hear(move.remark)
        if move.decision == "play":
            self.plays[move.seat] |= move.bit
        make_move(self.game, move.bit)
        self.made += 1

    def play_through(self, deal: Deal) -> list[int]:
        """Plays and scores a whole deal."""
        self.start(deal)
        for move in deal.moves:
            self.play(move)
        return self.finish()

    def finish(self) -> list[int]:
        """Scores the deal, and in a match adds it to the totals."""
        game = self.game
        if not game.over:
            raise RuleBrokenError(f"the deal is unfinished: after {self.made} moves it is the turn of seat {game.turn}")
        score_deal(game)
        if game.in_match:
            won = settle_deal(game)
            self.winners = [seat for seat in game.seats if won >> seat & 1]
        return [int(score) for score in game.scores]
