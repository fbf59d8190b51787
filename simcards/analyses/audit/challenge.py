"""The experiment of an audit. Each challenger takes one side's place among the audited bots.

Whatever a challenger gains is a lower bound on how exploitable the bot is, as with the approximate best responses of
Timbers and others (2022). The best of several gains is biased upwards, so that one is measured again on other games.
"""

import math
from dataclasses import dataclass

import numpy as np

from simcards.analyses.audit.options import Option, count_options
from simcards.analyses.balance import MATERIAL_DEVIATIONS, MATERIAL_SHARE
from simcards.analyses.counts import DEALS_IN_A_MATCH, FRESH, usual_count
from simcards.analyses.duel.contests import GAIN, Payoffs, contest
from simcards.catalog.setup import Setup, Stake
from simcards.catalog.specs import LEARNED, policy_path
from simcards.learning import library
from simcards.learning.budget import deals_to_go_on
from simcards.learning.policy.trained import Policy
from simcards.learning.resources import training_setup
from simcards.learning.survey import positions_of
from simcards.learning.trainer import Lesson, TrainingConfig, train
from simcards.runner.secrets import SecretError
from simcards.scheduler.schedule import Schedule
from simcards.stats.estimates import Estimate
from simcards.support.arrays import Int64s, StopFlag

SEARCHES = ("expert:64", "mc:64")
RESPONSE = f"{LEARNED}:response"  # the policy that is trained against the audited bot
USUAL_DEALS = 20_000  # for a challenger, where no bot searches
SEARCHED_CHOICES, MOST_SEARCHED_DEALS = 80_000, 10_000  # a search gets more than its usual deals if they are short
MOST_OWN_BOTS = 4  # of the game's, that challenge
WATCHED_DEALS = 2000  # in which the options are counted, and the spread of the scores is found
LEAST_SPREAD = 0.1  # of that among random players, since perfect play may always score the same
MOST_OPTIONS = 4  # that get a challenger each; those that are most often better


@dataclass(frozen=True)
class Challenge:
    bot: str
    gain: Estimate
    count: int
    option: Option | None = None  # that it takes more often than the audited bot does


@dataclass(frozen=True)
class Audit:
    setup: Setup  # with the audited bot in every seat
    start: int
    challenges: list[Challenge]  # the best first
    gap: Challenge  # that one, on fresh games
    options: list[Option]
    threshold: float  # the largest gain that is negligible
    has_searches: bool

    @property
    def bot(self) -> str:
        return self.setup.bots[0]

    @property
    def most_threatening(self) -> Challenge:
        """The challenge with the largest gain that is not ruled out. A challenger that was measured less closely than
        the best might really be better."""
        return max([self.gap, *self.challenges[1:]], key=lambda one: one.gain.high)

    @property
    def passed(self) -> bool:
        return self.most_threatening.gain.high <= self.threshold

    @property
    def failed(self) -> bool:
        return self.gap.gain.low > self.threshold


@dataclass(frozen=True)
class _Stakes:
    """A task that gives each seat's score in each deal, or its aim where the game has one of its own."""

    setups: tuple[Setup]

    def __call__(self, first: int, count: int, stop: StopFlag | None) -> Int64s:
        payoffs, (setup,) = Payoffs(first, count, stop), self.setups
        return payoffs.aims(setup) if setup.stake is Stake.ADVISED else payoffs.results(setup)


@dataclass(frozen=True)
class Auditor:
    setup: Setup  # with the audited bot in every seat
    start: int
    count: int | None  # of the games for each challenger; None for the usual numbers
    schedule: Schedule
    part: float = 1  # of those usual numbers

    def _numbers(self, setups: tuple[Setup, ...], usual_deals: int) -> range:
        usual = usual_count(setups, usual_deals)
        if any(one.searches for one in setups) and not (self.setup.searches or self.setup.python_bots):
            seen = positions_of(training_setup(self.setup))
            deals = min(SEARCHED_CHOICES * seen.deals // max(len(seen.legal), 1), MOST_SEARCHED_DEALS)
            usual = max(usual, round(deals, -3) // (DEALS_IN_A_MATCH if self.setup.in_match else 1))
        return range(self.start, self.start + (self.count or max(math.ceil(self.part * usual), 2)))

    def _watched(self) -> range:
        numbers = self._numbers((self.setup,), WATCHED_DEALS)
        return numbers[: WATCHED_DEALS // (DEALS_IN_A_MATCH if self.setup.in_match else 1)]

    def _spread(self, line_up: Setup) -> float:
        stakes = np.hstack(list(self.schedule.results(_Stakes((line_up,)), self._watched(), "Watching")))
        return math.sqrt(stakes.var(axis=1).mean())

    def _threshold(self) -> float:
        if self.setup.in_match:
            return MATERIAL_SHARE
        least = LEAST_SPREAD * self._spread(self.setup.with_bots("random"))
        return MATERIAL_DEVIATIONS * max(self._spread(self.setup), least)

    def _challenge(self, bot: str, option: Option | None = None, offset: int = 0) -> Challenge:
        played = contest(self.setup, bot, self.setup.bots[0])
        numbers = self._numbers(played.setups, USUAL_DEALS)
        gain = played.run(range(numbers.start + offset, numbers.stop + offset), self.schedule, f"Trying {bot}")[GAIN]
        return Challenge(bot, gain.estimate(), gain.count, option)

    def _searches(self, guide: Policy) -> list[Challenge]:
        """Gives no challenge in a game that refuses searches."""
        try:
            with library.providing({(training_setup(self.setup), LEARNED): guide}):
                return [self._challenge(bot) for bot in SEARCHES]
        except SecretError:
            return []

    def _own_bots(self) -> list[Challenge]:
        """Tries the game's rule-based bots, whose author may know of a plan that self-play did not find."""
        names = [bot.name for bot in self.setup.definition.bots if bot.name != self.setup.bots[0]]
        return [self._challenge(name) for name in names[:MOST_OWN_BOTS]]

    def _response(self, start: Policy) -> Policy:
        plain, resources = training_setup(self.setup), self.schedule.resources
        deals = deals_to_go_on(self.setup, start.deals)
        config = TrainingConfig(plain, deals, self.setup.seed, self.setup.bots[0])
        return train(Lesson(config, library.policies_for(self.setup, resources), start), resources)[-1]

    def _neglected(self, options: list[Option], judge: str) -> list[Challenge]:
        """Tries the audited bot with each option that it neglects. The engine cannot amend a Python bot's moves."""
        neglected = [one for one in options if one.is_neglected and not self.setup.python_bots]
        neglected.sort(key=lambda option: -option.better.mean)
        return [self._challenge(f"{self.setup.bots[0]}+{one.move}@{judge}", one) for one in neglected[:MOST_OPTIONS]]

    def run(self, own: Policy, rivals: tuple[str, ...] = ()) -> Audit:
        """Audits the bot. `own` is its policy, or the nearest that there is, and `rivals` are further policies."""
        setup, threshold = self.setup, self._threshold()
        with library.providing({(training_setup(setup), RESPONSE): self._response(own)}):
            policies = [self._challenge(bot) for bot in (RESPONSE, *rivals)]
            judge = max(policies, key=lambda one: one.gain.mean).bot
            options, searches = count_options(setup, self._watched(), self.schedule, judge), self._searches(own)
            challenges = [*policies, *searches, *self._own_bots(), *self._neglected(options, judge)]
            challenges.sort(key=lambda one: -one.gain.mean)
            best = challenges[0]
            with library.providing({(training_setup(setup), LEARNED): own} if best in searches else {}):
                gap = self._challenge(best.bot, best.option, FRESH)
        return Audit(setup, self.start, challenges, gap, options, threshold, bool(searches))


def run_audit(setup: Setup, start: int, count: int | None, schedule: Schedule) -> Audit:
    """Audits the bot that sits in every seat. Unless it plays by one stored policy, its challengers start from
    `learned`."""
    names = setup.policies
    name = names[0] if len(names) == 1 and policy_path(names[0]) else LEARNED
    own = library.policies_for(setup.with_bots([name]), schedule.resources)[name]
    assert isinstance(own, Policy)
    return Auditor(setup, start, count, schedule).run(own, () if setup.bots[0] == LEARNED else (LEARNED,))
