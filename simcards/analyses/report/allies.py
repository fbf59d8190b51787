"""The section "Can two players gang up?".

`allied` is `learned` with more training against `learned`, and that alone gains a little. So the allies are set against
two players in the same seats that had as much further training, but each for itself.
"""

from dataclasses import dataclass
from functools import cached_property

from simcards.analyses.duel.contests import DUEL_CHUNK, Payoffs, aim_scale, gain_limits
from simcards.analyses.replicates import shares, with_policy
from simcards.analyses.report import wording
from simcards.analyses.report.document import Figure, Finding, Section
from simcards.analyses.report.experiments import negligible_gain
from simcards.analyses.report.study import Study
from simcards.catalog.setup import Setup
from simcards.catalog.specs import ALLIED, LEARNED, RESPONSE
from simcards.stats.estimates import Moments
from simcards.stats.replicates import Replicated
from simcards.support.sums import add_up

QUESTION = "Can two players gang up?"
ALLIANCE = "the alliance itself"
GAINS = {  # the bot in the pair's seats, and the one that it is set against
    ALLIANCE: (ALLIED, RESPONSE),
    "further training alone": (RESPONSE, LEARNED),
    "both together": (ALLIED, LEARNED),
}


@dataclass(frozen=True)
class _Allying:
    """A task that measures what each of a pair gains, among `learned` players."""

    setup: Setup

    @property
    def pair(self) -> list[int]:
        return [0, self.setup.players // 2]

    @cached_property
    def _tables(self) -> dict[str, Setup]:
        table = self.setup.with_bots(LEARNED)
        return {bot: table.with_seats(dict.fromkeys(self.pair, bot)) for bot in (ALLIED, RESPONSE, LEARNED)}

    @property
    def setups(self) -> tuple[Setup, ...]:
        return tuple(self._tables.values())

    def __call__(self, numbers: range) -> dict[str, Moments]:
        payoffs, scale = Payoffs(numbers), len(self.pair) * aim_scale(self.setup)
        aims = {bot: payoffs.aims(table)[self.pair].sum(axis=0) for bot, table in self._tables.items()}
        limits = gain_limits(self.setup)
        return {name: Moments.of(aims[one] - aims[other], scale, limits) for name, (one, other) in GAINS.items()}


def alliances(study: Study) -> list[_Allying]:
    """Returns a task for each policy, unless the game has partners already, or nobody for two to gang up on."""
    setup = study.parts_of(study.units[0]).get("")
    if not (setup and study.has_learned and len(setup.sides) == setup.players > 2):
        return []
    return [_Allying(with_policy(setup, seed)) for seed in range(study.preset.extra_policies)]


def allies_section(study: Study) -> Section:
    if not (tasks := alliances(study)):
        return Section(QUESTION, None)
    setup = tasks[0].setup
    count = study.count(setup, ALLIED, LEARNED)
    by_seed = shares(range(study.start, study.start + count), len(tasks))
    by_policy = [add_up(study.schedule.results(tasks[seed], by_seed[seed], most=DUEL_CHUNK)) for seed in by_seed]
    gains = {name: Replicated.joining([found[name] for found in by_policy]).estimate() for name in GAINS}
    gain, answer = gains[ALLIANCE], wording.NOT_KNOWN
    if gain.low > (least := negligible_gain(study, setup)):
        answer = "Yes."
    elif gain.high <= least:
        answer = "Hardly."
    elif gain.low > 0:
        answer = "A little."
    pair = " and ".join(map(str, tasks[0].pair))
    detail = f"Seats {pair} each gain {wording.amount(setup, gain)} by playing for each other, without a word"
    cells = {(name, "each of the pair"): estimate for name, estimate in gains.items()}
    figure = Figure(
        key="allies",
        chart=wording.gain_chart("gain", setup, cells),
        reading="The others do not fight back." + " It rests on one training." * (len(tasks) == 1),
        counts={ALLIED: count},
        unit=setup.unit,
        line_up=f"{ALLIED} or {RESPONSE} in seats {pair}, among {LEARNED} players",
        is_table=True,
    )
    return Section(QUESTION, Finding(answer, detail), [figure])
