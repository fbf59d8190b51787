"""Trains a policy, measures it as it grew, and presents that as JSON, text and a chart."""

import logging
import os
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from simcards.analyses import seating
from simcards.analyses.audit import output
from simcards.analyses.audit.challenge import Audit, Auditor
from simcards.analyses.counts import usual_count
from simcards.analyses.duel import contests
from simcards.analyses.duel.contests import AIM_NOTES, EDGE, GAIN, SUCCESS, Contest, contest, edge_columns
from simcards.catalog.setup import Setup
from simcards.catalog.specs import LEARNED, label
from simcards.learning import library
from simcards.learning.budget import affordable_deals, full_deals, usual_deals
from simcards.learning.policy.trained import Policy
from simcards.learning.policy_file import as_file
from simcards.learning.resources import training_setup
from simcards.learning.trainer import Lesson, TrainingConfig, train
from simcards.present import text
from simcards.present.blocks import Block, Table
from simcards.present.charts import Chart, Point
from simcards.present.result import Plottable, frame, keeping
from simcards.scheduler.schedule import Schedule
from simcards.stats.estimates import Estimate
from simcards.support.errors import InputError
from simcards.support.files import POLICY, PathLike
from simcards.support.json_types import JsonObject

if TYPE_CHECKING:
    import polars as pl

MEASURED_DEALS = 20_000  # where no bot searches
CURVE_PART = 4  # a point of the curve is measured on this part of those
SHORTER_PART = 4  # to see whether training still pays, it is done again with this part of the deals
SLIGHT = 0.005  # of the whole gain: a gain that is not worth more training
LEAST_AUDIT = 0.02  # of the usual games
LAST, SHORTER, NEW = "learned:last", "learned:shorter", "learned:new"

log = logging.getLogger("simcards")

FALLING_CURVE = (
    "An earlier stage won more from random players. That is usual where players bet or bid: "
    "it learns to hold its own against good ones, and not to fleece bad ones."
)


@dataclass(frozen=True)
class Stage:
    deals: int  # of training
    gain: Estimate  # in what it aims at
    edge: Estimate  # in its own result
    success: Estimate | None  # and without rivals, in the rate of success


@dataclass(frozen=True, repr=False)
class LearnResult(Plottable):
    """A trained policy, with its gains on games that training did not use."""

    _setup: Setup
    _config: TrainingConfig
    _is_usual: bool  # the policy is that of the bot `learned`
    _policy: Policy
    _numbers: range
    _stages: tuple[Stage, ...]
    _late_gain: Estimate  # over a policy that had a shorter training
    _audit: Audit | None  # a response to fixed bots is not meant to be trusted, and so has none
    _out: str | None = None

    @property
    def count(self) -> int:
        """The number of deals of training."""
        return self._policy.deals

    @property
    def gain(self) -> Estimate:
        """The gain in its aim among `random` players, or among those that the policy learned against."""
        return self._stages[-1].gain

    @property
    def edge(self) -> Estimate:
        """The same in its own result."""
        return self._stages[-1].edge

    @property
    def curve(self) -> "pl.DataFrame":
        """The edge and the gain after each part of the training."""
        return frame({"deals": stage.deals, **edge_columns(stage.edge, stage.gain)} for stage in self._stages)

    @property
    def still_improving(self) -> bool:
        return self._late_gain.low > SLIGHT * abs(self.gain.mean)

    @property
    def audit(self) -> output.AuditResult | None:
        """What `audit` finds of a policy from self-play."""
        return output.AuditResult(self._audit) if self._audit else None

    @property
    def _field(self) -> str:
        return self._config.against or "random"

    def save(self, path: PathLike) -> "LearnResult":
        """Stores the policy, for the bot `learned:FILE`."""
        config = self._config
        with keeping(self):
            POLICY.save(path, as_file(config.setup, self._policy, config.seed, config.against))
        return replace(self, _out=os.fspath(path))

    def to_dict(self) -> JsonObject:
        return {
            **contests.header(self._setup, self._numbers),
            "count": self.count,
            "deals": self.count,
            "measured_on": len(self._numbers),
            "against": self._config.against,
            "field": self._field,
            "gain": self.gain.to_dict(),
            "edge": self.edge.to_dict(),
            **({SUCCESS: success.to_dict()} if (success := self._stages[-1].success) else {}),
            "curve": [
                {"deals": stage.deals, "gain": stage.gain.to_dict(), "edge": stage.edge.to_dict()}
                for stage in self._stages
            ],
            "late_gain": self._late_gain.to_dict(),
            "still_improving": self.still_improving,
            "audit": output.as_json(self._audit) if self._audit else None,
            "out": self._out,
        }

    def _caption(self) -> str:
        setup = self._setup
        header = setup.header(self.count) | {"unit": "deal"}
        first, *rest = text.heading(setup.title, header, low_wins=False).splitlines()
        way = f"among {label(self._field)} players" if self._config.against else "by self-play"
        first += f"; learned {way}{' in matches' if setup.in_match else ''}"
        return seating.with_sides("\n".join([first, *rest]), setup.sides)

    def _gain(self, estimate: Estimate) -> str:
        scale = 100 if self._setup.in_match else 1
        return f"{text.quoted(estimate * scale, signed=True)} {contests.gain_unit(self._setup)}"

    def _finding(self) -> str:
        field, games = label(self._field), text.games(len(self._numbers), self._setup.unit)
        gain = self._gain(self.gain)
        success = self._stages[-1].success
        replaced = f"{field} play" if success else f"one {field} player"
        figure = f"In place of {replaced}, the new policy gains {gain}, on {games} it had not met."
        if success:
            figure += f" {contests.change_in_success(success)}"
        if self.gain.low <= 0:
            return f"It has not clearly learned to beat {field}. {figure}"
        if self._config.against:
            return f"The bot {field} can be exploited. {figure} A better answer to it might gain more."
        return f"It has learned to beat random play. {figure}"

    def _progress(self) -> str:
        """Says whether more training would help."""
        gain = f"Its gain over a policy with a quarter of the training is {self._gain(self._late_gain)}."
        if self.still_improving:
            return f"It was still improving, so more --{self._setup.units} may make it stronger. {gain}"
        return f"It shows no clear sign that it was still improving. {gain}"

    def _how_to_use(self) -> str:
        if self._out:
            return f"It is stored. To play with it, use the bot named learned:{self._out}."
        if self._is_usual:
            return 'To play with it, use the bot named "learned".'
        return "It was not kept. To play with it, add --out FILE and use the bot named learned:FILE."

    def _blocks(self) -> list[Block]:
        sentences = [self._finding(), self._progress()]
        has_settled = not (self._config.against or self.still_improving) and self.gain.low > 0
        if has_settled and any(stage.gain.low > self.gain.high for stage in self._stages):
            sentences.append(FALLING_CURVE)
        head = ["deals of training", f"gain among {label(self._field)}", "95% interval"]
        rows = [
            [f"{stage.deals:,}", *text.mean_and_range(stage.gain, self._setup.in_match, signed=True)]
            for stage in self._stages
        ]
        verdict = f"Audit: {output.verdict(self._audit, 'the policy')}" if self._audit else ""
        aim = AIM_NOTES.get(self._setup.stake, "")
        return [self._caption(), "\n".join(sentences), Table(head, rows, left=0), aim, self._how_to_use(), verdict]

    def _charts(self) -> list[Chart]:
        points = [Point(str(stage.deals), stage.gain) for stage in self._stages]
        title = f"What it gains among {label(self._field)} players as it learns"
        unit = f"{contests.gain_unit(self._setup)}, with 95% intervals"
        return [Chart(title, unit, points, self._setup.in_match, along="deals of training", logarithmic=True)]


def _checkpoints(configs: list[TrainingConfig], is_usual: bool, schedule: Schedule) -> list[list[Policy]]:
    """Trains, or asks the cache. Training against a bot goes on from the policy of `learned`."""
    setup, against, resources = configs[0].setup, configs[0].against, schedule.resources
    if is_usual:
        return [library.cached_checkpoints(config, resources) for config in configs]
    if not against:
        return [train(library.self_play_lesson(config, resources), resources) for config in configs]
    others, start = library.policies_for(setup.with_bots([against]), resources), library.usual_policy(setup, resources)
    return [train(Lesson(config, others, start), resources) for config in configs]


def _audited(setup: Setup, policy: Policy, name: str, start: int, schedule: Schedule) -> Audit | None:
    """Audits a new policy under this name. A training that is shorter than usual gets a shorter audit. A plugin's fault
    that only a challenger meets must not cost the policy."""
    part = max(min(policy.deals / full_deals(training_setup(setup)), 1), LEAST_AUDIT)
    try:
        with library.providing({(training_setup(setup), name): policy}):
            return Auditor(setup.with_bots([name]), start, None, schedule, part).run(name)
    except InputError as error:
        log.warning("The policy could not be audited: %s", error)
        return None


def _measured(played: Contest, policies: dict[str, Policy], numbers: range, schedule: Schedule) -> Stage:
    """Measures the hero, which is the policy LAST."""
    with library.providing({(training_setup(played.setup), name): policy for name, policy in policies.items()}):
        found = played.run(numbers, schedule, "Measuring")
    success = found[SUCCESS].estimate() if SUCCESS in found else None
    return Stage(policies[LAST].deals, found[GAIN].estimate(), found[EDGE].estimate(), success)


def _curve(played: Contest, checkpoints: list[Policy], numbers: range, schedule: Schedule) -> tuple[Stage, ...]:
    return tuple(_measured(played, {LAST: policy}, numbers, schedule) for policy in checkpoints)


def train_and_measure(
    setup: Setup, deals: int | None, against: str | None, start: int, schedule: Schedule
) -> LearnResult:
    plain, played = training_setup(setup), contest(setup, LAST, against or "random")
    usual = affordable_deals(plain.with_bots([against or "random"]), usual_deals(plain))
    config = TrainingConfig(plain, deals or usual, setup.seed, against)
    is_usual = config == library.usual_config(plain)
    # A stage of the same training would be no fair rival, since it still explores.
    shorter = replace(config, deals=max(config.deals // SHORTER_PART, 1))
    (*earlier, policy), (*_, shorter_policy) = _checkpoints([config, shorter], is_usual, schedule)

    numbers = range(start, start + usual_count(played.setups, MEASURED_DEALS))
    stages = _curve(played, earlier, numbers[: len(numbers) // CURVE_PART], schedule)
    stages += _curve(played, [policy], numbers, schedule)

    # After self-play the shorter policy is the field too, as the gain among random players soon stops telling.
    rivals = {LAST: policy, SHORTER: shorter_policy}
    late_gain = _measured(contest(setup, LAST, against or SHORTER, baseline=SHORTER), rivals, numbers, schedule).gain
    audit = None if against else _audited(setup, policy, LEARNED if is_usual else NEW, start, schedule)
    return LearnResult(setup, config, is_usual, policy, numbers, stages, late_gain, audit)
