"""The vocabulary of tips. A *trait* measures a move and a *circumstance* a position. Each is a rule with phrases."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import product

from simcards.compiler.frontend.loops import UNROLLED_ITEMS
from simcards.compiler.frontend.values import code_of
from simcards.learning.policy.move_features import next_ranks, role_of, suits_named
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
from simcards.learning.tip_survey import Landmarks
from simcards.learning.tip_words import (
    ENDLESS,
    Noun,
    bounded,
    card_noun,
    cards_called,
    named,
    noun,
    rank_noun,
    ranks_noun,
    spaced,
)
from simcards.model.bits import count, each, highest, lowest, position
from simcards.model.cards import Cards
from simcards.model.decisions import Decision, Moves, Numbers
from simcards.model.fields import layout
from simcards.model.game import Game, decision_named
from simcards.model.roles import pack_of
from simcards.model.sides import fixed_sides, has_secret_sides, has_sides, with_known_partners
from simcards.model.steps import KIND_PLACE, WORD_BITS, WORD_PLACE

NO_SUCH = -(1 << 40)  # in place of a trait that a move does not have, such as the rank of `stop`
HIGH_RANKS = 3  # so many of the top ranks are high, and of the bottom ones low
MOST_TRAITS = 56
CARD = noun("card")
# The *burden* of a phrase is what it takes to remember and to apply. An obscure one needs counting or reckoning.
ONE_CARD, PLAIN, OBSCURE = 0, 1, 3

Measure = Callable[[Observation, Moves, Effect], int]


@dataclass(frozen=True)
class Trait:
    """A measure of a move, with the phrases that advise its extremes or its values. An empty one is never advised."""

    measure: Measure
    most: str = ""
    least: str = ""
    values: tuple[tuple[int, Noun], ...] = ()  # those that can be sought or shunned, each with its name
    settles: bool = False  # no two moves have the same value
    of_suits: bool = False
    burden: int = PLAIN


def ranks_in(game: Game) -> list[Cards]:
    """Gives the cards of each rank that is in play, from low to high."""
    pack = pack_of(type(game))
    suited = pack.in_order(game.cards & ~pack.extras)
    return list(dict.fromkeys(pack.same_rank(card) & game.cards for card in sorted(suited, key=pack.rank_of)))


def rank_range(game: Game, size: int, kind: Noun | None = None) -> tuple[Cards, Noun]:
    """Gives so many of the top ranks, or for a negative number the bottom ones, and what to call such a `kind` of
    card."""
    ranks = ranks_in(game)
    return sum(ranks[-size:] if size > 0 else ranks[:-size]), ranks_noun(pack_of(type(game)), ranks, size, kind)


def cards_of(field: FieldSpec, spec: DecisionSpec) -> Noun:
    """Names the cards of a field. A field of few cards whose name has several words, as `right_bower`, names one."""
    is_few = any(other.name == field.name for other in spec.read_as(SHOWN))
    return (
        noun(spaced(field.name))
        if is_few and " " in spaced(field.name) and field.name[-1] != "s"
        else cards_called(field.name)
    )


def spoken_words(game: Game, kind: Decision, landmarks: Landmarks) -> dict[int, str]:
    """Gives a decision's words by their numbers, with "spades" for "S". It leaves out suits that are like others."""
    pack, suits = pack_of(type(game)), suits_named(type(game), kind)
    return {
        number: pack.suit_name(suit) if suit else word
        for number, (word, suit) in enumerate(zip(kind.words, suits, strict=True))
        if not suit or suit in landmarks.suits
    }


# Of cards.


def _if_suited(obs: Observation, card: Cards, number: int) -> int:
    return number if obs.pack.suit_of(card) else NO_SUCH


def _rank(obs: Observation, card: Cards, effect: Effect) -> int:
    return _if_suited(obs, card, obs.pack.rank_of(card))


def _off_middle(twice_middle: int, obs: Observation, card: Cards, effect: Effect) -> int:
    return _if_suited(obs, card, abs(2 * obs.pack.rank_of(card) - twice_middle))


def _among(cards: Cards, obs: Observation, card: Cards, effect: Effect) -> int:
    return card & cards != 0


def _itself(obs: Observation, move: Moves, effect: Effect) -> int:
    return position(move)


def _rank_where(measure: Measure, wanted: bool, obs: Observation, card: Cards, effect: Effect) -> int:
    return _rank(obs, card, effect) if measure(obs, card, effect) == wanted else NO_SUCH


def _is_void(obs: Observation, seat: int, suit: Cards) -> bool:
    """Says whether another seat is known to hold nothing of a suit."""
    return not suit & obs.unseen & ~obs.view.lacks[seat]


def _of_void_suit(obs: Observation, card: Cards, effect: Effect) -> int:
    suit = obs.pack.suit_of(card)
    return _if_suited(obs, card, any(_is_void(obs, seat, suit) for seat in in_turn(obs.view)[1:]))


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


def _takes_over(obs: Observation, move: Moves, effect: Effect) -> int:
    return _takes(obs, move, effect) if obs.view.laid else NO_SUCH  # type: ignore[attr-defined]


def _taker(obs: Observation, move: Moves, effect: Effect) -> int:
    return effect.taker


def _worth(only_last: bool, to_taker: bool, obs: Observation, move: Moves, effect: Effect) -> int:
    if only_last and not obs.view.last_to_play:  # type: ignore[attr-defined]
        return NO_SUCH
    return effect.takers_gain if to_taker else effect.gain


def _counting(where: str, relation: str, phrase: str) -> Trait:
    of_suits, measure = relation not in ("same_rank", "next_ranks"), partial(_counted, where, relation)
    return Trait(
        measure,
        phrase.format("most"),
        phrase.format("fewest"),
        of_suits=of_suits,
        burden=OBSCURE if where == "unseen" else PLAIN,
    )


def _kind_of_card(measure: Measure, name: Noun, of_suits: bool = False) -> Trait:
    return Trait(measure, values=((1, name),), of_suits=of_suits)


def _by_rank(measure: Measure, name: str, wanted: bool = True) -> Trait:
    return Trait(partial(_rank_where, measure, wanted), f"your highest {name}", f"your lowest {name}")


def _by_name(game: Game, spec: DecisionSpec, landmarks: Landmarks) -> Iterator[Trait]:
    """Gives the traits that name a card, a suit or a field's cards."""
    pack = pack_of(type(game))
    extras: dict[Noun, Cards] = {Noun("stop", "saying stop", "no card (say stop)"): pack.stop}
    for card in each(pack.extras & game.cards):
        extras[card_noun(pack, card)] = extras.get(card_noun(pack, card), 0) | card
    yield from (_kind_of_card(partial(_among, cards), name) for name, cards in extras.items())
    for cards in landmarks.cards:
        card, suit = lowest(cards), cards_called(pack.suit_name(cards))
        yield Trait(partial(_among, cards), values=((1, card_noun(pack, card)),), burden=ONE_CARD)
        for side in ("above", "below"):
            name = Noun(*(f"{form} {side} the {rank_noun(pack, card).one}" for form in suit))
            yield _kind_of_card(partial(_among, getattr(pack, side)(card)), name)
    if not (spec.tricks or landmarks.cards or pack.has_copies):
        lone = each(game.cards & sum(landmarks.suits))
        yield Trait(_itself, values=tuple((position(card), card_noun(pack, card)) for card in lone))
    groups = [(partial(_marked, field), cards_of(field, spec)) for field in spec.read_as(LIVE)]
    for measure, name in groups + [
        (partial(_among, suit), cards_called(pack.suit_name(suit))) for suit in landmarks.suits
    ]:
        yield from (_kind_of_card(measure, name), _by_rank(measure, name.one))


def _of_any_card(game: Game) -> Iterator[Trait]:
    pack, ranks = pack_of(type(game)), [lowest(rank) for rank in ranks_in(game)]
    named_ranks = tuple((pack.rank_of(card), rank_noun(pack, card)) for card in ranks)
    yield Trait(_rank, "your highest card", "your lowest card", named_ranks)
    if ranks:
        middle = partial(_off_middle, pack.rank_of(ranks[0]) + pack.rank_of(ranks[-1]))
        yield Trait(
            middle, "the card furthest from the middle rank", "the card nearest the middle rank", burden=OBSCURE
        )
    lengths = "a card of your longest suit", "a card of your shortest suit", ((1, named("your last card of a suit")),)
    yield Trait(partial(_counted, "hand", "suit_of"), *lengths, of_suits=True)
    yield _kind_of_card(_of_void_suit, named("a suit that another player is void in"), of_suits=True)
    yield _kind_of_card(_tops_the_unseen, named("the highest card left in a suit"), of_suits=True)
    yield _counting("unseen", "suit_of", "the suit with the {} unseen cards")
    yield _counting("unseen", "above", "the card that is outranked by the {} unseen cards of its suit")
    yield _counting("unseen", "below", "the card that outranks the {} unseen cards of its suit")
    yield _counting("hand", "same_rank", "the rank that you hold {} of")


def _in_tricks(game: Game, spec: DecisionSpec, landmarks: Landmarks) -> Iterator[Trait]:
    """Gives the traits of a card in a trick. The worth of an unfinished trick is left out where odd rules may make
    nonsense of it, and where the cards that give it worth can be named.
    """
    yield Trait(_takes, "a card that wins the trick so far", "a card that loses the trick")
    yield _by_rank(_takes_over, "card that wins the trick so far")
    yield _by_rank(_takes_over, "card that loses the trick", wanted=False)
    if spec.odd_tricks or not landmarks.cards:
        verb = "completes the trick and makes it" if spec.odd_tricks else "makes the trick"
        worths = ("cheapest", "dearest") if game.low_wins else ("worth most", "worth least")
        most, least = (f"the card that {verb} {worth} for its taker" for worth in worths)
        yield Trait(partial(_worth, spec.odd_tricks, True), most, least, burden=OBSCURE)
    if spec.odd_tricks:
        yield _counting("trick", "suit_of", "the suit that the trick holds {} of")
        yield _counting("trick", "same_rank", "the rank that the trick holds {} of")
        yield _counting("trick", "next_ranks", "the card that is next in rank to the {} cards in the trick")


def _best_for_you(game: Game) -> str:
    return "costs you least" if game.low_wins else "scores you most"


def _of_cards(game: Game, spec: DecisionSpec, landmarks: Landmarks) -> Iterator[Trait]:
    yield from _of_any_card(game)
    if spec.tricks:
        yield from _in_tricks(game, spec, landmarks)
    if spec.shedding or not spec.tricks:
        yield Trait(_reach, "the card that leads towards your most distant cards of its suit", of_suits=True)
        yield _counting("hand", "beyond", "the card with the {} of your own cards beyond it in its suit")
        yield _counting("unseen", "beyond", "the card with the {} unseen cards beyond it in its suit")
        yield _counting("hand", "next_ranks", "the card that is next in rank to the {} of your own")
    if not spec.odd_tricks:
        phrase = f"the card that {_best_for_you(game)} if the {'trick' if spec.tricks else 'deal'} ends there"
        yield Trait(partial(_worth, False, False), phrase, burden=OBSCURE)
    yield from _by_name(game, spec, landmarks)


# Of words.


def _held_in_suit(suits: tuple[Cards, ...], cards: Cards, obs: Observation, move: Moves, effect: Effect) -> int:
    suit = suits[min(position(move), len(suits) - 1)]
    return count(obs.hand & suit & cards) if suit else NO_SUCH


def _top_in_suit(suits: tuple[Cards, ...], obs: Observation, move: Moves, effect: Effect) -> int:
    """Gives the rank of the highest card held in the suit that a word names, or -1 for a void."""
    suit = suits[min(position(move), len(suits) - 1)]
    if not obs.hand & suit:
        return -1 if suit else NO_SUCH
    return obs.pack.rank_of(highest(obs.hand & suit))


def _is_as_long(suits: tuple[Cards, ...], length: int, obs: Observation, move: Moves, effect: Effect) -> int:
    return _held_in_suit(suits, obs.hand, obs, move, effect) >= length


def _off_count(
    first: int, cards: Cards, field: FieldSpec | None, marked: Cards, obs: Observation, move: Moves, effect: Effect
) -> int:
    """Says how far a number is from the count of some cards in the hand, and of more if the field has `marked` them."""
    counted = cards if field is None else cards | marked & _own_value(field, obs)
    return abs(first + position(move) - count(obs.hand & counted))


def _of_suit_words(game: Game, suits: tuple[Cards, ...]) -> Iterator[Trait]:
    yield Trait(partial(_held_in_suit, suits, game.cards), "your longest suit", "your shortest suit")
    yield Trait(
        partial(_top_in_suit, suits),
        "the suit of your highest card",
        "a void, or else the suit whose top card is lowest",
    )
    for length in (game.cards_each // 2 + 1, game.cards_each // 2 + 2):
        name = named(f"a suit in which you hold {CARD.counted(length, ENDLESS)}")
        yield _kind_of_card(partial(_is_as_long, suits, length), name)
    for cards, name in (rank_range(game, size) for size in (1, 2, HIGH_RANKS, -HIGH_RANKS)):
        most, least = (f"the suit in which you hold the {way} {name.many}" for way in ("most", "fewest"))
        yield Trait(partial(_held_in_suit, suits, cards), most, least)


def _of_numbers(game: Game, spec: DecisionSpec, first: int) -> Iterator[Trait]:
    """Gives the ways to count a hand's tricks: its top ranks, and perhaps its trumps or the higher of them."""
    ranks = len(ranks_in(game))
    for cards, name in (rank_range(game, size) for size in range(1, HIGH_RANKS + 1)):
        phrase = f"the number of your {name.many.replace(' or ', ' and ')}"
        yield Trait(partial(_off_count, first, cards, None, 0), least=phrase)
        for field, size in product(spec.read_as(LIVE)[:1], (ranks // 3, ranks // 2, ranks)):
            marked, trumps = rank_range(game, size or 1, cards_called(field.name))
            yield Trait(
                partial(_off_count, first, cards, field, marked), least=f"{phrase}, plus your other {trumps.many}"
            )


def _of_words(game: Game, spec: DecisionSpec, kind: Decision, landmarks: Landmarks) -> Iterator[Trait]:
    suits, spoken = suits_named(type(game), kind), spoken_words(game, kind, landmarks)
    has_order = all(word.lstrip("-").isdigit() for word in kind.words) and not spec.tricks
    yield Trait(
        _itself,
        *(("the highest number", "the lowest number") if has_order else ("", "")),
        tuple((number, named(word)) for number, word in spoken.items()),
        settles=True,
    )
    if any(suits) and ranks_in(game):
        yield from _of_suit_words(game, suits)
    if has_order and ranks_in(game):
        first = kind.first if isinstance(kind, Numbers) else int(kind.words[0])
        if [int(word) for word in kind.words] == list(range(first, first + len(kind.words))):
            yield from _of_numbers(game, spec, first)
    if spec.tricks:
        takers = {0: "you", 1: "the player on your left", game.players - 1: "the player on your right"}
        yield Trait(
            _taker, values=tuple((steps, named(f"what sends the trick to {who}")) for steps, who in takers.items())
        )
    yield Trait(partial(_worth, False, False), f"what {_best_for_you(game)} if the deal ends there", burden=OBSCURE)


def traits_for(game: Game, spec: DecisionSpec, landmarks: Landmarks) -> tuple[Trait, ...]:
    kind = decision_named(type(game), spec.decision)
    found = _of_words(game, spec, kind, landmarks) if kind.words else _of_cards(game, spec, landmarks)
    return tuple(trait for trait in found if not (landmarks.suits_are_idle and trait.of_suits))[:MOST_TRAITS]


# Circumstances.

MOST_CIRCUMSTANCES = UNROLLED_ITEMS
UNLESS = "unless "  # starts a clause that cannot be put after "when"

Case = tuple[int, int, str]  # from, to, and the clause that says so


@dataclass(frozen=True)
class Circumstance:
    """A measure of a position, with `cases` or an `amount`: a clause with room for words like "at least three"."""

    measure: Callable[[Observation], int]
    cases: tuple[Case, ...] = ()
    amount: str = ""
    counts: Noun | None = None  # what the amount is of
    of_suits: bool = False
    burden: int = PLAIN

    def clause(self, low: int, high: int) -> str:
        for start, stop, clause in self.cases:
            if (start, stop) == (low, high):
                return clause
        return self.amount.replace("{}", self.counts.counted(low, high) if self.counts else bounded(low, high))


def _either(measure: Callable[[Observation], int], holds: str, fails: str) -> Circumstance:
    return Circumstance(measure, ((1, 1, holds), (0, 0, fails)))


def _role(obs: Observation) -> int:
    return role_of(obs, obs.hand)[0]


def _is_last(obs: Observation) -> int:
    return obs.view.last_to_play  # type: ignore[attr-defined]


def _partner_wins(obs: Observation) -> int:
    view = obs.view
    return view.laid > 0 and with_known_partners(view, view.turn) >> view.taker & 1  # type: ignore[attr-defined]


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


def _tricks_needed(field: FieldSpec, by_side: bool, obs: Observation) -> int:
    view = obs.view
    seats = with_known_partners(view, view.turn) if by_side else 1 << view.turn
    return sum(value_of(view, field, seat) - view.tricks[seat] for seat in view.seats if seats >> seat & 1)


def _void_follows(obs: Observation) -> int:
    """Says whether a seat that is still to play to the trick is known to be void in the suit led."""
    view, seats = obs.view, in_turn(obs.view)
    laid, led = view.laid, view.led  # type: ignore[attr-defined]
    return any(0 < laid < view.players - steps and _is_void(obs, seats[steps], led) for steps in range(1, view.players))


HELD, UNSEEN, IN_TRICK, GONE = range(4)


def _place_of(card: Cards, obs: Observation) -> int:
    if card & obs.hand:
        return HELD
    if obs.spec.tricks and card & obs.view.trick:  # type: ignore[attr-defined]
        return IN_TRICK
    return UNSEEN if card & obs.unseen else GONE


def _in_trick(field: FieldSpec, obs: Observation) -> int:
    return obs.view.trick & _own_value(field, obs) != 0  # type: ignore[attr-defined]


def _held(cards: Cards, obs: Observation) -> int:
    return count(obs.hand & cards)


def _held_of(field: FieldSpec, relation: str, obs: Observation) -> int:
    cards = _own_value(field, obs)
    return count(obs.hand & (getattr(obs.pack, relation)(cards) if relation else cards))


def _held_in_one(extreme: Callable[[list[int]], int], groups: tuple[Cards, ...], obs: Observation) -> int:
    return extreme([count(obs.hand & group) for group in groups])


def _is_guarded(low_cards: Cards, obs: Observation) -> int:
    return obs.pack.suit_of(obs.hand) == obs.pack.suit_of(obs.hand & low_cards)


def _last_word(obs: Observation) -> int:
    return (obs.heard[0] & (1 << WORD_BITS) - 1) >> KIND_PLACE


def _of_tricks(game: Game, spec: DecisionSpec, idle_suits: bool) -> Iterator[Circumstance]:
    following = () if idle_suits else ((1, 1, "you can follow suit"), (2, 2, "you cannot follow suit"))
    yield Circumstance(_role, ((0, 0, "you lead"), *following, (1, 2, "you do not lead")))
    yield _either(_is_last, "you play last to the trick", "others play after you")
    yield Circumstance(_void_follows, ((1, 1, "a player after you is void in the suit led"),), of_suits=True)
    if has_sides(type(game)) and not has_secret_sides(type(game)):
        yield _either(_partner_wins, "your partner is winning the trick", "your partner is not winning the trick")
    for field in spec.read_as(LIVE):
        name = cards_of(field, spec)
        amounts = (
            (f"one of your {name.many}", f"none of your {name.many}") if field.by_seat else (name.a, f"no {name.one}")
        )
        yield _either(partial(_in_trick, field), *(f"the trick holds {amount}" for amount in amounts))
    if spec.tricks_score:
        yield Circumstance(_own_tricks, ((0, 0, "you have no trick"), (1, ENDLESS, "you have a trick")))
        for sign, tricks in ((-1, "fewer tricks than"), (0, "as many tricks as"), (1, "more tricks than")):
            yield _either(partial(_rivals_with, sign), f"someone has {tricks} you", f"nobody has {tricks} you")


def _of_bid(game: Game, field: FieldSpec) -> Iterator[Circumstance]:
    name = spaced(field.name)
    own = (
        (1, ENDLESS, f"you still need tricks for your {name}"),
        (-ENDLESS, 0, f"you need no more tricks for your {name}"),
        (0, 0, f"you have exactly your {name}"),
        (-ENDLESS, -1, f"you have more tricks than your {name}"),
        (2, ENDLESS, f"you need at least two more tricks for your {name}"),
    )
    yield Circumstance(partial(_tricks_needed, field, False), own)
    if fixed_sides(type(game)):
        needs = (
            (1, ENDLESS, f"your side still needs tricks for its {name}"),
            (-ENDLESS, 0, f"your side has made its {name}"),
        )
        yield Circumstance(partial(_tricks_needed, field, True), needs)


def _of_card(game: Game, cards: Cards) -> Circumstance:
    name = card_noun(pack_of(type(game)), lowest(cards)).a
    cases = (
        (HELD, HELD, f"you hold {name}"),
        (UNSEEN, GONE, f"you do not hold {name}"),
        (UNSEEN, UNSEEN, f"{name} is still out"),
        (IN_TRICK, IN_TRICK, f"{name} is in the trick"),
        (GONE, GONE, f"{name} has gone"),
    )
    return Circumstance(partial(_place_of, cards), cases, burden=ONE_CARD)


def _of_field(game: Game, spec: DecisionSpec, field: FieldSpec, landmarks: Landmarks) -> Iterator[Circumstance]:
    name, declared = spaced(field.name), layout(type(game)).fields[field.name]
    whose, verb = f"{'your' if field.by_seat else 'the'} {name}", "are" if name.endswith("s") else "is"
    if field.reading == CHOICE:
        spoken = spoken_words(game, Decision(name, declared.labels), landmarks) if declared.labels else {}
        words = {declared.labels[number]: said for number, said in spoken.items()}
        for kind in game.decisions:
            words |= {kind.words[number]: said for number, said in spoken_words(game, kind, landmarks).items()}
        for word, said in words.items():
            if code_of(word) in field.values:
                yield _either(partial(_is_word, field, code_of(word)), f"{whose} is {said}", f"{whose} is not {said}")
    elif field.reading == NUMBER and (field.low, field.high) == (0, 1):
        is_described = declared.fact.startswith("1 if ") and not field.by_seat
        holds = declared.fact.removeprefix("1 if ") if is_described else f'the table shows "{name}"'
        yield _either(partial(_own_value, field), holds, UNLESS + holds)
    elif field.reading == NUMBER:
        is_bid, zero = field.name in landmarks.bids, ((0, 0, f"{whose} {verb} 0"),)
        yield Circumstance(
            partial(_own_value, field), zero, f"{whose} {verb} {{}}", burden=PLAIN if is_bid else OBSCURE
        )
        if is_bid and spec.tricks_score:
            yield from _of_bid(game, field)
    elif field.reading == LIVE:
        yield Circumstance(partial(_held_of, field, ""), amount="you hold {}", counts=cards_of(field, spec))
    elif field.reading == SHOWN and spec.decision != "play":
        for relation, like in (("suit_of", "suit"), ("same_rank", "rank")):
            amount = f"you hold {{}} of the {like} of the {cards_of(field, spec).one}"
            yield Circumstance(partial(_held_of, field, relation), (), amount, CARD, of_suits=like == "suit")


def _of_hand(game: Game) -> Iterator[Circumstance]:
    ranks, suits = ranks_in(game), pack_of(type(game)).suits
    if ranks:
        few_cards = range(1, len(ranks)) if game.cards_each <= HIGH_RANKS else (1, 2, HIGH_RANKS, len(ranks) // 2 or 1)
        for cards, name in dict.fromkeys(rank_range(game, size) for size in (*few_cards, -HIGH_RANKS)):
            yield Circumstance(partial(_held, cards), amount="you hold {}", counts=name)
        for cards, name in (rank_range(game, -size) for size in (HIGH_RANKS, len(ranks) // 2 or 1)):
            guarded = (1, 1, f"each of your suits has {name.a}")
            yield Circumstance(partial(_is_guarded, cards), (guarded,), of_suits=True)
        void = (0, 0, "you are void in a suit")
        yield Circumstance(partial(_held_in_one, min, suits), (void,), "your shortest suit has {}", CARD, of_suits=True)
        yield Circumstance(partial(_held_in_one, max, suits), (), "your longest suit has {}", CARD, of_suits=True)
        yield Circumstance(partial(_held_in_one, max, tuple(ranks)), (), "your commonest rank has {}", CARD)


def _of_last_word(game: Game, landmarks: Landmarks) -> Circumstance:
    cases = [(0, 0, "you are the first to speak")]
    for number, kind in enumerate(game.decisions):
        for place, word in () if kind.sealed else spoken_words(game, kind, landmarks).items():
            code = place + 1 << WORD_PLACE - KIND_PLACE | number
            cases.append((code, code, f"the last {kind.name} was {word}"))
    return Circumstance(_last_word, tuple(cases))


def circumstances_for(game: Game, spec: DecisionSpec, landmarks: Landmarks) -> tuple[Circumstance, ...]:
    found = list(_of_tricks(game, spec, landmarks.suits_are_idle)) if spec.tricks else []
    whole_hand = ((game.cards_each, ENDLESS, "it is the first trick"),) * (
        spec.tricks and not (spec.stock or spec.shedding or game._hands_vary)
    )
    found.append(Circumstance(partial(_held, game.cards), whole_hand, "you hold {}", CARD))
    found += [_of_card(game, cards) for cards in landmarks.cards]
    if decision_named(type(game), spec.decision).words:
        found += [*_of_hand(game), _of_last_word(game, landmarks)]
    for field in spec.fields:
        if field.place < 0:
            found += _of_field(game, spec, field, landmarks)
    return tuple(one for one in found if not (landmarks.suits_are_idle and one.of_suits))[:MOST_CIRCUMSTANCES]
