"""Measures the list of tips and each tip in it, on games that did not choose them, and presents that."""

import math
import textwrap
from dataclasses import dataclass

from simcards.analyses.duel.contests import DUEL_CHUNK, EDGE, Contest, Payoffs, contest, gain_unit, header, heading
from simcards.catalog.setup import Setup
from simcards.learning import library
from simcards.learning.resources import training_setup
from simcards.present import text
from simcards.present.blocks import Block, Table
from simcards.present.charts import Chart, Point
from simcards.runner.runner import Trained
from simcards.scheduler.schedule import Schedule
from simcards.stats.estimates import NOTHING, Estimate, Moments, add_up, around
from simcards.support.arrays import StopFlag
from simcards.support.json_types import JsonObject

MEASURED_DEALS = 20_000
LIST, POLICY = "learned:list", "learned:policy"  # by these names, a game's own bots cannot stand in their way


@dataclass(frozen=True)
class MeasuredTip:
    text: str
    worth: Estimate  # what the list loses without it

    @property
    def is_shown_to_help(self) -> bool:
        return self.worth.low > 0


@dataclass(frozen=True)
class Strategy:
    """Edges are among random players."""

    setup: Setup
    numbers: range
    tips: tuple[MeasuredTip, ...]
    edge: Estimate
    learned_edge: Estimate
    share: Estimate  # of `learned_edge` that the list keeps

    @property
    def helps(self) -> bool:
        return bool(self.tips) and self.edge.low > 0


@dataclass(frozen=True)
class _Measuring:
    """This task plays each line-up once, for all the contests that have it."""

    contests: tuple[Contest, ...]  # the list, the policy, and the list against itself without each tip

    @property
    def setups(self) -> tuple[Setup, ...]:
        return tuple(dict.fromkeys(setup for one in self.contests for setup in one.setups))

    def __call__(self, first: int, count: int, stop: StopFlag | None) -> dict[int | str, Moments]:
        payoffs = Payoffs(first, count, stop)
        found: dict[int | str, Moments] = {place: one.moments(payoffs)[EDGE] for place, one in enumerate(self.contests)}
        (of_list, divisor), (of_policy, _) = (one.measures(payoffs)[EDGE] for one in self.contests[:2])
        return found | {"both": Moments.of(of_list + of_policy, divisor)}


def _share(of_list: Moments, of_policy: Moments, of_both: Moments) -> Estimate:
    """Estimates the ratio of two edges on the same games, by the delta method. It is unknown unless the policy's own
    edge is plain."""
    if not of_policy.estimate().low > of_policy.mean / 2 > 0:
        return NOTHING
    share = of_list.total / of_policy.total
    products = (of_both.squares - of_list.squares - of_policy.squares) / 2
    scatter = of_list.squares - 2 * share * products + share * share * of_policy.squares
    return around(float(share), math.sqrt(scatter) / of_policy.total, of_list.count)


def find_strategy(setup: Setup, numbers: range, schedule: Schedule) -> Strategy:
    plain = training_setup(setup)
    tips = library.usual_tips(plain, schedule.resources)
    shorter = {f"{LIST} without {place}": tips.without(place) for place in range(len(tips.tips))}
    policies: dict[str, Trained] = {LIST: tips, POLICY: library.usual_policy(plain, schedule.resources), **shorter}
    contests = [contest(setup, hero, "random") for hero in (LIST, POLICY)]
    contests += [contest(setup, LIST, "random", baseline=name) for name in shorter]
    with library.providing({(plain, name): trained for name, trained in policies.items()}):
        found = add_up(schedule.results(_Measuring(tuple(contests)), numbers, "Measuring tips", DUEL_CHUNK))
    measured = (MeasuredTip(text, found[place].estimate()) for place, text in enumerate(tips.sentences, 2))
    share = _share(found[0], found[1], found["both"])
    return Strategy(setup, numbers, tuple(measured), found[0].estimate(), found[1].estimate(), share)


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
        **header(found.setup, found.numbers),
        "tips": [{"text": tip.text, "worth": tip.worth.to_dict()} for tip in found.tips],
        "edge": found.edge.to_dict(),
        "learned_edge": found.learned_edge.to_dict(),
        "share": found.share.to_dict(),
        "helps": found.helps,
    }


def _is_penalty(found: Strategy) -> bool:
    return found.setup.definition.game.low_wins and not found.setup.in_match


def _unit(found: Strategy) -> str:
    return "penalty points a deal" if _is_penalty(found) else gain_unit(found.setup.unit)


def finding(found: Strategy) -> str:
    """Says what the list is worth, in a sentence or two."""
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


def _table(found: Strategy) -> Table:
    in_match, rows = found.setup.in_match, []
    for number, tip in enumerate(found.tips, 1):
        first, *rest = textwrap.wrap(tip.text, TIP_WIDTH)
        rows.append([f"{number}.", first, *text.mean_and_range(tip.worth, percent=in_match, signed=True)])
        rows += [["", line, "", ""] for line in rest]
    return Table(["", "tip", "worth", "95% interval"], rows, left=2)


def as_blocks(found: Strategy) -> list[Block]:
    if not found.tips:
        return [heading(found.setup, found.numbers), finding(found)]
    worth = f"A tip's worth is how much worse its follower does without it, in {_unit(found)}."
    if doubtful := [str(number) for number, tip in enumerate(found.tips, 1) if not tip.is_shown_to_help]:
        worth += f"\nThese games do not show that tip {text.listing(doubtful, 'or')} helps."
    return [heading(found.setup, found.numbers), finding(found), _table(found), f"{HOW_TO_READ}\n{worth}"]


def chart(found: Strategy) -> Chart:
    tips = [
        Point(textwrap.fill(f"{number}. {tip.text}", LABEL_WIDTH), tip.worth)
        for number, tip in enumerate(found.tips, 1)
    ]
    points = (Point("learned", found.learned_edge), Point("the whole list", found.edge), *tips)
    unit = f"{gain_unit(found.setup.unit)} gained among random players, with 95% intervals"
    return Chart("What the list gains, and what each tip adds to it", unit, points, found.setup.in_match, reference=0)
