"""The experiment of an audit. Each challenger takes one side's place among the audited bots.

Whatever a challenger gains is a lower bound on how exploitable the bot is, as with the approximate best responses of
Timbers and others (2022). The best of several gains is biased upwards, so that one is measured again on other games.
"""

import math
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from simcards.analyses.audit.options import Option, count_options
from simcards.analyses.balance import MATERIAL_DEVIATIONS, MATERIAL_SHARE, Scores, score_blocks, spread
from simcards.analyses.counts import DEALS_IN_A_MATCH, FRESH, usual_count
from simcards.analyses.duel.contests import GAIN, SUCCESS, contest, stakes
from simcards.catalog.setup import Setup, Stake
from simcards.catalog.specs import LEARNED, RESPONSE, policy_path
from simcards.learning import library
from simcards.learning.budget import deals_to_go_on
from simcards.learning.policy.trained import Policy
from simcards.learning.resources import training_setup
from simcards.learning.survey import positions_of
from simcards.learning.trainer import Lesson, TrainingConfig, train
from simcards.runner.secrets import SecretError
from simcards.scheduler.schedule import Schedule
from simcards.stats.estimates import ALPHA, Estimate, Moments, exactly

SEARCHES = ("expert:64", "mc:64")
USUAL_DEALS = 20_000  # for a challenger, where no bot searches
SEARCHED_CHOICES, MOST_SEARCHED_DEALS = 80_000, 10_000  # a search gets more than its usual deals if they are short
MOST_OWN_BOTS = 4  # of the game's, that challenge
WATCHED_DEALS = 2000  # in which the options are counted, and the spread of the scores is found
LEAST_SPREAD = 0.1  # of that among random players, since perfect play may always score the same
MOST_OPTIONS = 4  # that get a challenger each; those that are most often better
LOOKS = (1 / 8, 1 / 4, 1 / 2, 1)  # the shares of its games after which a search may stop


@dataclass(frozen=True)
class Challenge:
    bot: str
    gain: Estimate
    count: int
    option: Option | None = None  # that it takes more often than the audited bot does
    success: Estimate | None = None  # without rivals, what it adds to the rate of success


def _best(challenges: list[Challenge]) -> Challenge:
    return max(challenges, key=lambda one: one.gain.mean)


@dataclass(frozen=True)
class Audit:
    setup: Setup  # with the audited bot in every seat
    start: int
    challenges: list[Challenge]  # the best first
    gap: Challenge  # that one, on fresh games
    options: list[Option]
    threshold: float  # the largest gain that is negligible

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

    @property
    def is_beaten(self) -> bool:
        """Whether a challenger surely gains, and by what may be more than is negligible."""
        return self.gap.gain.low > 0 and self.gap.gain.high > self.threshold

    @property
    def deciding(self) -> Challenge:
        """The challenge that the verdict rests on."""
        return self.gap if self.passed or self.is_beaten else self.most_threatening


@dataclass(frozen=True)
class Auditor:
    setup: Setup  # with the audited bot in every seat
    start: int
    count: int | None  # of the games for each challenger; None for the usual numbers
    schedule: Schedule
    part: float = 1  # of those usual numbers
    is_brief: bool = False  # only the verdict is wanted, so there are no options, and the gap may be rough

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
        """Gives the standard deviation of a score, or of the aim where the game has one of its own."""
        chunks = self.schedule.apply(
            partial(stakes, line_up.stake is Stake.ADVISED), line_up, self._watched(), "Watching"
        )
        found = spread(Scores(score_blocks(np.hstack(list(chunks)), self.start), math.inf))
        return found.mean if found.is_known else 0.0

    @cached_property
    def _threshold(self) -> float:
        if self.setup.in_match:
            return MATERIAL_SHARE
        least = LEAST_SPREAD * self._spread(self.setup.with_bots("random"))
        return MATERIAL_DEVIATIONS * max(self._spread(self.setup), least)

    def _challenge(
        self, bot: str, option: Option | None = None, offset: int = 0, bar: Estimate | None = None
    ) -> Challenge:
        """Measures a challenger. Unless the user gave a count, a search stops once it is surely off the `bar`, or
        surely negligible."""
        played, gain, success = contest(self.setup, bot, self.setup.bots[0]), Moments(), Moments()
        numbers = self._numbers(played.setups, USUAL_DEALS)
        numbers = range(numbers.start + offset, numbers.stop + offset)
        for share in LOOKS if bar and bot in SEARCHES and not self.count else [1]:
            if more := numbers[gain.count : math.ceil(share * len(numbers))]:
                found = played.run(more, self.schedule, f"Trying {bot}")
                gain += found[GAIN]
                success += found.get(SUCCESS, Moments())
            so_far = gain.estimate(ALPHA / len(LOOKS))
            if bar and (so_far.less(bar).sign or so_far.high < self._threshold):
                break
        return Challenge(
            bot, gain.estimate(), gain.count, option, success.estimate() if self.setup.is_cooperative else None
        )

    def _own_bots(self) -> list[Challenge]:
        """Tries the game's rule-based bots, whose author may know of a plan that self-play did not find."""
        names = [bot.name for bot in self.setup.definition.bots if bot.name != self.setup.bots[0]]
        return list(map(self._challenge, names[:MOST_OWN_BOTS]))

    def _response(self, start: Policy) -> library.Policies:
        """Trains it, unless it is the response to `learned`, which the library keeps."""
        plain, resources, bot = training_setup(self.setup), self.schedule.resources, self.setup.bots[0]
        if bot == LEARNED:
            return {}
        config = TrainingConfig(plain, deals_to_go_on(self.setup, start.deals), self.setup.seed, bot)
        lesson = Lesson(config, library.policies_for(self.setup, resources), start)
        return {(plain, RESPONSE): train(lesson, resources)[-1]}

    def _neglected(self, options: list[Option], judge: str) -> list[Challenge]:
        """Tries the audited bot with each option that it neglects. The engine cannot amend a Python bot's moves."""
        neglected = [one for one in options if one.is_neglected and not self.setup.python_bots]
        neglected.sort(key=lambda option: -option.better.mean)
        return [self._challenge(f"{self.setup.bots[0]}+{one.move}@{judge}", one) for one in neglected[:MOST_OPTIONS]]

    def run(self, own_name: str, rivals: tuple[str, ...] = ()) -> Audit:
        """Audits the bot. `own_name` names its policy, or the nearest that there is, and `rivals` further policies."""
        setup = self.setup
        own = library.policies_for(setup.with_bots([own_name]), self.schedule.resources)[own_name]
        assert isinstance(own, Policy)
        as_guide: library.Policies = {(training_setup(setup), LEARNED): own}
        with library.providing(self._response(own)):
            challenges = [self._challenge(bot) for bot in (RESPONSE, *rivals)]
            judge = _best(challenges).bot
            options = [] if self.is_brief else count_options(setup, self._watched(), self.schedule, judge)
            challenges += self._own_bots() + self._neglected(options, judge)
            with library.providing(as_guide), suppress(SecretError):  # a game may refuse searches
                for search in SEARCHES:
                    challenges.append(self._challenge(search, bar=_best(challenges).gain))
            challenges.sort(key=lambda one: -one.gain.mean)
            best = challenges[0]
            with library.providing(as_guide if best.bot in SEARCHES else {}):
                gap = self._challenge(best.bot, best.option, FRESH, exactly(self._threshold) if self.is_brief else None)
        return Audit(setup, self.start, challenges, gap, options, self._threshold)


def run_audit(setup: Setup, start: int, count: int | None, schedule: Schedule) -> Audit:
    """Audits the bot that sits in every seat. Unless it plays by one stored policy, its challengers start from
    `learned`."""
    names = setup.policies
    name = names[0] if len(names) == 1 and policy_path(names[0]) else LEARNED
    return Auditor(setup, start, count, schedule).run(name, () if setup.bots[0] == LEARNED else (LEARNED,))
