"""Advice as JSON and in words."""

import math

from simcards.analyses.advise.advice import Advice, MoveValue, Stake
from simcards.analyses.advise.reasons import Reasons, TrickOdds
from simcards.catalog.specs import label
from simcards.present import text
from simcards.present.blocks import Block, Group, Table
from simcards.stats.estimates import finite
from simcards.support.json_types import JsonObject

UNITS = {
    Stake.POINTS: "points",
    Stake.LEAD: "points of the lead over the rivals",
    Stake.MATCH: "percentage points of the chance to win the match",
    Stake.OWN_AIM: "units of the game's own aim",
}


def amount(value: float, stake: Stake) -> str:
    """Returns an amount of what a search plays for, to two digits."""
    figure = value * 100 if stake is Stake.MATCH else value
    places = max(1 - math.floor(math.log10(abs(figure))), 0) if figure else 0
    return f"{text.number(figure, places)} {UNITS[stake]}"


def _share(times: int, tries: int) -> str:
    if times in (0, tries):
        return "all" if times else "none"
    return f"{min(max(times / tries, 0.01), 0.99):.0%}"


def _trick_clauses(move: str, odds: TrickOdds) -> list[str]:
    taking = f"{move} takes the trick in {_share(odds.taken, odds.tries)} of {odds.tries} tries"
    if odds.taken_by_partners:
        taking += f", and a partner does in {_share(odds.taken_by_partners, odds.tries)}"
    if odds.gain is None:
        return [taking]
    if not odds.gain:
        return [taking, "the trick held no points"]
    worth = amount(abs(odds.gain), Stake.POINTS)
    return [taking, f"on average the trick {'brings' if odds.gain > 0 else 'costs'} its taker {worth}"]


def _comparison(advice: Advice) -> str:
    best, *others = advice.values
    if not others:
        return "it is the only legal move"
    chosen = next(value for value in advice.values if value.move == advice.move)
    if not chosen.close:
        return f"by {label(advice.valued_by)}'s values it trails {best.move} by {amount(chosen.behind, advice.stake)}"
    if chosen is not best:
        return f"it does about as well as {best.move}"
    if rival := next((value for value in others if not value.close), None):
        gain = amount(rival.behind, advice.stake)
        return f"it beats {rival.move}{'' if advice.within_noise else ', the next best,'} by {gain}"
    return "no other move does clearly worse"


def why(advice: Advice, reasons: Reasons) -> str:
    clauses = [*(_trick_clauses(advice.move, reasons.trick) if reasons.trick else ()), _comparison(advice)]
    line = f"{'; '.join(clauses)}."
    if reasons.tip:
        line += f' It {"follows" if reasons.tip.is_followed else "is an exception to"} the tip "{reasons.tip.text}"'
    return line


def _reasons_json(advice: Advice, reasons: Reasons) -> JsonObject:
    odds, tip = reasons.trick, reasons.tip
    trick: JsonObject | None = None
    if odds:
        shares = {"chance": odds.taken / odds.tries, "partner_chance": odds.taken_by_partners / odds.tries}
        trick = {**shares, "gain": odds.gain, "tries": odds.tries}
    return {
        "why": why(advice, reasons),
        "trick": trick,
        "tip": {"text": tip.text, "followed": tip.is_followed} if tip else None,
    }


def value_json(value: MoveValue) -> JsonObject:
    found: JsonObject = {"move": value.move, "mean": value.points.mean, "stderr": finite(value.points.stderr)}
    if value.lead is not None:
        found["lead"] = value.lead
    if value.win_chance is not None:
        found["win_chance"] = value.win_chance
    return found | {"playouts": value.points.count}


def as_json(advice: Advice, reasons: Reasons) -> JsonObject:
    bot = advice.setup.bots[0]
    return advice.setup.header(advice.values[0].points.count) | {
        "seat": advice.seat,
        "move": advice.move,
        "values": [value_json(value) for value in advice.values],
        "within_noise": advice.within_noise,
        "close": advice.close,
        "bot": bot,
        "cheats": label(bot) != bot,
        "valued_by": advice.valued_by,
        **_reasons_json(advice, reasons),
    }


def _row(value: MoveValue) -> list[str]:
    row = [value.move, text.number(value.points.mean), text.number(value.points.stderr)]
    if value.lead is not None:
        row.append(text.number(value.lead, signed=True))
    return row if value.win_chance is None else [*row, f"{value.win_chance:.1%}"]


def as_blocks(advice: Advice, reasons: Reasons, last_note: str = "") -> list[Block]:
    setup, best = advice.setup, advice.values[0]
    head = ["move", "mean penalty" if setup.definition.game.low_wins else "mean score", "stderr"]
    if best.lead is not None:
        head.append("lead over the rivals")
    if best.win_chance is not None:
        head.append("chance to win the match")
    notes = [f"Each value is this deal's, from {best.points.count:,} playouts by {label(advice.valued_by)}."]
    if advice.within_noise:
        notes.append(f"{text.listing(advice.close)} are within noise of each other.")
    answer = f"{setup.title}: {label(setup.bots[0])} plays {advice.move} for seat {advice.seat}."
    table = Table(head, map(_row, advice.values))
    return [Group(answer, f"Why: {why(advice, reasons)}"), table, Group(*notes, last_note)]
