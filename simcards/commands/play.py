"""`play` lets people play against the bots."""

import os
import secrets
from collections.abc import Iterable, Sequence
from typing import Unpack

from simcards.analyses.advise.advice import STAND_IN
from simcards.analyses.play.game_in_progress import has_unheard_talk, resumed
from simcards.analyses.play.session import PlayResult, Session, check_out
from simcards.catalog.setup import Bots, Setup, listed, listed_bots
from simcards.commands.deal_and_match import only_record
from simcards.commands.request import Flags, Number, check_flags, names_a_game, plugins_of, request
from simcards.model.decisions import Seat
from simcards.records.reading import Record, as_list
from simcards.stepping.game_state import GameState
from simcards.support.errors import InputError
from simcards.support.files import STANDARD_INPUT, PathLike, as_path
from simcards.support.parsing import whole_number

FRESH_SEEDS = 10**9  # few enough digits to tell a friend
SET_BY_A_RECORD = ("players", "rules", "rule", "hands", "hand", "deals", "matches", "start")

Seats = Number | Iterable[Number] | None


def _people(given: Seats, players: int) -> tuple[Seat, ...]:
    entries = [given] if isinstance(given, str) or not isinstance(given, Iterable) else given
    texts = [text for entry in entries if entry is not None for text in listed(str(entry))]
    return tuple(sorted({whole_number("--seat", text, 0, players - 1) for text in texts}))


def _seated(setup: Setup, bots: Bots, people: Sequence[Seat]) -> Setup:
    """Seats the bots. The people's seats get `random`, which is never asked."""
    others = [seat for seat in range(setup.players) if seat not in people]
    given = listed_bots(bots)
    if len(given) == 1:
        setup.bot_name(given[0])  # a wrong name is refused even where it gets no seat
        given *= setup.players
    if len(given) not in (setup.players, len(others)):
        raise InputError(
            f"give one bot for all the other seats, or one for each of those {len(others)}, not {len(given)}."
        )
    by_seat = dict(enumerate(given) if len(given) == setup.players else zip(others, given, strict=True))
    return setup.with_bots([by_seat[seat] if seat in others else "random" for seat in range(setup.players)])


def _new_game(name: str, flags: Flags) -> GameState:
    if flags.get("seed") is None:
        flags = {**flags, "seed": secrets.randbelow(FRESH_SEEDS) if flags.get("start") is None else 0}
    asked = request(name, {**flags, "start": flags.get("start") or 0})
    numbers = asked.numbers(1)
    if len(numbers) > 1:
        raise InputError("play is for one deal, or with --matches 1 for one match.")
    return GameState(asked.setup, numbers[0])


def _recorded_game(record: Record, flags: Flags) -> GameState:
    fixed = SET_BY_A_RECORD if record.get("seed") is None else (*SET_BY_A_RECORD, "seed")
    if given := [name for name in fixed if flags.get(name) not in (None, (), [])]:
        raise InputError(f"a record has its own set-up and cards, so leave out --{given[0]}.")
    seed = secrets.randbelow(FRESH_SEEDS) if flags.get("seed") is None else flags["seed"]
    return resumed(record, plugins_of(flags), seed, aim=flags.get("aim"))


def play(
    game: PathLike | Record,
    *,
    seat: Seats = None,
    bots: Bots | None = None,
    out: PathLike | None = None,
    review: bool = True,
    **flags: Unpack[Flags],
) -> PlayResult:
    """Plays a deal, or with `matches=1` a match, by `input` and `print`. `game` may be a record to go on with.

    Without a `seed`, the cards are new each time. It returns at the end of the game or of the input, and at Ctrl-C.
    """
    check_flags(flags, Flags)
    if game == STANDARD_INPUT:
        raise InputError("standard input is for the moves, so the record must be in a file.")
    source = None if names_a_game(game, plugins_of(flags)) else only_record(game)
    state = _new_game(str(game), flags) if source is None else _recorded_game(source, flags)
    players = state.setup.players
    recorded = as_list("bots", source["bots"], players) if source and source.get("bots") else [STAND_IN] * players
    open_seats = tuple(place for place, bot in enumerate(recorded) if bot is None)
    people = _people(seat, players) or open_seats or (0,)
    try:
        line_up = _seated(state.setup, [str(bot or STAND_IN) for bot in recorded] if bots is None else bots, people)
    except InputError as error:
        if source is None or bots is not None:
            raise
        advice = "The record names that bot. Give its --plugin, or seat others with --bots."
        raise InputError(f"{error}\n{advice}") from None

    file = game if source and isinstance(game, str | os.PathLike) and as_path(game).is_file() else None
    if out is not None:
        check_out(out, file)
    can_be_rewritten = file and source and not has_unheard_talk(source)
    goes_on_in_place = out is None and can_be_rewritten and open_seats and not state.over
    session = Session(state, line_up, people, source, file if goes_on_in_place else out)
    if goes_on_in_place:
        session.saved_state = state
    return session.play(review=review)
