"""What a tip can say about a move. Each *trait* is a rule that gives a number, and the words for wanting it so."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from simcards.learning.policy.glance import Effect, Glance, value_of
from simcards.learning.policy.move_features import next_ranks, suits_named
from simcards.learning.policy.sight import LIVE, Scene, Watched
from simcards.model.bits import count, highest, lowest, position
from simcards.model.cards import Cards
from simcards.model.decisions import STOP, Decision, Moves, Numbers
from simcards.model.game import Game, decision_named
from simcards.model.roles import pack_of

NO_SUCH = -(1 << 40)  # in place of a trait that a move does not have, such as the rank of `stop`
HIGH_RANKS = 3  # so many of the top ranks are high, and of the bottom ones low
MOST_TRAITS = 48
STOP_PHRASE = "no card (say stop)"

Measure = Callable[[Glance, Moves, Effect], int]


@dataclass(frozen=True)
class Trait:
    """A phrase that is empty is never advised."""

    measure: Measure
    most: str = ""
    least: str = ""
    values: tuple[tuple[int, str], ...] = ()  # those that can be sought or shunned, each with its phrase
    settles: bool = False  # no two moves have the same value
    of_suits: bool = False


def ranks_in(game: Game) -> list[Cards]:
    """The cards of each rank that is in play, from low to high."""
    pack = pack_of(type(game))
    suited = pack.in_order(game.cards & ~pack.extras)
    return list(dict.fromkeys(pack.same_rank(card) & game.cards for card in sorted(suited, key=pack.rank_of)))


def rank_range(game: Game, ranks: int) -> tuple[Cards, str]:
    """So many of the top ranks, or for a negative number the bottom ones, and what to call them."""
    every = ranks_in(game)
    chosen = every[-ranks:] if ranks > 0 else every[:-ranks]
    edge = pack_of(type(game)).rank_name(lowest(chosen[0] if ranks > 0 else chosen[-1]))
    return sum(chosen), f"of rank {edge}" + ("" if len(chosen) == 1 else " or higher" if ranks > 0 else " or lower")


def set_name(field: Watched) -> str:
    """Like "the trumps" or "your bug cards"."""
    name = field.name.strip("_").replace("_", " ")
    return f"{'your' if field.by_seat else 'the'} {name}{'' if name.endswith('s') else ' cards'}"


def spoken_words(game: Game, kind: Decision) -> list[str]:
    """Its words, with "spades" for "S"."""
    pack, suits = pack_of(type(game)), suits_named(type(game), kind)
    return [pack.suit_name(suit) if suit else word for word, suit in zip(kind.words, suits, strict=True)]


# Of cards.


def _if_suited(glance: Glance, card: Cards, number: int) -> int:
    return number if pack_of(glance.view.__class__).suit_of(card) else NO_SUCH


def _rank(glance: Glance, card: Cards, effect: Effect) -> int:
    return _if_suited(glance, card, pack_of(glance.view.__class__).rank_of(card))


def _off_middle(twice_middle: int, glance: Glance, card: Cards, effect: Effect) -> int:
    return _if_suited(glance, card, abs(2 * pack_of(glance.view.__class__).rank_of(card) - twice_middle))


def _among(cards: Cards, glance: Glance, card: Cards, effect: Effect) -> int:
    return card & cards != 0


def _marked(field: Watched, glance: Glance, card: Cards, effect: Effect) -> int:
    return card & value_of(glance.view, field, glance.view.turn) != 0


def _beyond(glance: Glance, card: Cards) -> Cards:
    """The cards of its suit on whichever side has none played."""
    pack, played = pack_of(glance.view.__class__), glance.view.played
    above, below = pack.above(card), pack.below(card)
    return (0 if played & above else above) | (0 if played & below else below)


def _related(glance: Glance, card: Cards, relation: str) -> Cards:
    pack = pack_of(glance.view.__class__)
    if relation == "beyond":
        return _beyond(glance, card)
    return next_ranks(pack, card) if relation == "next_ranks" else getattr(pack, relation)(card)


def _cards_in(glance: Glance, where: str) -> Cards:
    return glance.view.trick if where == "trick" else getattr(glance, where)  # type: ignore[attr-defined]


def _counted(where: str, relation: str, glance: Glance, card: Cards, effect: Effect) -> int:
    return _if_suited(glance, card, count(_cards_in(glance, where) & _related(glance, card, relation)))


def _has_none(where: str, relation: str, glance: Glance, card: Cards, effect: Effect) -> int:
    return _if_suited(glance, card, not _cards_in(glance, where) & _related(glance, card, relation))


def _reach(glance: Glance, card: Cards, effect: Effect) -> int:
    """The unseen cards between this one and the seat's own furthest, on each side that is beyond it."""
    own = glance.hand & _beyond(glance, card)
    between = highest(own | card) - lowest(own | card)
    return _if_suited(glance, card, count(glance.unseen & between & ~card))


def _takes(glance: Glance, move: Moves, effect: Effect) -> int:
    return effect.taker == 0


def _taker(glance: Glance, move: Moves, effect: Effect) -> int:
    return effect.taker


def _worth(only_last: bool, to_taker: bool, glance: Glance, move: Moves, effect: Effect) -> int:
    if only_last and not glance.view.last_to_play:  # type: ignore[attr-defined]
        return NO_SUCH
    return effect.takers_gain if to_taker else effect.gain


def _counting(where: str, relation: str, phrase: str) -> Trait:
    of_suits = relation not in ("same_rank", "next_ranks")
    return Trait(partial(_counted, where, relation), phrase.format("most"), phrase.format("fewest"), of_suits=of_suits)


def _of_any_card(game: Game, scene: Scene) -> Iterator[Trait]:
    pack, ranks = pack_of(type(game)), [lowest(rank) for rank in ranks_in(game)]
    named_ranks = tuple((pack.rank_of(card), f"a card of rank {pack.rank_name(card)}") for card in ranks)
    yield Trait(_rank, "the highest card", "the lowest card", named_ranks)
    if ranks:
        middle = partial(_off_middle, pack.rank_of(ranks[0]) + pack.rank_of(ranks[-1]))
        yield Trait(middle, "the card furthest from the middle rank", "the card nearest the middle rank")
    for suit in pack.suits:
        name = pack.suit_name(suit)
        yield Trait(partial(_among, suit), f"a card in {name}", f"a card that is not in {name}", of_suits=True)
    for cards in filter(None, [pack.extras & game.cards]):
        names = " or ".join(dict.fromkeys(pack.names(cards)))
        yield Trait(partial(_among, cards), names, f"a card other than {names}")
    yield Trait(partial(_among, STOP), STOP_PHRASE, "a card rather than stop")
    for field in scene.read_as(LIVE):
        yield Trait(
            partial(_marked, field), f"one of {set_name(field)}", f"a card that is not one of {set_name(field)}"
        )
    longest, shortest = "a card of your longest suit", "a card of your shortest suit"
    yield Trait(partial(_counted, "hand", "suit_of"), longest, shortest, of_suits=True)
    yield _counting("unseen", "suit_of", "a card of the suit with the {} unseen cards")
    yield _counting("unseen", "above", "the card with the {} unseen cards above it in its suit")
    yield _counting("unseen", "below", "the card with the {} unseen cards below it in its suit")
    yield _counting("hand", "same_rank", "a card of the rank that you hold {} of")
    yield Trait(
        partial(_has_none, "unseen", "above"), "a card that tops all the unseen ones of its suit", of_suits=True
    )


def _in_tricks(game: Game, scene: Scene) -> Iterator[Trait]:
    """The worth of an unfinished trick is left out where odd rules may make nonsense of it."""
    yield Trait(_takes, "a card that wins the trick so far", "a card that loses the trick")
    most, least = ("cheapest", "cost most") if game.low_wins else ("worth most", "worth least")
    verb = "completes the trick and makes it" if scene.odd_tricks else "makes the trick"
    to_taker = partial(_worth, scene.odd_tricks, True)
    yield Trait(to_taker, f"the card that {verb} {most} for its taker", f"the card that {verb} {least} for its taker")
    if scene.odd_tricks:
        yield _counting("trick", "suit_of", "a card of the suit that the trick holds {} of")
        yield _counting("trick", "same_rank", "a card of the rank that the trick holds {} of")
        yield _counting("trick", "next_ranks", "the card that is next in rank to the {} cards in the trick")


def _best_for_you(game: Game) -> str:
    return "costs you least" if game.low_wins else "scores you most"


def _of_cards(game: Game, scene: Scene) -> Iterator[Trait]:
    yield from _of_any_card(game, scene)
    if scene.tricks:
        yield from _in_tricks(game, scene)
    if scene.shedding or not scene.tricks:
        yield Trait(_reach, "the card that leads towards your most distant cards of its suit", of_suits=True)
        yield _counting("hand", "beyond", "the card with the {} of your own cards beyond it in its suit")
        yield _counting("unseen", "beyond", "the card with the {} unseen cards beyond it in its suit")
        yield _counting("hand", "next_ranks", "the card that is next in rank to the {} of your own")
    if not scene.odd_tricks:
        ending = "if the trick goes to whoever is then winning it" if scene.tricks else "if the deal ends there"
        yield Trait(partial(_worth, False, False), f"the card that {_best_for_you(game)} {ending}")


# Of words.


def _word(glance: Glance, move: Moves, effect: Effect) -> int:
    return position(move)


def _held_in_suit(suits: tuple[Cards, ...], cards: Cards, glance: Glance, move: Moves, effect: Effect) -> int:
    suit = suits[min(position(move), len(suits) - 1)]
    return count(glance.hand & suit & cards) if suit else NO_SUCH


def _off_count(first: int, cards: Cards, glance: Glance, move: Moves, effect: Effect) -> int:
    return abs(first + position(move) - count(glance.hand & cards))


def _of_words(game: Game, scene: Scene, kind: Decision) -> Iterator[Trait]:
    suits, names = suits_named(type(game), kind), spoken_words(game, kind)
    has_order = all(word.lstrip("-").isdigit() for word in kind.words) and not scene.tricks
    yield Trait(
        _word,
        *(("the highest number", "the lowest number") if has_order else ("", "")),
        tuple(enumerate(names)),
        settles=True,
    )
    groups = [rank_range(game, ranks) for ranks in (1, 2, HIGH_RANKS, -HIGH_RANKS)] if ranks_in(game) else []
    if any(suits):
        yield Trait(partial(_held_in_suit, suits, game.cards), "your longest suit", "your shortest suit")
        for cards, name in groups:
            phrase = f"the suit in which you hold the {{}} cards {name}"
            yield Trait(
                partial(_held_in_suit, suits, cards), phrase.replace("{}", "most"), phrase.replace("{}", "fewest")
            )
    if has_order:
        first = kind.first if isinstance(kind, Numbers) else int(kind.words[0])
        if [int(word) for word in kind.words] == list(range(first, first + len(kind.words))):
            for cards, name in groups[:HIGH_RANKS]:
                yield Trait(partial(_off_count, first, cards), least=f"the number nearest to that of your cards {name}")
    if scene.tricks:
        takers = {0: "you", 1: "the player on your left", game.players - 1: "the player on your right"}
        yield Trait(_taker, values=tuple((steps, f"what sends the trick to {who}") for steps, who in takers.items()))
    yield Trait(partial(_worth, False, False), f"what {_best_for_you(game)} if the deal ends there")


def traits_for(game: Game, scene: Scene, idle_suits: bool) -> tuple[Trait, ...]:
    kind = decision_named(type(game), scene.decision)
    found = _of_words(game, scene, kind) if kind.words else _of_cards(game, scene)
    return tuple(trait for trait in found if not (idle_suits and trait.of_suits))[:MOST_TRAITS]
