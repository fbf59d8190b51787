"""What `verify` found, as JSON and text."""

from simcards.analyses.verify.suite import Outcome, Verification
from simcards.present import text
from simcards.support.json_types import JsonObject


def _detail(outcome: Outcome) -> str:
    if outcome.failure is None:
        return "1 set-up" if outcome.setups == 1 else f"{outcome.setups} set-ups"
    setup = outcome.failure.setup
    return f"{outcome.failure.cause} [{text.settings({'players': setup.players} | setup.changed_rules)}]"


def checks_json(found: Verification) -> list[JsonObject]:
    return [
        {"name": outcome.check, "passed": not outcome.failure, "detail": _detail(outcome)} for outcome in found.outcomes
    ]


def as_json(found: Verification) -> JsonObject:
    header = found.setup.header(len(found.numbers), found.numbers.start)
    return header | {"passed": found.passed, "checks": checks_json(found)}


def as_text(found: Verification) -> str:
    rows = [["FAILED" if outcome.failure else "ok", outcome.check, _detail(outcome)] for outcome in found.outcomes]
    verdict = "keeps the contract in these trials." if found.passed else "breaks the contract."
    if not found.played_matches:
        verdict += " Only single deals were tried."
    return f"{found.setup.title} {verdict}\n\n{text.table(['', 'check', ''], rows, left=3)}"
