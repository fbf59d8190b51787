"""Is this recorded game legal, and what does it score?"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from simcards.commands.request import Plugins, plugins_of
from simcards.commands.result import Result, frame
from simcards.formats import records
from simcards.model import cards
from simcards.present import text
from simcards.run.catalog import PluginFile, blaming
from simcards.run.referee import Deal, Referee, RuleBrokenError
from simcards.run.setup import SCHEMA
from simcards.support.errors import InputError

if TYPE_CHECKING:
    import polars as pl


def _read_deal(referee: Referee, record: Any) -> tuple[records.Written, Deal, list[int] | None]:
    game = referee.game
    records.required(record, "moves")
    written = records.written_deal(game, record)
    hands = [records.check_hand_size(game, seat, hand) for seat, hand in enumerate(written.hands)]
    undealt = game.cards & ~sum(hands)
    if written.undealt not in (None, undealt):
        raise InputError(f"`undealt` must be the rest of the pack: {' '.join(cards.names(undealt))}.")
    scores = None if record.get("scores") is None else records.numbers("scores", record["scores"], game.players)
    return written, Deal(written.dealer or 0, hands, undealt, written.moves), scores


def _play_deal(referee: Referee, deal: Deal, claimed: list[int] | None) -> list[int]:
    referee.start(deal)
    for move in deal.moves:
        referee.play(move)
    scores = referee.finish()
    for seat, (said, score) in enumerate(zip(claimed or scores, scores, strict=True)):
        if said != score:
            why = referee.game.explain_score(seat)
            raise RuleBrokenError(f"the score of seat {seat} is {score}, not {said}" + (f": {why}" if why else ""))
    return scores


def _play_match(referee: Referee, record: Any) -> dict[str, Any]:
    game = referee.game
    for place, entry in enumerate(record["deals"], 1):
        try:
            written, deal, claimed = _read_deal(referee, entry)
            deal.dealer = game.next_dealer() if game.deals else 0
            if referee.winners:
                raise RuleBrokenError("the match is already over")
            if written.dealer not in (None, deal.dealer):
                raise RuleBrokenError(f"seat {deal.dealer} is the dealer, not seat {written.dealer}")
            _play_deal(referee, deal, claimed)
        except (RuleBrokenError, InputError) as error:
            raise type(error)(f"deal {place} of the match: {error}") from None
    if not referee.winners:
        raise RuleBrokenError(
            f"the match is unfinished after {text.games(game.deals, 'deal')}, with totals {game.totals}"
        )
    found = {"totals": game.totals, "winners": referee.winners}
    for key, value in found.items():
        if record.get(key) is not None:
            said = records.numbers(key, record[key], game.players if key == "totals" else None)
            if (sorted(said) if key == "winners" else said) != value:
                raise RuleBrokenError(f"the {key} are {value}, not {said}")
    return found | {"scores": game.totals}


def _judge(record: Any, plugins: tuple[PluginFile, ...]) -> dict[str, Any]:
    records.required(record)
    setup = records.setup_of(record, "deal" if record.get("deals") is None else "match", plugins)
    referee = Referee(setup.new_game())
    referee.game.watching = False
    verdict = {
        "schema": SCHEMA,
        "game": setup.game,
        "players": setup.players,
        "rules": dict(setup.rules),
        "unit": setup.unit,
    }
    try:
        with blaming(plugins):
            if setup.in_match:
                return verdict | {"legal": True, **_play_match(referee, record)}
            return verdict | {"legal": True, "scores": _play_deal(referee, *_read_deal(referee, record)[1:])}
    except RuleBrokenError as error:
        return verdict | {"legal": False, "error": str(error)}


def verdicts(source: records.Records, plugins: tuple[PluginFile, ...]) -> Iterator[dict[str, Any]]:
    """One for each record, as it is read."""
    for number, (line, record) in enumerate(records.read_records(source), 1):
        try:
            yield {"record": number, **_judge(record, plugins)}
        except InputError as error:
            raise InputError(f"record {number}{f' (line {line})' if line else ''}: {error}") from None


def verdict_words(verdict: dict[str, Any]) -> str:
    start = f"record {verdict['record']} ({verdict['game']} {verdict['unit']})"
    if not verdict["legal"]:
        return f"{start} breaks a rule: {verdict['error']}."
    shown = ("totals", "winners") if "totals" in verdict else ("scores",)
    return f"{start} is legal: " + "; ".join(f"{key} {', '.join(map(str, verdict[key]))}" for key in shown) + "."


@dataclass(frozen=True, repr=False)
class Checked(Result):
    _verdicts: list[dict[str, Any]]

    @property
    def legal(self) -> bool:
        """Whether every record is."""
        return all(verdict["legal"] for verdict in self._verdicts)

    @property
    def records(self) -> "pl.DataFrame":
        keys = ("record", "game", "unit", "legal", "error", "scores", "winners")
        return frame({key: verdict.get(key) for key in keys} for verdict in self._verdicts)

    def to_dict(self) -> list[dict[str, Any]]:
        return self._verdicts

    def __str__(self) -> str:
        return "\n".join(map(verdict_words, self._verdicts))


def check(source: records.Records, *, plugins: Plugins = None, plugin: Plugins = None) -> Checked:
    """Checks the records in a file, or a record, or a list of them, against the rules."""
    return Checked(list(verdicts(source, plugins_of({"plugins": plugins, "plugin": plugin}))))
