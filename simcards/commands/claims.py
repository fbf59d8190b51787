"""Is this statement about a game true?"""

import math
import os
import shlex
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Unpack

from simcards.commands.request import (
    Number,
    RunFlags,
    check_flags,
    check_plot,
    count_of,
    plugins_of,
    schedule_of,
    start_of,
)
from simcards.commands.result import Plottable, frame
from simcards.experiments.claims.trial import REFUTED, SUPPORTED, UNDECIDED, Finding, Trial
from simcards.experiments.counts import FRESH
from simcards.formats import claims as model
from simcards.formats.claims import Claim, Test
from simcards.model import cards
from simcards.present import claims as wording
from simcards.present import text
from simcards.present.charts import Chart, Point
from simcards.run.catalog import PluginFile
from simcards.run.setup import MAX_NUMBER
from simcards.stats.estimates import ALPHA, finite
from simcards.support.errors import InputError
from simcards.support.files import PathLike
from simcards.support.parsing import named, plain_name, whole_number

if TYPE_CHECKING:
    import polars as pl


def _select(wanted: tuple[PathLike, ...], seed: int, plugins: tuple[PluginFile, ...]) -> list[Claim]:
    """Files give all their claims. Ids choose among those of the files, or else among the built-in ones."""
    names = list(dict.fromkeys(str(os.fspath(name)) for name in wanted))
    built_in = {table["id"]: table for table in model.built_in_tables()}
    files = [
        name
        for name in names
        if name == "-" or name.lower().endswith(".toml") or (os.path.isfile(name) and name not in built_in)
    ]
    ids = [name.partition("/")[0] for name in names if name not in files]
    found = [claim for file in files for claim in model.parse(model.read_tables(file), file, seed, plugins)]
    if files and not ids:
        return found
    own = {claim.id: claim for claim in found}
    chosen = dict.fromkeys(named("claim", name, [*own, *built_in]) for name in ids or built_in)
    from_files = [own[name] for name in chosen if name in own] or found
    return from_files + model.parse([built_in[name] for name in chosen if name not in own], None, seed, plugins)


def _replay_command(test: Test, number: int) -> str:
    setup = test.setup
    hands = [word for seat, held in setup.hands for word in ("--hand", f"{seat}={' '.join(cards.names(held))}")]
    return shlex.join(["simcards", "replay", *setup.flags(), *hands, f"--{setup.units}", "1", "--start", str(number)])


@dataclass(frozen=True)
class Judged:
    claim: Claim
    findings: tuple[Finding, ...]
    command: str
    start: int

    @property
    def _counted(self) -> list[tuple[Test, Finding]]:
        return [pair for pair in zip(self.claim.tests, self.findings, strict=True) if not pair[0].aside]

    @property
    def verdict(self) -> str:
        """A claim asserts all its parts."""
        verdicts = {found.verdict for _, found in self._counted}
        return next(verdict for verdict in (REFUTED, UNDECIDED, SUPPORTED) if verdict in verdicts)

    def _entry(self, name: str, test: Test, found: Finding) -> dict[str, Any]:
        entry = {
            "id": name,
            "text": test.text or name,
            "verdict": found.verdict,
            "estimate": found.estimate.to_dict(),
            "count": found.count,
            "bounds": found.bounds.to_dict(),
            "estimate_count": found.sample,
            "rows": found.rows,
            "claimed": None if test.kind == "always" else {"above": finite(test.low), "below": finite(test.high)},
            "aside": test.aside,
            "sentence": wording.sentence(test, found, self.claim.opinion),
            "command": self.command,
            "counterexample": None if found.counterexample is None else _replay_command(test, found.counterexample),
        }
        return entry | test.setup.header(found.count, self.start) | {"source": self.claim.source}

    def entries(self) -> Iterator[dict[str, Any]]:
        """The claim, and then its parts. A claim with parts quotes the first of them that shares its verdict."""
        claim, counted = self.claim, self._counted
        test, found = next(pair for pair in counted if pair[1].verdict == self.verdict)
        whole = self._entry(claim.id, test, found) | {"text": claim.text or claim.id}
        if not test.name:
            yield whole
            return
        if len(counted) > 1:
            verdicts = [found.verdict for _, found in counted]
            tally = text.listing(
                [f"{verdicts.count(one)} {one}" for one in (REFUTED, UNDECIDED, SUPPORTED) if one in verdicts]
            )
            whole["sentence"] = f"{whole['sentence']} (That is part {test.name}. Of {len(counted)} parts: {tally}.)"
        yield whole | {"parts": [f"{claim.id}/{test.name}" for test in claim.tests], "quotes": test.name}
        for test, found in zip(claim.tests, self.findings, strict=True):
            yield self._entry(f"{claim.id}/{test.name}", test, found)

    def __str__(self) -> str:
        whole, *parts = self.entries()
        source = f" ({self.claim.source})" if self.claim.source else ""
        lines = [
            f'{whole["id"]}: "{whole["text"]}"{source}: {self.verdict.upper()}{" by this measure" * self.claim.opinion}'
        ]
        for entry in parts or [whole]:
            name = f"{entry['id']}: " if parts else ""
            lines += textwrap.wrap(
                name + entry["sentence"], 118, initial_indent="  ", subsequent_indent="    ", break_on_hyphens=False
            )
            lines += [f"    See it: {entry['counterexample']}"] * bool(entry["counterexample"])
        return "\n".join([*lines, f"  Repeat: {self.command}"])

    def charts(self) -> Iterator[Chart]:
        """One for each unit that its parts are measured in."""
        by_unit: dict[str, list[Point]] = {}
        for test, found in zip(self.claim.tests, self.findings, strict=True):
            label = f"{test.name or self.claim.id} ({'aside' if test.aside else found.verdict})"
            marks = tuple(line for line in (test.low, test.high) if math.isfinite(line))
            unit = wording.unit_of(test).removeprefix("in ") or test.what or "mean"
            by_unit.setdefault(unit + ", as a difference" * bool(test.versus), []).append(
                Point(label, found.estimate, marks=marks)
            )
        verdict = self.verdict.capitalize() + " by this measure" * self.claim.opinion
        for place, (unit, points) in enumerate(by_unit.items()):
            yield Chart(f"{'More on' if place else verdict}: {self.claim.text or self.claim.id}", unit, tuple(points))


@dataclass(frozen=True, repr=False)
class Verdicts(Plottable):
    _judged: list[Judged]

    @property
    def verdicts(self) -> "pl.DataFrame":
        """A row for each claim and part."""
        keys = ("id", "text", "verdict", "count", "sentence")
        return frame({key: entry[key] for key in keys} | entry["estimate"] for entry in self.to_dict())

    def to_dict(self) -> list[dict[str, Any]]:
        return [entry for judged in self._judged for entry in judged.entries()]

    def __str__(self) -> str:
        return "\n\n".join(map(str, self._judged))

    def _caption(self) -> str:
        return "Blue: the estimate and its 95% interval. Black: the margin that the claim set beforehand."

    def _charts(self) -> list[Chart]:
        return [chart for judged in self._judged for chart in judged.charts()]


def claims(
    *wanted: PathLike,
    deals: Number | None = None,
    matches: Number | None = None,
    plot: PathLike | None = None,
    **flags: Unpack[RunFlags],
) -> Verdicts:
    """Tries the claims with these ids or in these files, or all the built-in ones. `deals` and `matches` are
    budgets."""
    check_flags(flags, RunFlags)
    plugins, schedule, seed = (
        plugins_of(flags),
        schedule_of(flags),
        whole_number("--seed", flags.get("seed", 0), 0, MAX_NUMBER),
    )
    budgets = {unit: count_of({"deals": deals, "matches": matches}, unit) for unit in ("deal", "match")}
    start = start_of(flags, FRESH + FRESH // 2 + 10**15)
    listed = tuple(name for one in wanted for name in (one if isinstance(one, list | tuple) else [one]))
    if not all(plain_name(name) or name == "-" for name in listed):
        raise InputError("a claim's id or file cannot be empty.")
    chosen = _select(listed, seed, plugins)
    check_plot(plot)
    given = {"--deals": budgets["deal"], "--matches": budgets["match"], "--seed": seed, "--start": start}
    shared = [word for flag, value in given.items() if value for word in (flag, str(value))]
    shared += [word for source in plugins for word in ("--plugin", source.path)]
    judged = []
    for claim in chosen:
        parts = sum(not test.aside for test in claim.tests)
        trials = (
            Trial(
                test,
                ALPHA if test.aside else ALPHA / parts,
                schedule,
                start,
                budgets[test.setup.unit],
                f"{claim.id}/{test.name}".rstrip("/"),
            )
            for test in claim.tests
        )
        command = shlex.join(["simcards", "claims", *filter(None, [claim.file]), claim.id, *shared])
        judged.append(Judged(claim, tuple(trial.run() for trial in trials), command, start))
    return Verdicts(judged).plot(plot)
