"""The vocabulary of tips. A *trait* measures a move and a *circumstance* a position. Each is a rule with phrases."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from random import Random

from simcards.catalog import plugins
from simcards.catalog.referee import Deal, Move, Referee
from simcards.catalog.setup import Setup
from simcards.compiler.frontend.values import code_of
from simcards.learning.policy.move_features import next_ranks, suits_named
from simcards.learning.policy.observation import (
    CHOICE,
    LIVE,
    NUMBER,
    SHOWN,
    DecisionSpec,
    Effect,
    FieldSpec,
    Observation,
    in_turn,
    value_of,
)
from simcards.model.bits import count, each, highest, lowest, position
from simcards.model.cards import Cards
from simcards.model.decisions import STOP, Decision, Moves, Numbers
from simcards.model.fields import layout
from simcards.model.game import Game, decision_named
from simcards.model.roles import pack_of
from simcards.model.sides import has_sides, with_partners
from simcards.model.steps import KIND_PLACE, WORD_BITS, WORD_PLACE

NO_SUCH = -(1 << 40)  # in place of a trait that a move does not have, such as the rank of `stop`
HIGH_RANKS = 3  # so many of the top ranks are high, and of the bottom ones low
MOST_TRAITS = 48
STOP_PHRASE = "no card (say stop)"

Measure = Callable[[Observation, Moves, Effect], int]


@dataclass(frozen=True)
class Trait:
    """A measure of a move, with the phrases that advise its extremes or its values. An empty one is never advised."""

    measure: Measure
    most: str = ""
    least: str = ""
    values: tuple[tuple[int, str], ...] = ()  # those that can be sought or shunned, each with its phrase
    settles: bool = False  # no two moves have the same value
    of_suits: bool = False


def ranks_in(game: Game) -> list[Cards]:
    """Gives the cards of each rank that is in play, from low to high."""
    pack = pack_of(type(game))
    suited = pack.in_order(game.cards & ~pack.extras)
    return list(dict.fromkeys(pack.same_rank(card) & game.cards for card in sorted(suited, key=pack.rank_of)))


def rank_range(game: Game, ranks: int) -> tuple[Cards, str]:
    """Gives so many of the top ranks, or for a negative number the bottom ones, and what to call them."""
    every = ranks_in(game)
    chosen = every[-ranks:] if ranks > 0 else every[:-ranks]
    edge = pack_of(type(game)).rank_name(lowest(chosen[0] if ranks > 0 else chosen[-1]))
    return sum(chosen), f"of rank {edge}" + ("" if len(chosen) == 1 else " or higher" if ranks > 0 else " or lower")


def set_name(field: FieldSpec) -> str:
    """Names a set of cards, as in "the trumps" or "your bug cards"."""
    name = field.name.strip("_").replace("_", " ")
    return f"{'your' if field.by_seat else 'the'} {name}{'' if name.endswith('s') else ' cards'}"


def spoken_words(game: Game, kind: Decision) -> list[str]:
    """Gives a decision's words, with "spades" for "S"."""
    pack, suits = pack_of(type(game)), suits_named(type(game), kind)
    return [pack.suit_name(suit) if suit else word for word, suit in zip(kind.words, suits, strict=True)]


# Of cards.


def _if_suited(obs: Observation, card: Cards, number: int) -> int:
    return number if obs.pack.suit_of(card) else NO_SUCH


def _rank(obs: Observation, card: Cards, effect: Effect) -> int:
    return _if_suited(obs, card, obs.pack.rank_of(card))


def _off_middle(twice_middle: int, obs: Observation, card: Cards, effect: Effect) -> int:
    return _if_suited(obs, card, abs(2 * obs.pack.rank_of(card) - twice_middle))


def _among(cards: Cards, obs: Observation, card: Cards, effect: Effect) -> int:
    return card & cards != 0


def _marked(field: FieldSpec, obs: Observation, card: Cards, effect: Effect) -> int:
    return card & value_of(obs.view, field, obs.view.turn) != 0


def _beyond(obs: Observation, card: Cards) -> Cards:
    """Gives the cards of the same suit on whichever side has none played."""
    pack, played = obs.pack, obs.view.played
    above, below = pack.above(card), pack.below(card)
    return (0 if played & above else above) | (0 if played & below else below)


def _related(obs: Observation, card: Cards, relation: str) -> Cards:
    if relation == "beyond":
        return _beyond(obs, card)
    return next_ranks(obs.pack, card) if relation == "next_ranks" else getattr(obs.pack, relation)(card)


def _counted(where: str, relation: str, obs: Observation, card: Cards, effect: Effect) -> int:
    cards = getattr(obs.view if where == "trick" else obs, where)
    return _if_suited(obs, card, count(cards & _related(obs, card, relation)))


def _tops_the_unseen(obs: Observation, card: Cards, effect: Effect) -> int:
    return _if_suited(obs, card, not obs.unseen & obs.pack.above(card))


def _reach(obs: Observation, card: Cards, effect: Effect) -> int:
    """Counts the unseen cards between this one and the seat's own furthest, on each side that is beyond it."""
    own = obs.hand & _beyond(obs, card)
    between = highest(own | card) - lowest(own | card)
    return _if_suited(obs, card, count(obs.unseen & between & ~card))


def _takes(obs: Observation, move: Moves, effect: Effect) -> int:
    return effect.taker == 0


def _taker(obs: Observation, move: Moves, effect: Effect) -> int:
    return effect.taker


def _worth(only_last: bool, to_taker: bool, obs: Observation, move: Moves, effect: Effect) -> int:
    if only_last and not obs.view.last_to_play:  # type: ignore[attr-defined]
        return NO_SUCH
    return effect.takers_gain if to_taker else effect.gain


def _counting(where: str, relation: str, phrase: str) -> Trait:
    of_suits = relation not in ("same_rank", "next_ranks")
    return Trait(partial(_counted, where, relation), phrase.format("most"), phrase.format("fewest"), of_suits=of_suits)


def _of_any_card(game: Game, spec: DecisionSpec) -> Iterator[Trait]:
    pack, ranks = pack_of(type(game)), [lowest(rank) for rank in ranks_in(game)]
    named_ranks = tuple((pack.rank_of(card), f"a card of rank {pack.rank_name(card)}") for card in ranks)
    yield Trait(_rank, "the highest card", "the lowest card", named_ranks)
    if ranks:
        middle = partial(_off_middle, pack.rank_of(ranks[0]) + pack.rank_of(ranks[-1]))
        yield Trait(middle, "the card furthest from the middle rank", "the card nearest the middle rank")
    for suit in pack.suits:
        name = pack.suit_name(suit)
        yield Trait(partial(_among, suit), f"a card in {name}", f"a card that is not in {name}", of_suits=True)
    if cards := pack.extras & game.cards:
        names = " or ".join(dict.fromkeys(pack.names(cards)))
        yield Trait(partial(_among, cards), names, f"a card other than {names}")
    yield Trait(partial(_among, STOP), STOP_PHRASE, "a card rather than stop")
    for field in spec.read_as(LIVE):
        yield Trait(
            partial(_marked, field), f"one of {set_name(field)}", f"a card that is not one of {set_name(field)}"
        )
    longest, shortest = "a card of your longest suit", "a card of your shortest suit"
    yield Trait(partial(_counted, "hand", "suit_of"), longest, shortest, of_suits=True)
    yield _counting("unseen", "suit_of", "a card of the suit with the {} unseen cards")
    yield _counting("unseen", "above", "the card with the {} unseen cards above it in its suit")
    yield _counting("unseen", "below", "the card with the {} unseen cards below it in its suit")
    yield _counting("hand", "same_rank", "a card of the rank that you hold {} of")
    yield Trait(_tops_the_unseen, "a card that tops all the unseen ones of its suit", of_suits=True)


def _in_tricks(game: Game, spec: DecisionSpec) -> Iterator[Trait]:
    """Gives the traits of a card in a trick. The worth of an unfinished trick is left out where odd rules may make
    nonsense of it.
    """
    yield Trait(_takes, "a card that wins the trick so far", "a card that loses the trick")
    most, least = ("cheapest", "cost most") if game.low_wins else ("worth most", "worth least")
    verb = "completes the trick and makes it" if spec.odd_tricks else "makes the trick"
    to_taker = partial(_worth, spec.odd_tricks, True)
    yield Trait(to_taker, f"the card that {verb} {most} for its taker", f"the card that {verb} {least} for its taker")
    if spec.odd_tricks:
        yield _counting("trick", "suit_of", "a card of the suit that the trick holds {} of")
        yield _counting("trick", "same_rank", "a card of the rank that the trick holds {} of")
        yield _counting("trick", "next_ranks", "the card that is next in rank to the {} cards in the trick")


def _best_for_you(game: Game) -> str:
    return "costs you least" if game.low_wins else "scores you most"


def _of_cards(game: Game, spec: DecisionSpec) -> Iterator[Trait]:
    yield from _of_any_card(game, spec)
    if spec.tricks:
        yield from _in_tricks(game, spec)
    if spec.shedding or not spec.tricks:
        yield Trait(_reach, "the card that leads towards your most distant cards of its suit", of_suits=True)
        yield _counting("hand", "beyond", "the card with the {} of your own cards beyond it in its suit")
        yield _counting("unseen", "beyond", "the card with the {} unseen cards beyond it in its suit")
        yield _counting("hand", "next_ranks", "the card that is next in rank to the {} of your own")
    if not spec.odd_tricks:
        ending = "if the trick goes to whoever is then winning it" if spec.tricks else "if the deal ends there"
        yield Trait(partial(_worth, False, False), f"the card that {_best_for_you(game)} {ending}")


# Of words.


def _word(obs: Observation, move: Moves, effect: Effect) -> int:
    return position(move)


def _held_in_suit(suits: tuple[Cards, ...], cards: Cards, obs: Observation, move: Moves, effect: Effect) -> int:
    suit = suits[min(position(move), len(suits) - 1)]
    return count(obs.hand & suit & cards) if suit else NO_SUCH


def _off_count(first: int, cards: Cards, obs: Observation, move: Moves, effect: Effect) -> int:
    return abs(first + position(move) - count(obs.hand & cards))


def _of_words(game: Game, spec: DecisionSpec, kind: Decision) -> Iterator[Trait]:
    suits, names = suits_named(type(game), kind), spoken_words(game, kind)
    has_order = all(word.lstrip("-").isdigit() for word in kind.words) and not spec.tricks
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
    if spec.tricks:
        takers = {0: "you", 1: "the player on your left", game.players - 1: "the player on your right"}
        yield Trait(_taker, values=tuple((steps, f"what sends the trick to {who}") for steps, who in takers.items()))
    yield Trait(partial(_worth, False, False), f"what {_best_for_you(game)} if the deal ends there")


def traits_for(game: Game, spec: DecisionSpec, idle_suits: bool) -> tuple[Trait, ...]:
    kind = decision_named(type(game), spec.decision)
    found = _of_words(game, spec, kind) if kind.words else _of_cards(game, spec)
    return tuple(trait for trait in found if not (idle_suits and trait.of_suits))[:MOST_TRAITS]


# Circumstances.

MOST_CIRCUMSTANCES = 200
ENDLESS = 1 << 62  # in place of a bound

Case = tuple[int, int, str]  # from, to, and the clause that says so


@dataclass(frozen=True)
class Circumstance:
    """A measure of a position, with either `cases` or an `amount`: a clause with room for words like "at least 3"."""

    measure: Callable[[Observation], int]
    cases: tuple[Case, ...] = ()
    amount: str = ""
    of_suits: bool = False

    def clause(self, low: int, high: int) -> str:
        if not self.amount:
            return next(clause for start, stop, clause in self.cases if (start, stop) == (low, high))
        if high == 0 and "{cards}" in self.amount:
            return self.amount.replace("{}", "no").replace("{cards}", "card")
        bound, words = (high, "at most") if low == -ENDLESS else (low, "at least")
        return self.amount.replace("{}", f"{words} {bound}").replace("{cards}", "card" if bound == 1 else "cards")


def _either(measure: Callable[[Observation], int], holds: str, fails: str) -> Circumstance:
    return Circumstance(measure, ((1, 1, holds), (0, 0, fails)))


def _role(obs: Observation) -> int:
    view = obs.view
    return (1 if obs.hand & view.led else 2) if view.laid else 0  # type: ignore[attr-defined]


def _is_last(obs: Observation) -> int:
    return obs.view.last_to_play  # type: ignore[attr-defined]


def _partner_wins(obs: Observation) -> int:
    view = obs.view
    return view.laid > 0 and with_partners(view, 1 << view.turn, False) >> view.taker & 1  # type: ignore[attr-defined]


def _own_tricks(obs: Observation) -> int:
    return obs.view.tricks[obs.view.turn]


def _rivals_with(sign: int, obs: Observation) -> int:
    """Says whether any other seat has fewer tricks than the seat to move, as many, or more."""
    view, own = obs.view, _own_tricks(obs)
    gaps = [view.tricks[seat] - own for seat in in_turn(view)[1:]]
    return any((gap > 0) - (gap < 0) == sign for gap in gaps)


def _own_value(field: FieldSpec, obs: Observation) -> int:
    return value_of(obs.view, field, obs.view.turn)


def _is_word(field: FieldSpec, code: int, obs: Observation) -> int:
    return _own_value(field, obs) == code


def _short_of(field: FieldSpec, obs: Observation) -> int:
    return _own_tricks(obs) < _own_value(field, obs)


def _trails_in(field: FieldSpec, obs: Observation) -> int:
    view = obs.view
    return any(value_of(view, field, seat) > _own_value(field, obs) for seat in view.seats)


def _in_trick(field: FieldSpec, obs: Observation) -> int:
    return obs.view.trick & _own_value(field, obs) != 0  # type: ignore[attr-defined]


def _held(cards: Cards, obs: Observation) -> int:
    return count(obs.hand & cards)


def _held_of(field: FieldSpec, relation: str, obs: Observation) -> int:
    cards = _own_value(field, obs)
    return count(obs.hand & (getattr(obs.pack, relation)(cards) if relation else cards))


def _most_of(groups: tuple[Cards, ...], obs: Observation) -> int:
    return max([count(obs.hand & group) for group in groups])


def _last_word(obs: Observation) -> int:
    return (obs.heard[0] & (1 << WORD_BITS) - 1) >> KIND_PLACE


def _of_tricks(game: Game, spec: DecisionSpec, idle_suits: bool) -> Iterator[Circumstance]:
    following = () if idle_suits else ((1, 1, "you hold the suit led"), (2, 2, "you cannot follow suit"))
    yield Circumstance(_role, ((0, 0, "you lead"), *following, (1, 2, "you do not lead")))
    yield _either(_is_last, "you play last to the trick", "others play after you")
    if has_sides(type(game)):
        yield _either(_partner_wins, "your partner is winning the trick", "your partner is not winning the trick")
    for field in spec.read_as(LIVE):
        name = set_name(field)
        yield _either(partial(_in_trick, field), f"the trick holds one of {name}", f"the trick holds none of {name}")
    if spec.tricks_score:
        yield Circumstance(_own_tricks, ((0, 0, "you have no trick"), (1, ENDLESS, "you have a trick")))
        yield _either(
            partial(_rivals_with, -1), "someone has fewer tricks than you", "nobody has fewer tricks than you"
        )
        yield _either(
            partial(_rivals_with, 0), "someone has as many tricks as you", "nobody is level with you in tricks"
        )
        yield _either(partial(_rivals_with, 1), "someone has more tricks than you", "nobody has more tricks than you")


def _of_field(game: Game, spec: DecisionSpec, field: FieldSpec) -> Iterator[Circumstance]:
    name = field.name.strip("_").replace("_", " ")
    whose, verb = f"{'your' if field.by_seat else 'the'} {name}", "are" if name.endswith("s") else "is"
    if field.reading == CHOICE:
        spoken = {word: word for word in layout(type(game)).fields[field.name].labels}
        for decision in game.decisions:
            spoken |= zip(decision.words, spoken_words(game, decision), strict=True)
        for word, said in spoken.items():
            if code_of(word) in field.values:
                yield _either(partial(_is_word, field, code_of(word)), f"{whose} is {said}", f"{whose} is not {said}")
    elif field.reading == NUMBER and (field.low, field.high) == (0, 1):
        yield _either(partial(_own_value, field), f'"{name}" holds', f'"{name}" does not hold')
    elif field.reading == NUMBER:
        yield Circumstance(partial(_own_value, field), amount=f"{whose} {verb} {{}}")
        if field.by_seat:
            yield _either(
                partial(_trails_in, field),
                f"someone's {name} {verb} above yours",
                f"nobody's {name} {verb} above yours",
            )
        if field.by_seat and spec.tricks_score:
            yield _either(
                partial(_short_of, field), f"your tricks are short of {whose}", f"your tricks have reached {whose}"
            )
    elif field.reading == LIVE:
        yield Circumstance(partial(_held_of, field, ""), amount=f"you hold {{}} {{cards}} among {set_name(field)}")
    elif field.reading == SHOWN and spec.decision != "play":
        for relation, kind in (("suit_of", "suit"), ("same_rank", "rank")):
            amount = f'you hold {{}} {{cards}} of the {kind} of "{name}"'
            yield Circumstance(partial(_held_of, field, relation), amount=amount, of_suits=kind == "suit")


def _of_hand(game: Game) -> Iterator[Circumstance]:
    ranks, suits = ranks_in(game), pack_of(type(game)).suits
    if ranks:
        few_cards = range(1, len(ranks)) if game.cards_each <= HIGH_RANKS else (1, 2, HIGH_RANKS, len(ranks) // 2 or 1)
        for cards, name in dict.fromkeys(rank_range(game, size) for size in (*few_cards, -HIGH_RANKS)):
            yield Circumstance(partial(_held, cards), amount=f"you hold {{}} {{cards}} {name}")
        yield Circumstance(partial(_most_of, suits), amount="your longest suit has {} {cards}", of_suits=True)
        yield Circumstance(partial(_most_of, tuple(ranks)), amount="your commonest rank has {} {cards}")


def _of_last_word(game: Game) -> Circumstance:
    cases = [(0, 0, "you are the first to speak")]
    for number, kind in enumerate(game.decisions):
        for place, word in enumerate(() if kind.sealed else spoken_words(game, kind), 1):
            code = place << WORD_PLACE - KIND_PLACE | number
            cases.append((code, code, f"the last {kind.name} was {word}"))
    return Circumstance(_last_word, tuple(cases))


def circumstances_for(game: Game, spec: DecisionSpec, idle_suits: bool) -> tuple[Circumstance, ...]:
    found = list(_of_tricks(game, spec, idle_suits)) if spec.tricks else []
    found.append(Circumstance(partial(_held, game.cards), amount="you hold {} {cards}"))
    if decision_named(type(game), spec.decision).words:
        found += [*_of_hand(game), _of_last_word(game)]
    for field in spec.fields:
        if field.place < 0:
            found += _of_field(game, spec, field)
    return tuple(one for one in found if not (idle_suits and one.of_suits))[:MOST_CIRCUMSTANCES]


# Whether a game's suits count, so that no tip speaks of them where they do not.

MOVES_TRIED = 5000  # a rule about suits that shows in none of so many is too rare for a tip


def _shuffled(cards: Moves, random: Random) -> list[Moves]:
    """Shuffles a set's members by `random.random`, which alone is sure to be the same in every release of Python."""
    return sorted(each(cards), key=lambda _: random.random())


def _twin_moves(setup: Setup, random: Random) -> Iterator[bool]:
    """Plays a random deal beside its twin, in which the cards of each rank have swapped suits. Says before each move
    whether they still go alike, and gives a last False if they end otherwise."""
    first, twin = Referee(setup.new_game()), Referee(setup.new_game())
    game, swaps = first.game, dict[Cards, Cards]()
    pack = _shuffled(game.cards, random)
    hands = [sum(pack.pop() for _ in range(size)) for size in first.hand_sizes(dealer=0)]
    for rank in sorted({setup.pack.same_rank(card) & game.cards for card in each(game.cards)}):
        swaps |= zip(each(rank), _shuffled(rank, random), strict=True)

    def swapped(moves: Moves) -> Moves:
        return sum(swaps.get(move, move) for move in each(moves))

    first.start(Deal(0, hands, sum(pack)))
    twin.start(Deal(0, list(map(swapped, hands)), swapped(sum(pack))))
    while not game.over:
        in_twin = int if decision_named(type(game), game.decision).words else swapped
        is_same_turn = not twin.game.over and (twin.game.turn, twin.game.decision) == (game.turn, game.decision)
        yield is_same_turn and twin.legal() == in_twin(first.legal())
        move = _shuffled(first.legal(), random)[0]
        twin.force(Move(game.turn, game.decision, in_twin(move)))
        first.force(Move(game.turn, game.decision, move))
    if not twin.game.over or first.finish() != twin.finish():
        yield False


def suits_are_idle(setup: Setup) -> bool:
    """Says whether the pack has several suits, and the rules make nothing of them."""
    random = Random(0)
    steps = (is_alike for _ in range(MOVES_TRIED) for is_alike in _twin_moves(setup, random))
    with plugins.blaming():
        return len(setup.pack.suits) > 1 and all(islice(steps, MOVES_TRIED))
