"""Checks a game's declaration before any of it is compiled."""

import inspect
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from numbers import Real
from types import FunctionType, ModuleType

from simcards.catalog.lint import misspelt_decisions, uses_of_the_standard_pack
from simcards.compiler.frontend.source import place_of
from simcards.engine import job
from simcards.engine.secrecy import plugins_own
from simcards.model.columns import columns
from simcards.model.decisions import MAX_DECISIONS, MAX_WORDS
from simcards.model.fields import MAX_SEATS, layout
from simcards.model.game import Game, hand_size_of
from simcards.model.packs import STANDARD
from simcards.model.places import FIRST_PILE, MAX_PLACES, HiddenCards, piles, room_for
from simcards.model.roles import CARDS_WON, MATCH_DEALS, SIDES, SITTING_OUT, TRUMPS, name_for, pack_of
from simcards.model.scanning import functions_reached, names_used
from simcards.model.sides import counts_without_rivals, fixed_sides, has_rule, is_cooperative
from simcards.model.strategy import GameDefinition, Strategy
from simcards.model.tricks import TrickGame
from simcards.support.errors import InputError, brief
from simcards.support.parsing import plain_name

GAME_NAME = re.compile(r"[a-z0-9]+(-[a-z0-9]+)*")
REQUIRED_RULES = ("play", "score", "score_range")
RULES = ("start", "legal", "play", "tally", "score", "note_facts", "reveal", "fits", "settle", "match_over", "leaders")
RULES_OF_SUCCESS = ("succeeded", "match_succeeded")
RESERVED_BOTS = ("random", "mc", "ismcts", "expert", "peek", "mute")


def _basic_problems(game: type[Game]) -> Iterator[str]:
    if not isinstance(game.name, str) or not GAME_NAME.fullmatch(game.name):
        yield "needs a `name` of small letters, digits and hyphens"
    counts = game.player_counts
    if not isinstance(counts, tuple | range) or not counts or not all(1 <= number <= MAX_SEATS for number in counts):
        yield f"needs `player_counts`, a tuple of numbers from 1 to {MAX_SEATS}"
    for rule in REQUIRED_RULES:
        if getattr(game, rule) is getattr(Game, rule):
            yield f"needs a `{rule}` method"


def _column_clashes(game: type[Game]) -> Iterator[str]:
    for unit in ("deal", "match"):
        uses = Counter([unit, *(column.name for column in columns(game, MAX_SEATS, in_match=unit == "match"))])
        for name in (name for name, times in uses.items() if times > 1):
            yield f"has a fact that makes a second column `{name}`; choose another name"


def _decision_problems(game: type[Game]) -> Iterator[str]:
    names = [kind.name for kind in game.decisions]
    if "play" not in names or len(names) > MAX_DECISIONS:
        yield f"may have up to {MAX_DECISIONS} `decisions`, and PLAY must be one"
    if len(set(names)) < len(names):
        yield "has two decisions of one name"
    if any(len(kind.words) > MAX_WORDS for kind in game.decisions):
        yield f"has a decision with more than {MAX_WORDS} words"


def _measure_problems(game: type[Game]) -> Iterator[str]:
    fields = layout(game).fields
    facts = {"scores", *(name for name, spec in fields.items() if spec.fact and not spec.lasts_match)}
    for measure in game.measures:
        for name in measure.facts:
            if name not in facts:
                yield f"has a measure of `{name}`, which is not a fact about a deal"
        if measure.when and isinstance(word := measure.when[1], str):
            labels = fields[measure.when[0]].labels
            if labels and word not in labels:
                yield f"has a measure of when `{measure.when[0]}` is {word!r}, which is not among its labels"


def _role_problems(game: type[Game]) -> Iterator[str]:
    roles = Counter(spec.role for spec in layout(game).fields.values())
    for role in (TRUMPS, CARDS_WON, SITTING_OUT, SIDES):
        if roles[role] > 1:
            yield f"has more than one field made by `{role}`"
        if roles[role] and role != SIDES and not issubclass(game, TrickGame):
            yield f"has a field made by `{role}`, which only a `TrickGame` heeds; use a plain field"
    fixed = fixed_sides(game)
    if fixed and (len(fixed) < max(game.player_counts) or not all(side in range(MAX_SEATS) for side in fixed)):
        yield f"needs a side from 0 to {MAX_SEATS - 1} for each of its {max(game.player_counts)} seats"
    if piles(game) and not issubclass(game, HiddenCards):
        yield "has a pile, so it needs `HiddenCards` first among its bases"
    for pile in piles(game):
        if pile.number + room_for(game, pile) > MAX_PLACES:
            yield f"may have {MAX_PLACES - FIRST_PILE} piles, counting one for each seat where each has its own"


def _success_problems(definition: GameDefinition) -> Iterator[str]:
    """Refuses a `succeeded` that nothing would ever call, since its author must have meant the players to be allies."""
    game = definition.game
    if has_rule(game, "succeeded") and not counts_without_rivals(game):
        called = functions_reached(game, *RULES, *(strategy.rule for strategy in definition.strategies))
        if game.succeeded not in called:
            yield "has `succeeded`, but its players are rivals. To make it co-operative, add `side = sc.sides(1)`"


def _misuses(definition: GameDefinition, games: Iterable[type[Game]]) -> Iterator[str]:
    """Yields, with its line, each thing that a plugin's functions use and that would quietly give wrong values."""
    game, pack = definition.game, pack_of(definition.game)
    functions = plugins_own(
        game, "pack", *RULES, *RULES_OF_SUCCESS, *(strategy.rule for strategy in definition.strategies)
    )
    for rule in plugins_own(game, "pack"):
        if rule.__name__ == "pack" and layout(game).fields.keys() & names_used(rule):
            cause = "`pack` is asked once, so it cannot depend on a field. To vary the deal, use `hand_size`"
            yield f"{place_of(rule)}: {cause}."
    for rule in plugins_own(game, *RULES, *RULES_OF_SUCCESS):
        if "luck" in names_used(rule):
            cause = "`luck` is for bots. A rule leaves things to chance by a `Decision` with chance=True"
            yield f"{place_of(rule)}: {cause}."
    if pack is not STANDARD:
        yield from uses_of_the_standard_pack(functions, pack)
    # A rule that a variant inherits, or that several games share, may well name the decisions of any of them.
    theirs = [other for other in games if not other.__module__.startswith("simcards.")]
    relatives = [base for one in (game, *theirs) for base in one.__mro__]
    kinds = [kind.name for base in relatives if issubclass(base, Game) for kind in base.decisions]
    yield from misspelt_decisions(functions, dict.fromkeys(kinds))


def _problems(definition: GameDefinition) -> Iterator[str]:
    """Yields the faults of a declaration. Each later check may assume that the earlier ones found nothing."""
    game = definition.game
    yield from _basic_problems(game)
    yield from _column_clashes(game)
    yield from _decision_problems(game)
    yield from _role_problems(game)
    yield from _success_problems(definition)
    for what, number, limit in (
        ("measures", len(game.measures), job.MAX_MEASURES),
        ("bots", len(definition.bots), job.MAX_BOTS),
        ("habits", len(definition.habits), job.MAX_HABITS),
    ):
        if number > limit:
            yield f"has {number} {what}, and may have {limit}"
    yield from _measure_problems(game)


def plays_to_penalties(game: type[Game]) -> bool:
    """Says whether a match without rivals would be won by reaching a total of penalty points."""
    has_own_end = any(has_rule(game, rule) for rule in ("match_over", "match_succeeded", "settle"))
    return game.low_wins and not (has_own_end or name_for(game, MATCH_DEALS))


def _setup_problems(game: Game) -> Iterator[str]:
    if not isinstance(game.cards, int) or game.cards & ~pack_of(type(game)).all:
        yield "has a `pack` that is not a set of cards"
    size = game.cards.bit_count()
    hands = [hand_size_of(game, seat) for seat in game.seats]
    if not all(isinstance(hand, int) and hand >= 0 for hand in hands) or not 1 <= sum(hands) <= size:
        each = hands[0] if len(set(hands)) == 1 else hands
        yield f"cannot deal {each} cards each to {game.players} players from {size}"
    if game.players in counts_without_rivals(type(game)) and not has_rule(type(game), "succeeded"):
        who = "one player" if game.players == 1 else "all its players on one side"
        yield f"has {who}, so it needs a rule `succeeded()` that says whether a deal is won"
    if game.in_match and is_cooperative(game) and plays_to_penalties(type(game)):
        yield "would win a match by reaching a total of penalty points. Add `length = sc.match_deals(N)`, or play deals"
    limits: object = game.score_range()
    match limits:
        case (Real() as least, Real() as most) if least <= most:
            return
    yield f"has a `score_range` of {limits!r}; it must give the lowest score and then the highest"


def _refuse_first(game: type[Game], problems: Iterator[str]) -> None:
    if problem := next(problems, None):
        raise InputError(f"{place_of(game)}: {game.__name__} {problem}")


def check_declaration(definition: GameDefinition, games: Iterable[type[Game]]) -> None:
    """Refuses a declaration that is at fault. `games` are all those that were loaded with it."""
    _refuse_first(definition.game, _problems(definition))
    if misuse := next(_misuses(definition, games), None):
        raise InputError(misuse)


def check_strategy(strategy: Strategy, module: ModuleType) -> None:
    """Refuses a bot, habit, adviser or feature that is wrongly declared."""
    if not isinstance(strategy.rule, FunctionType):
        where = place_of(strategy.rule.rule) if isinstance(strategy.rule, Strategy) else module.__file__
        raise InputError(f"{where}: {brief(strategy.name)} must be declared on a plain `def`, with one decorator")
    if not inspect.isclass(strategy.game) or not issubclass(strategy.game, Game):
        cause = f"the decorator takes the class of a game first, not {brief(strategy.game)}"
    elif not isinstance(strategy.name, str) or not strategy.name.replace("-", "").isalnum():
        cause = f"the name {brief(strategy.name)} must be letters, digits and hyphens"
    elif plain_name(strategy.name) in RESERVED_BOTS:
        cause = f"the name {strategy.name!r} is taken"
    else:
        return
    raise InputError(f"{place_of(strategy.rule)}: {cause}")


def check_setup(game: Game) -> None:
    """Refuses a game that is at fault with one number of players and one choice of options."""
    _refuse_first(type(game), _setup_problems(game))
