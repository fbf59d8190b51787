"""A list of tips as JSON, text and a chart."""

import math
import textwrap

from simcards.analyses.duel import contests_output
from simcards.analyses.learn.strategy import Strategy
from simcards.present import text
from simcards.present.charts import Chart, Point
from simcards.support.json_types import JsonObject

TIP_WIDTH = 72  # characters, in a table
LABEL_WIDTH = 48  # and in a chart
LITTLE = 0.5  # of the policy's edge: a list that keeps less leaves out most of what matters
HOW_TO_READ = (
    "Go down the list. Each tip that applies narrows the moves that the earlier ones have left; skip one that would "
    "leave none. Any move that remains will do."
)


def tip_rows(found: Strategy) -> list[JsonObject]:
    return [{"text": tip.text, **tip.worth.to_dict()} for tip in found.tips]


def as_json(found: Strategy) -> JsonObject:
    return {
        **contests_output.header(found.setup, found.numbers),
        "tips": [{"text": tip.text, "worth": tip.worth.to_dict()} for tip in found.tips],
        "edge": found.edge.to_dict(),
        "learned_edge": found.learned_edge.to_dict(),
        "share": found.share.to_dict(),
        "helps": found.helps,
    }


def heading(found: Strategy) -> str:
    return contests_output.heading(found.setup, found.numbers)


def _is_penalty(found: Strategy) -> bool:
    return found.setup.definition.game.low_wins and not found.setup.in_match


def _unit(found: Strategy) -> str:
    return "penalty points a deal" if _is_penalty(found) else contests_output.gain_unit(found.setup.unit)


def finding(found: Strategy) -> str:
    """What the list is worth, in a sentence or two."""
    scale, unit = 100 if found.setup.in_match else 1, _unit(found)
    verb = "saves" if _is_penalty(found) else "gains"
    learned = f"{text.quoted(found.learned_edge * scale, signed=True)} {unit}"
    if not found.tips and found.learned_edge.low > 0:
        return f"No short list of tips was found to help, although learned {verb} {learned} among random players."
    if not found.tips:
        return f"No short list of tips was found to help. Nor does learned clearly beat random play: {learned}."
    these = "this tip" if len(found.tips) == 1 else f"these {len(found.tips)} tips"
    edge = f"{text.quoted(found.edge * scale, signed=True)} {unit}"
    if not found.helps:
        return f"These games do not show that a short list helps: among random players, {these} came to {edge}."
    gain = f"Among random players, whoever follows {these} {verb} {text.quoted(found.edge * scale)} {unit}."
    if math.isnan(found.share.mean):
        return f"{gain} The edge of learned, {learned}, is too unsure to compare that with."
    kept = f"That is {text.quoted(found.share, percent=True)} of what learned {verb}."
    if found.share.low > 1:
        return f"{gain} {kept} The tips prey on random play, which learned does not try to do; it may well beat them."
    return f"{gain} {kept}" + (" So most of the skill fits in no short list." if found.share.high < LITTLE else "")


def _table(found: Strategy) -> str:
    in_match, rows = found.setup.in_match, []
    for number, tip in enumerate(found.tips, 1):
        first, *rest = textwrap.wrap(tip.text, TIP_WIDTH)
        rows.append([f"{number}.", first, *text.mean_and_range(tip.worth, percent=in_match, signed=True)])
        rows += [["", line, "", ""] for line in rest]
    return text.table(["", "tip", "worth", "95% interval"], rows, left=2)


def as_text(found: Strategy) -> str:
    if not found.tips:
        return f"{heading(found)}\n\n{finding(found)}"
    worth = f"A tip's worth is how much worse its follower does without it, in {_unit(found)}."
    if doubtful := [str(number) for number, tip in enumerate(found.tips, 1) if not tip.is_shown_to_help]:
        worth += f"\nThese games do not show that tip {text.listing(doubtful, 'or')} helps."
    return "\n\n".join([heading(found), finding(found), _table(found), f"{HOW_TO_READ}\n{worth}"])


def chart(found: Strategy) -> Chart:
    tips = [
        Point(textwrap.fill(f"{number}. {tip.text}", LABEL_WIDTH), tip.worth)
        for number, tip in enumerate(found.tips, 1)
    ]
    points = (Point("learned", found.learned_edge), Point("the whole list", found.edge), *tips)
    unit = f"{contests_output.gain_unit(found.setup.unit)} gained among random players, with 95% intervals"
    return Chart("What the list gains, and what each tip adds to it", unit, points, found.setup.in_match, reference=0)
