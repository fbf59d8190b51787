"""The experiments behind a report. Each runs once, when it is first asked for."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce, wraps
from operator import add
from typing import Any, TypeVar, cast

import numpy as np

from simcards.experiments.balance import WIN, Balance, balances
from simcards.experiments.contests import DUEL_CHUNK, contest
from simcards.experiments.report import measuring
from simcards.experiments.simulation import Simulation, all_rows, run_simulation
from simcards.model.game import options_of
from simcards.run.schedule import Schedule
from simcards.run.setup import Setup
from simcards.run.specs import sensible
from simcards.stats.estimates import Estimate, Moments, ratio
from simcards.support.arrays import Int64s

Method = TypeVar("Method", bound=Callable[..., Any])
PROBE = 64  # the K of the search that stands for skill outside the ladder


@dataclass(frozen=True)
class Preset:
    """Counts of games: for bots of rules of thumb, for searching bots, and for `expert`."""

    name: str
    deals: tuple[int, int, int]
    matches: tuple[int, int, int]
    budgets: tuple[int, ...]


QUICK = Preset("quick", (60_000, 600, 0), (12_000, 100, 0), (4, 16, PROBE))
DEFAULT = Preset("default", (200_000, 1_500, 100), (120_000, 400, 0), (4, 16, PROBE, 256))
THOROUGH = Preset("thorough", (2_000_000, 20_000, 2_000), (1_000_000, 4_000, 300), (4, 16, PROBE, 256, 1024))


def once(method: Method) -> Method:
    @wraps(method)
    def remembered(self: "Study", *arguments: Any) -> Any:
        key = (method.__name__, *arguments)
        if key not in self.memory:
            self.memory[key] = method(self, *arguments)
        return self.memory[key]

    return cast(Method, remembered)


def fraction(tops: Int64s, bottoms: Int64s) -> Estimate:
    """A ratio of sums over games."""
    sums = (tops.sum(), bottoms.sum(), tops @ tops, tops @ bottoms, bottoms @ bottoms)
    return ratio(len(tops), *map(int, sums))


class Study:
    def __init__(self, setup: Setup, schedule: Schedule, preset: Preset, start: int = 0) -> None:
        self.setup, self.schedule, self.preset, self.start = setup, schedule, preset, start
        self.game, self.sensible = setup.edition.game, sensible(setup.edition)
        self.memory: dict[Any, Any] = {}
        self.match = replace(setup, unit="match") if setup.suits("match") else None
        rules, split, options = dict(setup.rules), self.game.split_by, options_of(self.game)
        rules |= {name: option.default for name, option in options.items() if option.strict and option.only == "match"}
        self.whole = replace(setup, unit="deal", rules=tuple(rules.items()))
        self.parts = {"": self.whole}
        if split and split not in setup.changed_rules:
            choices = [choice for choice in options[split].choices if choice != options[split].default]
            self.parts = {one: replace(self.whole, rules=tuple((rules | {split: one}).items())) for one in choices}

    def numbers(self, setup: Setup, *bots: str) -> range:
        """Fixed counts: for searches, halved in a game of many parts or options, and fewer at a large table."""
        tier = 2 if "expert" in bots else int(any(setup.with_bots([bot]).searches for bot in bots))
        count = (self.preset.matches if setup.in_match else self.preset.deals)[tier]
        if count and tier:
            count = max(
                count * 4 // max(setup.players, 4) // (2 if len(self.parts) > 1 or self._branches_widely() else 1), 2
            )
        elif len(bots) > 1:  # a duel plays each game in every seat
            count = max(count // 4, 2)
        return range(self.start, self.start + count)

    @once
    def _branches_widely(self) -> bool:
        """Whether a move has over six options on average, which makes every search slow."""
        choices = measuring.Counting((replace(self.whole.with_bots("random"), seed=0),))(0, 256, None)
        return bool(choices.sum() > 6 * np.count_nonzero(choices))

    @once
    def balance(self, setup: Setup, bot: str) -> Balance:
        return balances([setup.with_bots([bot])], self.numbers(setup, bot), self.schedule)[0]

    def deviation(self, setup: Setup) -> float:
        """The yardstick that makes games comparable."""
        return self.balance(setup, "random").spread.mean or 1.0

    def ladder(self, setup: Setup) -> list[str]:
        searches = [f"mc:{budget}" for budget in self.preset.budgets if not setup.in_match or budget in (16, PROBE)]
        return (
            ["heuristic"] * (self.sensible == "heuristic") + searches + ["expert"] * bool(self.numbers(setup, "expert"))
        )

    @once
    def rung(self, setup: Setup, hero: str, field: str, baseline: str | None = None) -> tuple[Moments, Int64s]:
        task = measuring.Rung(contest(setup, hero, field, baseline))
        edges, leads = zip(*self.schedule.results(task, self.numbers(setup, hero, field), most=DUEL_CHUNK), strict=True)
        return reduce(add, edges), np.hstack(leads)[:, :20_000].copy()

    def peeking(self, setup: Setup) -> Moments:
        return self.rung(setup, f"peek:{PROBE}", "random", f"mc:{PROBE}")[0]

    @property
    def replicated_bots(self) -> tuple[str, ...]:
        return "random", self.sensible, f"mc:{PROBE}"

    def replicated_numbers(self, setup: Setup) -> range:
        return range(self.start, self.start + 4 * len(self.numbers(setup, f"mc:{PROBE}")))

    @once
    def variance(self, setup: Setup) -> dict[str, Estimate]:
        task = measuring.Replicating(setup.with_bots("random"), self.replicated_bots)
        return measuring.variance_shares(
            np.concatenate(list(self.schedule.results(task, self.replicated_numbers(setup))), axis=2)
        )

    @once
    def choices(self, setup: Setup) -> Int64s:
        task = measuring.Counting((setup.with_bots(self.sensible),))
        chunks = list(self.schedule.results(task, self.numbers(setup, self.sensible)[:20_000], most=1 << 12))
        longest = max(chunk.shape[1] for chunk in chunks)
        return np.vstack([np.pad(chunk, ((0, 0), (0, longest - chunk.shape[1]))) for chunk in chunks])

    def forced(self, setup: Setup) -> Estimate:
        return fraction((self.choices(setup) == 1).sum(axis=1), (self.choices(setup) > 0).sum(axis=1))

    @once
    def best_move(self, setup: Setup) -> Moments:
        task = measuring.Appraising(setup.with_bots(self.sensible), 4 * PROBE)
        return reduce(add, self.schedule.results(task, self.numbers(setup, f"mc:{PROBE}"), most=128))

    @once
    def simulation(self, setup: Setup, bot: str) -> Simulation:
        return run_simulation(setup.with_bots([bot]), self.numbers(setup, bot), self.schedule)

    @once
    def match_rows(self) -> Any:
        assert self.match
        return all_rows(
            self.match.with_bots([self.sensible]), self.numbers(self.match, self.sensible), self.schedule
        ).select("deals", "lead_changes", "decided_at", "comeback", "tied")

    def excitement(self) -> dict[str, tuple[Estimate, bool]]:
        rows = {name: column.to_numpy() for name, column in self.match_rows().to_dict().items()}
        assert self.match
        facts = {fact.measure.of: fact.estimate for fact in self.simulation(self.match, self.sensible).facts}
        return {
            "deals in a match": (facts["deals"], False),
            "lead changes in a match": (facts["lead_changes"], False),
            "share of a match played when its winner leads for good": (
                fraction(rows["decided_at"], rows["deals"]),
                True,
            ),
            "matches won from last place": (facts["comeback"], True),
            "shared wins": (facts["tied"], True),
        }

    def headline(self) -> dict[str, dict[str, tuple[Estimate, bool]]]:
        """The measures on which games and variants are set side by side: by name, by part, with whether it is a
        share."""
        by_deal: dict[str, tuple[Callable[[Setup], Estimate], bool]] = {
            "gap in deals won between best and worst seat": (
                lambda part: self.balance(part, self.sensible).gap(WIN),
                True,
            ),
            "edge of rules of thumb over random play, in sd": (
                lambda part: self._in_sd(part, self.rung(part, self.sensible, "random")[0]),
                False,
            ),
            "edge of search over random play, in sd": (
                lambda part: self._in_sd(part, self.rung(part, f"mc:{PROBE}", "random")[0]),
                False,
            ),
            "variance due to the deal": (lambda part: self.variance(part)["the deal"], True),
            "variance due to the bot": (lambda part: self.variance(part)["the bot"], True),
            "gain from seeing all cards (peek cheats), in sd": (
                lambda part: self._in_sd(part, self.peeking(part)),
                False,
            ),
            "forced moves": (self.forced, True),
            "gain of the best move over an average one, in sd": (
                lambda part: self._in_sd(part, self.best_move(part)),
                False,
            ),
        }
        found = {
            name: {key: (measure(part), share) for key, part in self.parts.items()}
            for name, (measure, share) in by_deal.items()
        }
        if self.match:
            found["gap in matches won between best and worst seat"] = {
                "": (self.balance(self.match, self.sensible).gap(WIN), True)
            }
            found["gain in matches won by rules of thumb over random play"] = {
                "": (self.rung(self.match, self.sensible, "random")[0].estimate(), True)
            }
            found |= {name: {"": value} for name, value in self.excitement().items()}
        return found

    def _in_sd(self, setup: Setup, moments: Moments) -> Estimate:
        return moments.estimate() * (1 / self.deviation(setup))


def other_measures(setup: Setup, schedule: Schedule, start: int) -> dict[str, tuple[Estimate, bool]]:
    headline = Study(setup, schedule, DEFAULT, start).headline()
    return {
        name + (f" ({part})" if part else ""): value
        for name, parts in headline.items()
        for part, value in parts.items()
    }
