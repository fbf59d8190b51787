"""Trains a policy, measures it as it grew, and presents that as JSON, text and a chart."""

from dataclasses import dataclass, replace

from simcards.analyses import seating
from simcards.analyses.counts import usual_count
from simcards.analyses.duel import contests
from simcards.analyses.duel.contests import EDGE, Contest, contest
from simcards.catalog.setup import Setup
from simcards.catalog.specs import label
from simcards.learning import library
from simcards.learning.budget import usual_deals, usual_deals_against
from simcards.learning.policy.trained import Policy
from simcards.learning.resources import training_setup
from simcards.learning.training import TrainingConfig, train
from simcards.present import text
from simcards.present.blocks import Block, Table
from simcards.present.charts import Chart, Point
from simcards.scheduler.schedule import Schedule
from simcards.stats.estimates import NOTHING, Estimate
from simcards.support.json_types import JsonObject

MEASURED_DEALS = 20_000  # where no bot searches
CURVE_PART = 4  # a point of the curve is measured on this part of those
SHORTER_PART = 4  # to see whether training still pays, it is done again with this part of the deals
SLIGHT = 0.005  # of the edge: a gain that is not worth more training
LAST, SHORTER = "learned:last", "learned:shorter"


@dataclass(frozen=True)
class Stage:
    deals: int  # of training
    edge: Estimate


@dataclass(frozen=True)
class TrainingRun:
    """Edges are among `field`, on the games of `numbers`, which training did not use."""

    setup: Setup
    config: TrainingConfig
    is_usual: bool  # its policy is that of the bot `learned`
    policy: Policy
    numbers: range
    curve: tuple[Stage, ...]
    late_gain: Estimate = NOTHING  # over a policy that had a shorter training

    @property
    def field(self) -> str:
        return self.config.against or "random"

    @property
    def edge(self) -> Estimate:
        return self.curve[-1].edge

    @property
    def still_improving(self) -> bool:
        return self.late_gain.low > SLIGHT * abs(self.edge.mean)


def _checkpoints(config: TrainingConfig, is_usual: bool, schedule: Schedule) -> list[Policy]:
    """Trains, or asks the cache. Few deals can be afforded among bots that search, so there training goes on from
    the policy of `learned`."""
    if is_usual:
        return library.cached_checkpoints(config, schedule.resources)
    field = config.setup.with_bots([config.against or "random"])
    others = library.policies_for(field, schedule.resources)
    start = library.usual_policy(config.setup, schedule.resources) if field.searches else None
    return train(config, schedule.resources, others, start)


def _edge(played: Contest, policies: dict[str, Policy], numbers: range, schedule: Schedule) -> Estimate:
    with library.providing({(training_setup(played.setup), name): policy for name, policy in policies.items()}):
        return played.run(numbers, schedule, "Measuring")[EDGE].estimate()


def _late_gain(run: TrainingRun, schedule: Schedule) -> Estimate:
    """A stage of the same training would be no fair rival, since it still explores. After self-play the rival is the
    field too, as the edge among random players soon stops telling."""
    shorter = replace(run.config, deals=max(run.config.deals // SHORTER_PART, 1))
    policies = {LAST: run.policy, SHORTER: _checkpoints(shorter, run.is_usual, schedule)[-1]}
    played = contest(run.setup, LAST, run.config.against or SHORTER, baseline=SHORTER)
    return _edge(played, policies, run.numbers, schedule)


def config_for(setup: Setup, deals: int | None, against: str | None) -> TrainingConfig:
    plain = training_setup(setup)
    usual = usual_deals_against(plain, against) if against else usual_deals(plain)
    return TrainingConfig(plain, deals or usual, setup.seed, against)


def train_and_measure(setup: Setup, config: TrainingConfig, start: int, schedule: Schedule) -> TrainingRun:
    played = contest(setup, LAST, config.against or "random")
    is_usual = config == library.usual_config(config.setup)
    checkpoints = _checkpoints(config, is_usual, schedule)
    numbers = range(start, start + usual_count(played.setups, MEASURED_DEALS))
    fewer = numbers[: len(numbers) // CURVE_PART]
    curve = tuple(
        Stage(stage.deals, _edge(played, {LAST: stage}, numbers if stage is checkpoints[-1] else fewer, schedule))
        for stage in checkpoints
    )
    run = TrainingRun(setup, config, is_usual, checkpoints[-1], numbers, curve)
    return replace(run, late_gain=_late_gain(run, schedule))


def usual_curve(setup: Setup, numbers: range, schedule: Schedule) -> tuple[Stage, ...]:
    """Measures just the curve of the bot `learned`, which takes no further training."""
    checkpoints = library.cached_checkpoints(library.usual_config(training_setup(setup)), schedule.resources)
    played = contest(setup, LAST, "random")
    return tuple(Stage(stage.deals, _edge(played, {LAST: stage}, numbers, schedule)) for stage in checkpoints)


def curve_rows(run: TrainingRun) -> list[JsonObject]:
    return [{"deals": stage.deals, **stage.edge.to_dict()} for stage in run.curve]


def as_json(run: TrainingRun, out: str | None) -> JsonObject:
    return {
        **contests.header(run.setup, run.numbers),
        "count": run.policy.deals,
        "deals": run.policy.deals,
        "measured_on": len(run.numbers),
        "against": run.config.against,
        "field": run.field,
        "edge": run.edge.to_dict(),
        "curve": [{"deals": stage.deals, "edge": stage.edge.to_dict()} for stage in run.curve],
        "late_gain": run.late_gain.to_dict(),
        "still_improving": run.still_improving,
        "out": out,
    }


def heading(run: TrainingRun) -> str:
    setup = run.setup
    header = setup.header(run.policy.deals) | {"unit": "deal"}
    first, *rest = text.heading(setup.title, header, low_wins=False).splitlines()
    way = f"among {label(run.field)} players" if run.config.against else "by self-play"
    first += f"; learned {way}{' in matches' if setup.in_match else ''}"
    return seating.with_sides("\n".join([first, *rest]), setup.sides)


def _gain(run: TrainingRun, estimate: Estimate) -> str:
    if run.setup.in_match:
        return f"{text.quoted(estimate * 100, signed=True)} {contests.gain_unit('match')}"
    return f"{text.quoted(estimate, signed=True)} {contests.gain_unit('deal')}"


def _finding(run: TrainingRun) -> str:
    field, games = label(run.field), text.games(len(run.numbers), run.setup.unit)
    edge = f"In place of one {field} player, the new policy gains {_gain(run, run.edge)}, on {games} it had not met."
    if run.edge.low <= 0:
        return f"It has not clearly learned to beat {field}. {edge}"
    if run.config.against:
        return f"The bot {field} can be exploited. {edge} A better answer to it might gain more."
    return f"It has learned to beat random play. {edge}"


def _falling_curve(run: TrainingRun) -> list[str]:
    if run.config.against or not any(stage.edge.low > run.edge.high for stage in run.curve):
        return []
    return [
        "An earlier stage won more from random players. That is usual where players bet or bid: "
        "it learns to hold its own against good ones, and not to fleece bad ones."
    ]


def progress(run: TrainingRun) -> str:
    """Says whether more training would help."""
    gain = f"Its edge over a policy with a quarter of the training is {_gain(run, run.late_gain)}."
    if run.still_improving:
        return f"It was still improving, so more --{run.setup.units} may make it stronger. {gain}"
    return f"It shows no clear sign that it was still improving. {gain}"


def _use(run: TrainingRun, out: str | None) -> str:
    if out:
        return f"It is stored, and plays as the bot learned:{out}."
    if run.is_usual:
        return "It plays as the bot learned."
    return "It was not kept. To play with it, add --out FILE and use the bot learned:FILE."


def as_blocks(run: TrainingRun, out: str | None) -> list[Block]:
    in_match = run.setup.in_match
    head = ["deals of training", f"edge among {label(run.field)}", "95% interval"]
    rows = [
        [f"{stage.deals:,}", *text.mean_and_range(stage.edge, percent=in_match, signed=True)] for stage in run.curve
    ]
    sentences = "\n".join([_finding(run), progress(run), *_falling_curve(run)])
    return [heading(run), sentences, Table(head, rows, left=0), _use(run, out)]


def chart(run: TrainingRun) -> Chart:
    points = tuple(Point(str(stage.deals), stage.edge) for stage in run.curve)
    title = f"What it gains among {label(run.field)} players as it learns"
    unit = f"{contests.gain_unit(run.setup.unit)}, with 95% intervals"
    return Chart(title, unit, points, percent=run.setup.in_match, along="deals of training", logarithmic=True)
