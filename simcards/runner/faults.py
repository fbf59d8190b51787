"""Turns what the engine noted about a plugin into a message that points at the plugin's source."""

from simcards.catalog.setup import Setup
from simcards.compiler.frontend.source import place_of
from simcards.engine import job as codes
from simcards.engine.checks import ONE_SIDE_CAUSE, place_of_rule, score_problem
from simcards.model.fields import MAX_SEATS
from simcards.model.game import Game
from simcards.model.places import MAX_EVENTS
from simcards.support.environment import command_line
from simcards.support.errors import InputError, is_ours

_MATCH_RULES = ("match_over", "settle", "target")
# For each fault, the rules that may be behind it, the likeliest first, and what happened.
_CAUSES = {
    codes.NO_MOVE: (("legal",), "the seat to move has no legal move"),
    codes.NO_SUCH_WORD: (("legal",), "`legal` offers a move that is not among the words of the decision"),
    codes.NO_SUCH_SEAT: (("play", "start"), "`turn` is not a seat"),
    codes.NO_SUCH_DECISION: (("play", "start"), "`decision` names none of the game's `decisions`"),
    codes.NO_SUCH_WINNER: (("leaders", "settle"), "the winners must be a set of seats, in which seat 0 is bit 0"),
    codes.ENDLESS_DEAL: (("play",), f"the deal never ends: it is not `over` after {codes.MAX_MOVES:,} moves"),
    codes.NO_WORLD: (
        ("reveal", "fits"),
        "a search found no deal of the hidden cards that fits the play, `lacks` and `fits`",
    ),
    codes.BAD_HAND_SIZE: (
        ("hand_size",),
        "the hands cannot be dealt: none has a card, one is negative, or the pack is too small",
    ),
    codes.NO_SUCH_SIDE: ((), f"a fixed side was changed, or a side's number is not from 0 to {MAX_SEATS - 1}"),
    codes.ONE_SIDE: ((), ONE_SIDE_CAUSE),
    codes.TOO_MANY_EVENTS: (("play",), f"cards move more than {MAX_EVENTS:,} times in a deal, which is the limit"),
    codes.HUGE_TERM: ((), f"a total, or a fact that a measure sums, is beyond ±{codes.MAX_TERM:,}, which is the limit"),
}


class EndlessMatchError(InputError):
    """A match went on for longer than it may."""


def declares_match(setup: Setup) -> bool:
    """Says whether the game, or the user, has said when a match ends."""
    game = setup.definition.game
    return "target" in setup.changed_rules or any(
        getattr(game, name) is not getattr(Game, name) for name in _MATCH_RULES
    )


def _illegal_move(setup: Setup, seat: int, where: str) -> InputError:
    """Blames a bot for an illegal move. The bot at fault sits in that seat, or guides its search. A plugin's is
    likelier than one of ours."""
    seated = {chooser.bot for chooser in setup.seated[seat].choosers}
    suspects = [bot for number, bot in setup.definition.numbered_bots if number in seated]
    suspects = suspects or [bot for bot in setup.definition.bots if bot.name == "heuristic"]
    bot = min(suspects, key=lambda bot: is_ours(bot.rule.__code__.co_filename))
    return InputError(f"{place_of(bot.rule)}: the bot {bot.name} chose a move that is not legal ({where})")


def _endless_match(setup: Setup, where: str) -> InputError:
    place = place_of_rule(setup.definition.game, *_MATCH_RULES)
    cause = f"the match never ends: it is not over after {codes.MAX_DEALS:,} deals ({where})"
    if declares_match(setup):
        return EndlessMatchError(f"{place}: {cause}")
    advice = "It ends at a total of 100 unless the game has a `target` or a `match_over`. Add one, or play --deals."
    return EndlessMatchError(f"{place}: {cause}. {advice}")


def fault_error(setup: Setup, fault: int, seat: int, where: str, score: int = 0) -> InputError:
    """Explains a fault. `seat` is the one whose move or `score` is at fault, and `where` says in which game it
    happened."""
    if fault == codes.SCORE_OUT_OF_RANGE:
        return InputError(f"{score_problem(setup.new_game(), seat, score)} ({where})")
    if fault == codes.ILLEGAL_MOVE:
        return _illegal_move(setup, seat, where)
    if fault == codes.ENDLESS_MATCH:
        return _endless_match(setup, where)
    rules, cause = _CAUSES[fault]
    return InputError(f"{place_of_rule(setup.definition.game, *rules)}: {cause} ({where})")


def replay_command(setup: Setup, number: int) -> str:
    """Gives the command that shows one game."""
    arguments = [*setup.flags(), f"--{setup.units}", "1", "--start", str(number)]
    return command_line(["simcards", "replay", *arguments])
