"""What happened in that one?"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Unpack

from simcards.commands.request import Flags, request
from simcards.commands.result import Result, frame
from simcards.model import cards
from simcards.model.game import Game
from simcards.present import text
from simcards.run.catalog import blaming
from simcards.run.logs import logged_games
from simcards.run.referee import Deal, Referee, move_text, snapshot
from simcards.run.setup import SCHEMA, Setup
from simcards.run.specs import label
from simcards.support.arrays import StopFlag

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class Replayed:
    """One deal or match, as it was played."""

    setup: Setup
    number: int
    deals: list[Deal]

    def _deal_record(self, referee: Referee, deal: Deal) -> dict[str, Any]:
        game, talk = referee.game, []
        referee.start(deal)
        for move in deal.moves:
            if move.remark:
                talk.append([referee.made, move.seat, game.wording(move.remark)])
            referee.force(move)
        return {
            "dealer": deal.dealer,
            "hands": [cards.names(hand) for hand in deal.hands],
            "undealt": cards.names(deal.undealt),
            "moves": [[move.seat, move_text(type(game), move.decision, move.bit)] for move in deal.moves],
            "scores": referee.finish(),
        } | ({"talk": talk} if talk else {})

    def record(self) -> dict[str, Any]:
        setup, referee = self.setup, Referee(self.setup.new_game())
        with blaming(setup.plugins):
            deals = [self._deal_record(referee, deal) for deal in self.deals]
        head = {"schema": SCHEMA, "game": setup.game, "players": setup.players, "rules": dict(setup.rules)}
        origin = {"seed": setup.seed, setup.unit: self.number, "bots": list(setup.bots)}
        if cheats := [seat for seat, player in enumerate(setup.seated) if player.cheats]:
            origin["cheats"] = cheats
        if not setup.in_match:
            return head | deals[0] | origin
        return head | {"deals": deals, "totals": referee.game.totals, "winners": referee.winners} | origin

    def story(self) -> str:
        setup, referee = self.setup, Referee(self.setup.new_game())
        lines = [
            f"{setup.title}, {setup.unit} {self.number} of seed {setup.seed}. Rules: "
            f"{text.settings(dict(setup.rules))}."
        ]
        with blaming(setup.plugins):
            for place, deal in enumerate(self.deals, 1):
                lines += ["", (f"Deal {place} of the match. " if setup.in_match else "") + f"Seat {deal.dealer} deals."]
                lines += [self._hands(deal), "", *_narrate(referee, deal), "", _scoring(referee)]
        if setup.in_match:
            lines += ["", f"The match goes to seat {text.listing(list(map(str, referee.winners)))}."]
        return "\n".join(lines)

    def _hands(self, deal: Deal) -> str:
        rows = [[seat, label(bot), _by_suit(deal.hands[seat])] for seat, bot in enumerate(self.setup.bots)]
        return text.table(
            ["seat", "bot", "hand"], rows + [["", "undealt", _by_suit(deal.undealt)]] * bool(deal.undealt), left=3
        )


def _by_suit(hand: int) -> str:
    return "   ".join(" ".join(cards.names(hand & suit)) for suit in (*cards.SUITS, cards.JOKERS) if hand & suit)


def _narrate(referee: Referee, deal: Deal) -> Iterator[str]:
    game, made, heading = referee.game, list[str](), ""
    referee.start(deal)
    yield "Moves, as seat:move"
    for move in deal.moves:
        if move.remark:
            yield f'{"":10}seat {move.seat} says: "{game.wording(move.remark)}"'
        before = snapshot(game)
        referee.force(move)
        heading = heading if made else before.heading()
        words = move_text(type(game), move.decision, move.bit)
        made.append(f"{move.seat}:{words.removeprefix(f'{heading}:')}")
        outcome = game.explain_move(move.bit, before)
        if outcome is not None or game.over:
            yield f"{heading:<9} {'  '.join(made)}" + (f"   {outcome}" if outcome else "")
            made = []


def _scoring(referee: Referee) -> str:
    game: Game = referee.game
    before, scores = list(game.totals), referee.finish()
    head, rows = ["seat", "score"], [[seat, score] for seat, score in enumerate(scores)]
    reasons = [game.explain_score(seat) for seat in game.seats]
    if game.in_match:
        head.append("total")
        for seat, total in enumerate(game.totals):
            rows[seat].append(total)
            if total != before[seat] + scores[seat]:
                reasons[seat] += f"; by the match's rule, the total goes from {before[seat]} to {total}"
    return text.table([*head, "why"], ([*row, why] for row, why in zip(rows, reasons, strict=True)), left=4)


@dataclass(frozen=True)
class Logging:
    setups: tuple[Setup]

    def __call__(self, first: int, count: int, stop: StopFlag | None) -> list[Replayed]:
        played = logged_games(self.setups[0], first, count, stop)
        return [Replayed(self.setups[0], number, deals) for number, deals in enumerate(played, first)]


def replayed(game: str, bots: str | Sequence[str], flags: Flags) -> Iterator[Replayed]:
    asked = request(game, flags, bots)
    most = 8 if asked.setup.in_match else 128
    for chunk in asked.schedule.results(Logging((asked.setup,)), asked.numbers(1), most=most):
        yield from chunk


@dataclass(frozen=True, repr=False)
class Replay(Result):
    _games: list[Replayed]

    @property
    def records(self) -> list[dict[str, Any]]:
        """As `check` reads them."""
        return [played.record() for played in self._games]

    @property
    def moves(self) -> "pl.DataFrame":
        """A row a move."""
        return frame(
            {"number": played.number, "deal_of_match": place, "seat": move.seat, "choices": move.choices}
            | {"move": move_text(played.setup.edition.game, move.decision, move.bit)}
            for played in self._games
            for place, deal in enumerate(played.deals)
            for move in deal.moves
        )

    def to_dict(self) -> list[dict[str, Any]]:
        return self.records

    def to_json(self) -> str:
        return "\n".join(map(json.dumps, self.records))

    def __str__(self) -> str:
        return "\n\n".join(played.story() for played in self._games)


def replay(game: str, *, bots: str | Sequence[str] = "random", **flags: Unpack[Flags]) -> Replay:
    """The very games that `simulate` counts with the same arguments; one, unless more are asked for."""
    return Replay(list(replayed(game, bots, flags)))
