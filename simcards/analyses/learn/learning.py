"""Trains a policy, measures it as it grew, and presents that as JSON, text and a chart."""

import logging
import os
from dataclasses import replace

from simcards.analyses.audit import output
from simcards.analyses.audit.challenge import Audit, Auditor
from simcards.analyses.counts import usual_count
from simcards.analyses.duel import contests
from simcards.analyses.duel.contests import (
    AIM_NOTES,
    EDGE,
    GAIN,
    SUCCESS,
    Contest,
    Figures,
    contest,
    edge_columns,
    figures_json,
)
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
from simcards.present.result import Frame, frame, keeping
from simcards.scheduler.schedule import Schedule
from simcards.stats.estimates import Estimate
from simcards.support.errors import InputError
from simcards.support.files import POLICY, PathLike
from simcards.support.json_types import JsonObject

MEASURED_DEALS = 20_000  # where no bot searches
CURVE_PART = 4  # a point of the curve is measured on this part of those
SHORTER_PART = 4  # to see whether training still pays, it is done again with this part of the deals
SLIGHT = 0.005  # of the whole gain: a gain that is not worth more training
LEAST_AUDIT = 0.02  # of the usual games
LAST, SHORTER, NEW = "learned:last", "learned:shorter", "learned:new"

log = logging.getLogger("simcards")


class LearnResult(contests.Measurement):
    """A trained policy, with its gains on games that training did not use."""

    _config: TrainingConfig
    _is_usual: bool  # the policy is that of the bot `learned`
    _policy: Policy
    _stages: list[tuple[int, Figures]]  # each with its deals of training
    _last: Figures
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
        return self._last[GAIN]

    @property
    def edge(self) -> Estimate:
        """The same in its own result."""
        return self._last[EDGE]

    @property
    def curve(self) -> Frame:
        """The edge and the gain after each part of the training."""
        return frame({"deals": deals, **edge_columns(gains)} for deals, gains in self._stages)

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
            **figures_json(self._last),
            "curve": [{"deals": deals, **figures_json(gains)} for deals, gains in self._stages],
            "late_gain": self._late_gain.to_dict(),
            "still_improving": self.still_improving,
            "audit": output.as_json(self._audit) if self._audit else None,
            "out": self._out,
        }

    def _finding(self) -> str:
        way = f"among {label(self._field)} players" if self._config.against else "by self-play"
        verdict = "has learned" if self.gain.low > 0 else "has not clearly learned"
        progress = "shows no clear sign of still improving"
        if self.still_improving:
            progress = f"was still improving, so more --{self._setup.units} may make it stronger"
        return f"In {self.count:,} deals {way}, it {verdict} to beat {label(self._field)}, and {progress}."

    def _how_to_use(self) -> str:
        if self._out:
            return f"It is stored. To play with it, use the bot named learned:{self._out}."
        if self._is_usual:
            return 'To play with it, use the bot named "learned".'
        return "It was not kept. To play with it, add --out FILE and use the bot named learned:FILE."

    def _blocks(self) -> list[Block]:
        setup, last = self._setup, self._last
        stages = [(f"{deals:,}", gains[GAIN]) for deals, gains in self._stages]
        rows = [
            [name, *text.mean_and_range(gain, setup.in_match, signed=True)]
            for name, gain in [*stages, ("all, against a quarter", self._late_gain)]
        ]
        table = Table(["deals of training", f"gain, in {contests.gain_unit(setup)}", "95% interval"], rows)
        success = contests.change_in_success(last[SUCCESS]) if SUCCESS in last else ""
        verdict = f"Audit: {output.verdict(self._audit, 'the policy')}" if self._audit else ""
        aim = AIM_NOTES.get(setup.stake, "")
        return [self._caption(), self._finding(), success, table, aim, self._how_to_use(), verdict]

    def _charts(self) -> list[Chart]:
        points = [Point(str(deals), gains[GAIN]) for deals, gains in self._stages]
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


def _measured(played: Contest, policies: dict[str, Policy], numbers: range, schedule: Schedule) -> Figures:
    """Measures the hero, which is the policy LAST."""
    with library.providing({(training_setup(played.setup), name): policy for name, policy in policies.items()}):
        found = played.run(numbers, schedule, "Measuring")
    return {name: found[name].estimate() for name in (GAIN, EDGE, SUCCESS) if name in found}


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
    fewer, last = numbers[: len(numbers) // CURVE_PART], _measured(played, {LAST: policy}, numbers, schedule)
    stages = [(stage.deals, _measured(played, {LAST: stage}, fewer, schedule)) for stage in earlier]

    # After self-play the shorter policy is the field too, as the gain among random players soon stops telling.
    rivals = {LAST: policy, SHORTER: shorter_policy}
    late_gain = _measured(contest(setup, LAST, against or SHORTER, baseline=SHORTER), rivals, numbers, schedule)[GAIN]
    audit = None if against else _audited(setup, policy, LEARNED if is_usual else NEW, start, schedule)
    return LearnResult(
        setup, numbers, config, is_usual, policy, [*stages, (policy.deals, last)], last, late_gain, audit
    )
