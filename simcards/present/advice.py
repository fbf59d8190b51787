"""Advice as JSON and text."""

from simcards.experiments.advice import Advice, MoveValue
from simcards.present import text
from simcards.run.specs import label
from simcards.stats.estimates import finite
from simcards.support.json_types import JsonObject


def value_json(value: MoveValue) -> JsonObject:
    found: JsonObject = {"move": value.move, "mean": value.points.mean, "stderr": finite(value.points.stderr)}
    if value.lead is not None:
        found["lead"] = value.lead
    if value.win_chance is not None:
        found["win_chance"] = value.win_chance
    return found | {"playouts": value.points.count}


def as_json(advice: Advice) -> JsonObject:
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
    }


def _row(value: MoveValue) -> list[str]:
    row = [value.move, text.number(value.points.mean), text.number(value.points.stderr)]
    if value.lead is not None:
        row.append(text.number(value.lead, signed=True))
    return row if value.win_chance is None else [*row, f"{value.win_chance:.1%}"]


def as_text(advice: Advice) -> str:
    setup, best = advice.setup, advice.values[0]
    head = ["move", "mean penalty" if setup.edition.game.low_wins else "mean score", "stderr"]
    if best.lead is not None:
        head.append("lead over the rivals")
    if best.win_chance is not None:
        head.append("chance to win the match")
    notes = [f"Each value is this deal's, from {best.points.count:,} playouts by {label(advice.valued_by)}."]
    if advice.within_noise:
        notes.append(f"{text.listing(advice.close)} are within noise of each other.")
    answer = f"{setup.title}: {label(setup.bots[0])} plays {advice.move} for seat {advice.seat}."
    return "\n\n".join([answer, text.table(head, map(_row, advice.values)), "\n".join(notes)])
