"""Advice as JSON and in words."""

from dataclasses import asdict, field
from functools import cached_property
from typing import cast

from simcards.analyses.advise.advice import Advice
from simcards.analyses.advise.reasons import Reasons, TrickOdds, find_reasons
from simcards.catalog.setup import Stake
from simcards.catalog.specs import label
from simcards.present import text
from simcards.present.blocks import Block, Group, Table
from simcards.present.result import Frame, Result, frame
from simcards.records.positions import moves_as_typed
from simcards.records.reading import Record
from simcards.stats.estimates import finite
from simcards.support.json_types import JsonObject

UNITS = {
    Stake.POINTS: "points",
    Stake.SHARED: "points",
    Stake.LEAD: "points of the lead over the rivals",
    Stake.MATCH: "percentage points of the chance to win the match",
    Stake.ADVISED: "units of the game's own aim",
}

STAKE_HEADINGS = {  # these get a column
    Stake.LEAD: "lead over the rivals",
    Stake.MATCH: "chance to win the match",
    Stake.ADVISED: "the game's own aim",
}


def amount(value: float, stake: Stake) -> str:
    """Returns an amount of what a search plays for, to two digits."""
    figure = value * 100 if stake is Stake.MATCH else value
    return f"{text.number(figure, text.places_for(figure))} {UNITS[stake]}"


def _share(share: float) -> str:
    return {0.0: "none", 1.0: "all"}.get(share, f"{min(max(share, 0.01), 0.99):.0%}")


def _trick_clauses(move: str, odds: TrickOdds) -> list[str]:
    taking = f"{move} takes the trick in {_share(odds.chance)} of {odds.tries} tries"
    if odds.partner_chance:
        taking += f", and a partner does in {_share(odds.partner_chance)}"
    if not odds.gain:
        return [taking]
    worth = amount(abs(odds.gain), Stake.POINTS)
    return [taking, f"on average the trick {'brings' if odds.gain > 0 else 'costs'} its taker {worth}"]


def _comparison(advice: Advice) -> str:
    best, *others = advice.values
    if not others:
        return "it is the only legal move"
    chosen = next(value for value in advice.values if value.move == advice.move)
    if not chosen.close:
        loss = amount(best.mean - chosen.mean, advice.stake)
        return f"by {label(advice.valued_by)}'s values it trails {best.move} by {loss}"
    if chosen is not best:
        return f"it does about as well as {best.move}"
    if rival := next((value for value in others if not value.close), None):
        gain = amount(best.mean - rival.mean, advice.stake)
        return f"it beats {rival.move}{'' if advice.within_noise else ', the next best,'} by {gain}"
    return "no other move does clearly worse"


class AdviseResult(Result):
    _advice: Advice
    _typed: Record | None = field(default=None, compare=False)  # the position that the flags came to

    @cached_property
    def _reasons(self) -> Reasons:
        """The reasons, found on first use: they take playouts of their own, and a program may want only the move."""
        return find_reasons(self._advice)

    @property
    def why(self) -> str:
        """The reasons for the move, in a line."""
        advice, trick, tip = self._advice, self._reasons.trick, self._reasons.tip
        line = "; ".join([*(_trick_clauses(advice.move, trick) if trick else ()), _comparison(advice)]) + "."
        return f'{line} It {"follows" if tip.followed else "is an exception to"} the tip "{tip.text}"' if tip else line

    @property
    def seat(self) -> int:
        return self._advice.seat

    @property
    def move(self) -> str:
        return self._advice.move

    @property
    def values(self) -> Frame:
        """Every legal move, best first."""
        return frame(self._values_json())

    @property
    def within_noise(self) -> bool:
        """Whether the top moves are too close to tell apart."""
        return self._advice.within_noise

    def _values_json(self) -> list[JsonObject]:
        stake, rows = self._advice.stake, []
        for value in self._advice.values:
            row: JsonObject = {"move": value.move, "mean": value.points.mean, "stderr": finite(value.points.stderr)}
            if stake in STAKE_HEADINGS:
                row[stake.key] = value.mean
            rows.append(row | {"playouts": value.points.count})
        return rows

    def to_dict(self) -> JsonObject:
        advice, bot = self._advice, self._advice.setup.bots[0]
        found: JsonObject = {
            **advice.setup.header(advice.values[0].points.count),
            "seat": advice.seat,
            "move": advice.move,
            "values": self._values_json(),
            "within_noise": advice.within_noise,
            "close": advice.close,
            "bot": bot,
            "cheats": label(bot) != bot,
            "valued_by": advice.valued_by,
            "why": self.why,
            "correlated": advice.is_correlated,
            **asdict(self._reasons),
        }
        return found if self._typed is None else found | {"position": cast(JsonObject, self._typed)}

    def _table(self) -> Table:
        advice, stake = self._advice, self._advice.stake
        head = ["move", "mean penalty" if advice.setup.definition.game.low_wins else "mean score", "stderr"]
        rows = [
            [value.move, text.number(value.points.mean), text.number(value.points.stderr)] for value in advice.values
        ]
        if stake in STAKE_HEADINGS:
            head.append(STAKE_HEADINGS[stake])
            for row, value in zip(rows, advice.values, strict=True):
                row.append(f"{value.mean:.1%}" if stake is Stake.MATCH else text.number(value.mean, signed=True))
        return Table(head, rows)

    def _blocks(self) -> list[Block]:
        advice, setup = self._advice, self._advice.setup
        title = setup.title + text.aim_note(setup.aim)
        answer = f"{title}: {label(setup.bots[0])} plays {advice.move} for seat {advice.seat}."
        playouts = advice.values[0].points.count
        notes = [f"Each value is this deal's, from {playouts:,} playouts by {label(advice.valued_by)}."]
        if advice.within_noise:
            notes.append(f"{text.listing(advice.close)} are within noise of each other.")
        if advice.is_correlated:
            notes.append(
                "Few deals fit the play, so a Markov chain found them. They are alike, and the errors too small."
            )
        if self._typed is not None:
            notes.append(f"Seat {self._typed['dealer']} dealt.")
            if moves := moves_as_typed(self._typed):
                notes[-1] += f" The moves, as seat:move: {moves}"
        return [Group(answer, f"Why: {self.why}"), self._table(), Group(*notes)]
