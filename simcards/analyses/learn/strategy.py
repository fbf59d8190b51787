"""Measures the list of tips and each tip in it, on games that did not choose them, and presents that."""

import math
import textwrap
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from simcards.analyses.duel.contests import (
    AIM_NOTES,
    DUEL_CHUNK,
    EDGE,
    GAIN,
    Contest,
    Payoffs,
    contest,
    gain_unit,
    header,
    heading,
)
from simcards.catalog.setup import Setup, Stake
from simcards.learning import library
from simcards.learning.resources import training_setup
from simcards.present import text
from simcards.present.blocks import Block, Table
from simcards.present.charts import Chart, Point
from simcards.present.result import Plottable, frame
from simcards.runner.runner import Trained
from simcards.scheduler.schedule import Schedule
from simcards.stats.estimates import NOTHING, Estimate, Moments, add_up, around
from simcards.support.arrays import StopFlag
from simcards.support.json_types import JsonObject

if TYPE_CHECKING:
    import polars as pl


LIST, POLICY = "learned:list", "learned:policy"  # by these names, a game's own bots cannot stand in their way

TIP_WIDTH = 72  # characters, in a table
LABEL_WIDTH = 48  # and in a chart
LITTLE = 0.5  # of the policy's gain: a list that keeps less leaves out most of what matters
HOW_TO_READ = (
    "Go down the list. Each tip that applies narrows the moves that the earlier ones have left; skip one that would "
    "leave none. Any move that remains will do."
)


@dataclass(frozen=True)
class MeasuredTip:
    text: str
    worth: Estimate  # what the list loses without it

    @property
    def is_shown_to_help(self) -> bool:
        return self.worth.low > 0

    def to_dict(self) -> JsonObject:
        return {"text": self.text, "worth": self.worth.to_dict()}


@dataclass(frozen=True, repr=False)
class StrategyResult(Plottable):
    _setup: Setup
    _numbers: range
    _tips: tuple[MeasuredTip, ...]
    gain: Estimate  # of the list, among random players, in what the bots aim at
    _learned_gain: Estimate
    edge: Estimate  # the same in its own result
    _learned_edge: Estimate
    share: Estimate  # of the gain of `learned` that the list keeps

    @property
    def count(self) -> int:
        return len(self._numbers)

    @property
    def tips(self) -> "pl.DataFrame":
        """The tips in order, each with what the list loses without it."""
        return frame({"text": tip.text, **tip.worth.to_dict()} for tip in self._tips)

    @property
    def helpful_tips(self) -> tuple[MeasuredTip, ...]:
        """All the tips if the list is shown to help, and otherwise none."""
        return self._tips if self.gain.low > 0 else ()

    @property
    def _is_penalty(self) -> bool:
        return self._setup.definition.game.low_wins and self._setup.stake is Stake.POINTS

    @property
    def _unit(self) -> str:
        return "penalty points a deal" if self._is_penalty else gain_unit(self._setup)

    @property
    def finding(self) -> str:
        """What the list is worth, in a sentence or two."""
        scale, unit = 100 if self._setup.in_match else 1, self._unit
        verb = "saves" if self._is_penalty else "gains"
        learned = f"{text.quoted(self._learned_gain * scale, signed=True)} {unit}"
        if not self._tips and self._learned_gain.low > 0:
            return f"No short list of tips was found to help, although learned {verb} {learned} among random players."
        if not self._tips:
            return f"No short list of tips was found to help. Nor does learned clearly beat random play: {learned}."
        these = "this tip" if len(self._tips) == 1 else f"these {len(self._tips)} tips"
        if not self.helpful_tips:
            worth = f"{text.quoted(self.gain * scale, signed=True)} {unit}"
            return f"These games do not show that a short list helps: among random players, {these} came to {worth}."
        gain = f"Among random players, whoever follows {these} {verb} {text.quoted(self.gain * scale)} {unit}."
        if not self.share.is_known:
            return f"{gain} The gain of learned, {learned}, is too unsure to compare that with."
        kept = f"{gain} That is {text.quoted(self.share, percent=True)} of what learned {verb}."
        if self.share.low > 1:
            return f"{kept} The tips prey on random play, which learned does not try to do; it may well beat them."
        return f"{kept} So most of the skill fits in no short list." if self.share.high < LITTLE else kept

    def to_dict(self) -> JsonObject:
        return {
            **header(self._setup, self._numbers),
            "tips": [tip.to_dict() for tip in self._tips],
            "gain": self.gain.to_dict(),
            "learned_gain": self._learned_gain.to_dict(),
            "edge": self.edge.to_dict(),
            "learned_edge": self._learned_edge.to_dict(),
            "share": self.share.to_dict(),
            "helps": bool(self.helpful_tips),
        }

    def _caption(self) -> str:
        return heading(self._setup, self._numbers)

    def _blocks(self) -> list[Block]:
        opening = [self._caption(), self.finding, AIM_NOTES.get(self._setup.stake, "")]
        if not self._tips:
            return [*opening]
        rows = []
        for number, tip in enumerate(self._tips, 1):
            first, *rest = textwrap.wrap(tip.text, TIP_WIDTH)
            rows.append([f"{number}.", first, *text.mean_and_range(tip.worth, self._setup.in_match, signed=True)])
            rows += [["", line, "", ""] for line in rest]
        key = f"{HOW_TO_READ}\nA tip's worth is how much worse its follower does without it, in {self._unit}."
        if doubtful := [str(number) for number, tip in enumerate(self._tips, 1) if not tip.is_shown_to_help]:
            key += f"\nThese games do not show that tip {text.listing(doubtful, 'or')} helps."
        return [*opening, Table(["", "tip", "worth", "95% interval"], rows, left=2), key]

    def _charts(self) -> list[Chart]:
        points = [Point("learned", self._learned_gain), Point("the whole list", self.gain)]
        for number, tip in enumerate(self._tips, 1):
            points.append(Point(textwrap.fill(f"{number}. {tip.text}", LABEL_WIDTH), tip.worth))
        title = "What the list gains, and what each tip adds to it"
        unit = f"{gain_unit(self._setup)} gained among random players, with 95% intervals"
        return [Chart(title, unit, points, self._setup.in_match, reference=0)]


@dataclass(frozen=True)
class _Measuring:
    """A task that plays each line-up once, for all the contests that have it.

    It sums each contest's gain under its place, and the edges of the list and the policy under their names.
    """

    contests: tuple[Contest, ...]  # the list, the policy, and the list against itself without each tip

    @property
    def setups(self) -> tuple[Setup, ...]:
        return tuple(dict.fromkeys(setup for one in self.contests for setup in one.setups))

    def __call__(self, first: int, count: int, stop: StopFlag | None) -> dict[int | str, Moments]:
        payoffs = Payoffs(first, count, stop)
        found: dict[int | str, Moments] = {place: one.moments(payoffs, GAIN) for place, one in enumerate(self.contests)}
        found |= {one.hero: one.moments(payoffs, EDGE) for one in self.contests[:2]}
        (of_list, divisor), (of_policy, _) = (one.measure(payoffs, GAIN) for one in self.contests[:2])
        return found | {"both": Moments.of(of_list + of_policy, divisor)}


def _share(of_list: Moments, of_policy: Moments, of_both: Moments) -> Estimate:
    """Estimates the ratio of two gains on the same games, by the delta method. It is unknown unless the policy's own
    gain is plain."""
    if not of_policy.estimate().low > of_policy.mean / 2 > 0:
        return NOTHING
    share = of_list.total / of_policy.total
    products = (of_both.squares - of_list.squares - of_policy.squares) / 2
    scatter = of_list.squares - 2 * share * products + share * share * of_policy.squares
    return around(float(share), math.sqrt(scatter) / of_policy.total, of_list.count)


def find_strategy(setup: Setup, numbers: range, schedule: Schedule) -> StrategyResult:
    plain = training_setup(setup)
    tips = library.usual_tips(plain, schedule.resources)
    shorter = {f"{LIST} without {place}": tips.without(place) for place in range(len(tips.tips))}
    policies: dict[str, Trained] = {LIST: tips, POLICY: library.usual_policy(plain, schedule.resources), **shorter}
    scalar = replace(setup, lanes=False)  # the lists sit as policies do, but cannot play in lanes
    contests = [contest(scalar, hero, "random") for hero in (LIST, POLICY)]
    contests += [contest(scalar, LIST, "random", baseline=name) for name in shorter]
    with library.providing({(plain, name): trained for name, trained in policies.items()}):
        found = add_up(schedule.results(_Measuring(tuple(contests)), numbers, "Measuring tips", DUEL_CHUNK))
    measured = (MeasuredTip(text, found[place].estimate()) for place, text in enumerate(tips.sentences, 2))
    share = _share(found[0], found[1], found["both"])
    gain, learned_gain, edge, learned_edge = (found[key].estimate() for key in (0, 1, LIST, POLICY))
    return StrategyResult(setup, numbers, tuple(measured), gain, learned_gain, edge, learned_edge, share)
