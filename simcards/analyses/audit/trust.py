"""The audit of `learned` that stands behind a finding, and the line-ups in which a challenger takes its place."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import astuple, replace

from simcards.analyses.audit.challenge import Audit, Auditor, Challenge
from simcards.analyses.counts import usual_count
from simcards.analyses.replicates import rests_on_learned, with_policy
from simcards.catalog.setup import Setup
from simcards.catalog.specs import LEARNED
from simcards.learning import library
from simcards.learning.resources import training_setup
from simcards.scheduler.schedule import Schedule
from simcards.stats.estimates import Estimate

_LEARNED_ITSELF = re.compile(rf"(^|=){LEARNED}(?=\+|$)")  # in a bot's spec; neither a file nor an adviser


def audit_learned(setup: Setup, schedule: Schedule) -> Audit:
    """Audits the default policy of these rules, players and unit, for the verdict alone.

    The games are always the same, so that the result can be cached.
    """
    audited = with_policy(training_setup(setup), 0).with_bots(LEARNED)

    def measure() -> object:
        audit = Auditor(audited, 0, None, schedule, is_brief=True).run(LEARNED)
        return audit.threshold, [(one.bot, astuple(one.gain), one.count) for one in (audit.gap, *audit.challenges)]

    threshold, rows = json.loads(library.cached_finding(audited, "audit", measure))
    gap, *challenges = (Challenge(bot, Estimate(*gain), count) for bot, gain, count in rows)
    return Audit(audited, 0, challenges, gap, [], threshold)


def audits_behind(setups: Iterable[Setup], schedule: Schedule) -> tuple[Audit, ...]:
    """Audits `learned` once for each kind of policy that these set-ups rest on."""
    trained = dict.fromkeys(training_setup(setup) for setup in setups if rests_on_learned(setup))
    return tuple(audit_learned(setup, schedule) for setup in trained)


def challenger_of(audits: Iterable[Audit]) -> str | None:
    """Names the challenger that beat `learned` by the most, for what is negligible, if any did."""
    beaten = [audit for audit in audits if audit.is_beaten]
    return max(beaten, key=lambda audit: audit.gap.gain.mean / (audit.threshold or 1)).gap.bot if beaten else None


def in_place_of_learned(spec: str, challenger: str) -> str:
    return _LEARNED_ITSELF.sub(lambda found: found[1] + challenger, spec)


def with_challenger(setup: Setup, challenger: str) -> Setup:
    """Seats the challenger wherever `learned` itself chooses. `expert` and `allied` stay."""
    return replace(setup, bots=tuple(in_place_of_learned(bot, challenger) for bot in setup.bots), training_seed=0)


def affordable_count(count: int, setups: Sequence[Setup], challenged: Sequence[Setup]) -> int:
    """Gives the games for trying again what `count` games found. A challenger that searches plays far fewer."""
    usual = usual_count(challenged)
    return max(count * usual // usual_count(setups), min(count, usual))
