"""A lesson as JSON, text and a chart."""

from simcards.analyses import seating
from simcards.analyses.duel import contests_output
from simcards.analyses.learn.learning import Lesson
from simcards.catalog.specs import label
from simcards.present import text
from simcards.present.charts import Chart, Point
from simcards.stats.estimates import Estimate
from simcards.support.json_types import JsonObject


def curve_rows(lesson: Lesson) -> list[JsonObject]:
    return [{"deals": stage.deals, **stage.edge.to_dict()} for stage in lesson.curve]


def as_json(lesson: Lesson, out: str | None) -> JsonObject:
    return {
        **contests_output.header(lesson.setup, lesson.numbers),
        "count": lesson.policy.deals,
        "deals": lesson.policy.deals,
        "measured_on": len(lesson.numbers),
        "against": lesson.course.against,
        "field": lesson.field,
        "edge": lesson.edge.to_dict(),
        "curve": [{"deals": stage.deals, "edge": stage.edge.to_dict()} for stage in lesson.curve],
        "late_gain": lesson.late_gain.to_dict(),
        "still_improving": lesson.still_improving,
        "out": out,
    }


def heading(lesson: Lesson) -> str:
    setup = lesson.setup
    header = setup.header(lesson.policy.deals) | {"unit": "deal"}
    first, *rest = text.heading(setup.title, header, low_wins=False).splitlines()
    way = f"among {label(lesson.field)} players" if lesson.course.against else "by self-play"
    first += f"; learned {way}{' in matches' if setup.in_match else ''}"
    return seating.with_sides("\n".join([first, *rest]), setup.sides)


def _gain(lesson: Lesson, estimate: Estimate) -> str:
    if lesson.setup.in_match:
        return f"{text.quoted(estimate * 100, signed=True)} {contests_output.gain_unit('match')}"
    return f"{text.quoted(estimate, signed=True)} {contests_output.gain_unit('deal')}"


def _finding(lesson: Lesson) -> str:
    field, games = label(lesson.field), text.games(len(lesson.numbers), lesson.setup.unit)
    edge = (
        f"In place of one {field} player, the new policy gains {_gain(lesson, lesson.edge)}, on {games} it had not met."
    )
    if lesson.edge.low <= 0:
        return f"It has not clearly learned to beat {field}. {edge}"
    if lesson.course.against:
        return f"The bot {field} can be exploited. {edge} A better answer to it might gain more."
    return f"It has learned to beat random play. {edge}"


def _falling_curve(lesson: Lesson) -> list[str]:
    if lesson.course.against or not any(stage.edge.low > lesson.edge.high for stage in lesson.curve):
        return []
    return [
        "An earlier stage won more from random players. That is usual where players bet or bid: "
        "it learns to hold its own against good ones, and not to fleece bad ones."
    ]


def progress(lesson: Lesson) -> str:
    """Whether more training would help."""
    gain = f"Its edge over a policy with a quarter of the training is {_gain(lesson, lesson.late_gain)}."
    if lesson.still_improving:
        return f"It was still improving, so more --{lesson.setup.units} may make it stronger. {gain}"
    return f"It shows no clear sign that it was still improving. {gain}"


def _use(lesson: Lesson, out: str | None) -> str:
    if out:
        return f"It is stored, and plays as the bot learned:{out}."
    if lesson.is_usual:
        return "It plays as the bot learned."
    return "It was not kept. To play with it, add --out FILE and use the bot learned:FILE."


def as_text(lesson: Lesson, out: str | None) -> str:
    in_match = lesson.setup.in_match
    head = ["deals of training", f"edge among {label(lesson.field)}", "95% interval"]
    rows = [
        [f"{stage.deals:,}", *text.mean_and_range(stage.edge, percent=in_match, signed=True)] for stage in lesson.curve
    ]
    sentences = "\n".join([_finding(lesson), progress(lesson), *_falling_curve(lesson)])
    return "\n\n".join([heading(lesson), sentences, text.table(head, rows, left=0), _use(lesson, out)])


def chart(lesson: Lesson) -> Chart:
    points = tuple(Point(str(stage.deals), stage.edge) for stage in lesson.curve)
    title = f"What it gains among {label(lesson.field)} players as it learns"
    unit = f"{contests_output.gain_unit(lesson.setup.unit)}, with 95% intervals"
    return Chart(title, unit, points, percent=lesson.setup.in_match, along="deals of training", logarithmic=True)
