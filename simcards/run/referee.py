"""Steps through a game in plain Python, on the very rules that the engine compiles, and objects to illegal moves."""

import re
from copy import copy
from dataclasses import dataclass, field

from simcards.engine import job as codes
from simcards.model.bits import position
from simcards.model.cards import CARD_NAMES, Cards, card
from simcards.model.fields import by_class
from simcards.model.game import STOP, Decision, Game, Moves, begin_deal, make_move, score_deal, settle_deal
from simcards.support.errors import InputError, brief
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


def decision_named(game: type[Game], name: str) -> Decision:
    return next(kind for kind in game.decisions if kind.name == name)


def move_text(game: type[Game], decision: str, bit: Moves) -> str:
    kind = decision_named(game, decision)
    word = kind.words[position(bit)] if kind.words else "stop" if bit == STOP else CARD_NAMES[bit]
    return word if decision == "play" else f"{decision}:{word}"


_SUIT_SPELLINGS = dict(zip(("♣", "♦", "♥", "♠", "clubs", "diamonds", "hearts", "spades"), "CDHSCDHS", strict=True))


@by_class
def parse_move(game: type[Game], text: str) -> tuple[str, Moves]:
    """The kind of decision, and the move's bit."""
    name, colon, word = text.rpartition(":")
    kind = decision_named(
        game, named("kind of move", name, [kind.name for kind in game.decisions]) if colon else "play"
    )
    if not kind.words:
        return kind.name, STOP if word.strip().lower() == "stop" and kind.name == "play" else card(word)
    suit = _SUIT_SPELLINGS.get(re.sub("[\ufe0e\ufe0f ]", "", word.lower()))
    return kind.name, 1 << kind.words.index(named(kind.name, suit if suit in kind.words else word, kind.words))


def snapshot(game: Game) -> Game:
    twin = copy(game)
    vars(twin).update({name: list(value) for name, value in vars(game).items() if isinstance(value, list)})
    return twin


class Referee:
    def __init__(self, game: Game) -> None:
        self.game = game
        self.plays = [0] * game.players
        self.made = 0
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
            return (
                "that card has been played" if move.bit & game.played else f"seat {move.seat} does not hold that card"
            )
        return game.objection(move.bit, game.hands[move.seat])

    def complaint(self, move: Move, objection: str) -> RuleBrokenError:
        text = move_text(type(self.game), move.decision, move.bit)
        return RuleBrokenError(f"move {self.made + 1}, {text} by seat {move.seat}: {objection}")

    def play(self, move: Move) -> None:
        if objection := self.objection(move):
            raise self.complaint(move, objection)
        self.force(move)

    def force(self, move: Move) -> None:
        if move.remark:
            self.game.hear(move.remark)
        if move.decision == "play":
            self.plays[move.seat] |= move.bit
        make_move(self.game, move.bit)
        self.made += 1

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


def logged_move(entry: int, decision: str) -> Move:
    seat, choices = entry >> codes.LOG_SEAT & 7, entry >> codes.LOG_CHOICES & 127
    return Move(seat, decision, 1 << (entry & 63), choices, entry >> codes.LOG_REMARK)


def read_log(game: Game, log: list[int]) -> list[Deal]:
    """The deals of one game, from the engine's log of it. Plays `game` through them to learn where each ends."""
    referee, deals, words = Referee(game), [], iter(log[1 : log[0]])
    try:
        for first_hand in words:
            hands = [first_hand, *(next(words) for _ in range(game.players - 1))]
            deal = Deal(game.next_dealer() if game.deals else 0, hands, game.cards & ~sum(hands))
            referee.start(deal)
            while not game.over:
                deal.moves.append(logged_move(next(words), game.decision))
                referee.play(deal.moves[-1])
            referee.finish()
            deals.append(deal)
    except (RuleBrokenError, StopIteration) as error:
        cause = brief(str(error) or "it goes on after the end", 120)
        raise InputError(
            f"{game.name} plays differently as Python than compiled: {cause}. Run `simcards verify`."
        ) from None
    return deals
