"""Measures the list of tips and each tip in it, on games that did not choose them, and presents that."""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from simcards.analyses.duel.contests import (
    DUEL_CHUNK,
    EDGE,
    GAIN,
    SUCCESS,
    Measurement,
    Payoffs,
    aim_scale,
    contest,
    gain_limits,
    gain_unit,
    header,
)
from simcards.catalog.description import Side
from simcards.catalog.setup import Setup
from simcards.learning import library
from simcards.learning.resources import training_setup
from simcards.present import text
from simcards.present.blocks import Block, Group, Table
from simcards.present.charts import Chart, Point
from simcards.present.result import Frame, frame
from simcards.runner.runner import Trained
from simcards.scheduler.schedule import Schedule
from simcards.stats.estimates import NOTHING, SHARE, Estimate, Moments, around
from simcards.support.json_types import JsonObject
from simcards.support.sums import add_up

LIST, POLICY = "learned:list", "learned:policy"  # by these names, a game's own bots cannot stand in their way
RANDOM = "random"
RATED = {RANDOM: RANDOM, "tips": LIST, "learned": POLICY}  # without rivals, these get a rate of success

LONGER_CHUNKS = 16  # than usual, since each of some fifty line-ups is seated anew in every chunk
TIP_WIDTH = 72  # characters, in a table
LABEL_WIDTH = 48  # and in a chart
HOW_TO_READ = (
    "Go down the list. Each tip that applies narrows the moves that the earlier ones have left; skip one that would "
    "leave none. Any move that remains will do."
)


@dataclass(frozen=True)
class MeasuredTip:
    text: str
    worth: Estimate  # what the list loses without it, among `learned`

    def to_dict(self) -> JsonObject:
        return {"text": self.text, "worth": self.worth.to_dict()}


def tips_table(tips: Sequence[MeasuredTip], width: int = TIP_WIDTH, percent: bool = False, indent: str = "") -> Block:
    rows = []
    for number, tip in enumerate(tips, 1):
        first, *rest = textwrap.wrap(tip.text, width)
        rows.append([f"{number}.", first, *text.mean_and_range(tip.worth, percent, signed=True)])
        rows += [["", line, "", ""] for line in rest]
    return Table(["", "tip", "worth", "95% interval"], rows, left=2, indent=indent) if rows else ""


@dataclass(frozen=True)
class Standing:
    """What the list and `learned` gain over random play among some players, in what the bots aim at."""

    gain: Estimate
    learned_gain: Estimate
    share: Estimate  # of the second that the first is

    def to_dict(self) -> JsonObject:
        return {name: estimate.to_dict() for name, estimate in vars(self).items()}


class StrategyResult(Measurement):
    _tips: tuple[MeasuredTip, ...]
    among_learned: Standing
    _among_random: Standing
    edge: Estimate  # of the list, among random players, in its own result
    _learned_edge: Estimate
    success: dict[str, Estimate]  # without rivals, the rates of "random", "tips" and "learned" in every seat

    @property
    def gain(self) -> Estimate:
        """The gain of the list among random players."""
        return self._among_random.gain

    @property
    def share(self) -> Estimate:
        """The part of the gain of `learned` that the list keeps, among random players."""
        return self._among_random.share

    @property
    def count(self) -> int:
        return len(self._numbers)

    @property
    def tips(self) -> Frame:
        """The tips in order, each with what the list loses without it."""
        return frame({"text": tip.text, **tip.worth.to_dict()} for tip in self._tips)

    @property
    def helpful_tips(self) -> tuple[MeasuredTip, ...]:
        """All the tips if the list is shown to help, and otherwise none."""
        return self._tips if self.among_learned.gain.low > 0 else ()

    @property
    def finding(self) -> str:
        """What the list is worth, in a sentence."""
        share = self.among_learned.share
        if not self.helpful_tips:
            return "No short list of tips was shown to help."
        among = "Following" if self._setup.is_cooperative else "Among competent players, following"
        how_far = f"takes you {text.rough(share, percent=True)} of the way from random play to learned"
        return f"{among} the tips {how_far if share.is_known else 'helps'}."

    def to_dict(self) -> JsonObject:
        return {
            **header(self._setup, self._numbers),
            "tips": [tip.to_dict() for tip in self._tips],
            "among_learned": self.among_learned.to_dict(),
            **self._among_random.to_dict(),
            "edge": self.edge.to_dict(),
            "learned_edge": self._learned_edge.to_dict(),
            "helps": bool(self.helpful_tips),
            **({SUCCESS: {bot: rate.to_dict() for bot, rate in self.success.items()}} if self.success else {}),
        }

    def _standings(self) -> Table:
        if self.success:
            rates = [[bot, *text.mean_and_range(rate, percent=True)] for bot, rate in self.success.items()]
            return Table(["in every seat", "rate of success", "95% interval"], rates)
        gain = partial(text.quoted, percent=self._setup.in_match, signed=True)
        rows = [
            [among, gain(one.gain), gain(one.learned_gain), text.quoted(one.share, percent=True)]
            for among, one in (("among learned", self.among_learned), ("among random", self._among_random))
        ]
        return Table(["gain over random play", "the tips", "learned", "the tips' share"], rows)

    def _blocks(self) -> list[Block]:
        worth = "A tip's worth is what the list would lose without it, among learned."
        tips = Group(tips_table(self._tips, percent=self._setup.in_match), HOW_TO_READ, worth) if self._tips else ""
        key = f"Gains and worths are in {gain_unit(self._setup)}, with 95% intervals."
        return [self._caption(), self.finding, tips, self._standings(), key]

    def _charts(self) -> list[Chart]:
        points = [Point("learned", self.among_learned.learned_gain), Point("the whole list", self.among_learned.gain)]
        for number, tip in enumerate(self._tips, 1):
            points.append(Point(textwrap.fill(f"{number}. {tip.text}", LABEL_WIDTH), tip.worth))
        title = "What the list gains over random play among learned, and what each tip adds"
        unit = f"{gain_unit(self._setup)} gained"
        return [Chart(title, unit, points, self._setup.in_match, reference=0)]


Sums = dict[tuple[str, str], Moments]  # by the field's bot, EDGE or SUCCESS; and by the name of a list, POLICY or BOTH
BOTH = "both"  # the gains of the list and the policy added together, whose squares give the sum of their products


@dataclass(frozen=True)
class _Measuring:
    """A task that measures the list and the policy: in duels among random players, and among the policy.

    That is dearer, so there a hero takes only one side in each game, and the sides take turns.
    """

    setup: Setup
    shorter: tuple[str, ...]  # the names of the list without each tip

    def _line_up(self, hero: str, side: Side) -> Setup:
        return self.setup.with_bots([POLICY]).with_seats(dict.fromkeys(side, hero))

    @property
    def setups(self) -> tuple[Setup, ...]:
        """Line-ups that have all the bots. The others differ only in who sits where."""
        return tuple(self._line_up(hero, self.setup.sides[0]) for hero in (LIST, POLICY, *self.shorter))

    def _among_random(self, payoffs: Payoffs) -> Sums:
        duels = {hero: contest(self.setup, hero, RANDOM) for hero in (LIST, POLICY)}
        found = {
            (key, hero): duel.moments(payoffs, gain)
            for hero, duel in duels.items()
            for key, gain in ((RANDOM, GAIN), (EDGE, EDGE))
        }
        for bot, name in RATED.items() if self.setup.is_cooperative else ():
            found[SUCCESS, bot] = Moments.of(payoffs.successes(self.setup.with_bots([name]))[0], limits=SHARE)
        (of_list, divisor), (of_policy, _) = (duel.measure(payoffs, GAIN) for duel in duels.values())
        return found | {(RANDOM, BOTH): Moments.of(of_list + of_policy, divisor)}

    def _among_learned(self, payoffs: Payoffs, side: Side) -> Sums:
        heroes, divisor = (RANDOM, LIST, POLICY, *self.shorter), len(side) * aim_scale(self.setup)
        aims = {hero: payoffs.aims(self._line_up(hero, side))[list(side)].sum(axis=0) for hero in heroes}
        gains = {hero: aims[hero] - aims[RANDOM] for hero in (LIST, POLICY)}
        gains |= {BOTH: gains[LIST] + gains[POLICY]} | {name: aims[LIST] - aims[name] for name in self.shorter}
        return {(POLICY, name): Moments.of(own, divisor, gain_limits(self.setup)) for name, own in gains.items()}

    def __call__(self, numbers: range) -> Sums:
        sides, games = self.setup.sides, np.array(numbers)
        found = [self._among_random(Payoffs(numbers))]
        for turn, side in enumerate(sides):
            found.append(self._among_learned(Payoffs(games[games % len(sides) == turn]), side))
        return add_up(found)


def _share(of_list: Moments, of_policy: Moments, of_both: Moments) -> Estimate:
    """Estimates the ratio of two gains on the same games, by the delta method. It is unknown unless the policy's own
    gain is plain."""
    if not of_policy.estimate().low > of_policy.mean / 2 > 0:
        return NOTHING
    share = of_list.total / of_policy.total
    products = (of_both.squares - of_list.squares - of_policy.squares) / 2
    scatter = of_list.squares - 2 * share * products + share * share * of_policy.squares
    return around(float(share), math.sqrt(scatter) / of_policy.total, of_list.count)


def _standing(found: Sums, field: str) -> Standing:
    of_list, of_policy, of_both = (found[field, name] for name in (LIST, POLICY, BOTH))
    return Standing(of_list.estimate(), of_policy.estimate(), _share(of_list, of_policy, of_both))


def find_strategy(setup: Setup, numbers: range, schedule: Schedule) -> StrategyResult:
    plain = training_setup(setup)
    tips = library.usual_tips(plain, schedule.resources)
    shorter = {f"{LIST} without {place}": tips.without(place) for place in range(len(tips.tips))}
    policies: dict[str, Trained] = {LIST: tips, POLICY: library.usual_policy(plain, schedule.resources), **shorter}
    with library.providing({(plain, name): trained for name, trained in policies.items()}):
        task = _Measuring(setup, tuple(shorter))
        found = add_up(schedule.results(task, numbers, "Measuring tips", DUEL_CHUNK, share=1 / LONGER_CHUNKS))
    measured = tuple(
        MeasuredTip(text, found[POLICY, name].estimate()) for name, text in zip(shorter, tips.sentences, strict=True)
    )
    edge, learned_edge = (found[EDGE, hero].estimate() for hero in (LIST, POLICY))
    success = {bot: found[SUCCESS, bot].estimate() for bot in RATED if setup.is_cooperative}
    return StrategyResult(
        setup, numbers, measured, _standing(found, POLICY), _standing(found, RANDOM), edge, learned_edge, success
    )
