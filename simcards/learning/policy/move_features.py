"""The features of one move. What `position_features` says of stored policies holds here too."""

from simcards.learning.policy.categorical import Categorical, Features, between, counted, flag, joined, unary, up_to
from simcards.learning.policy.observation import SHOWN, DecisionSpec, Effect, Observation, marks_of, value_of
from simcards.learning.policy.position_features import (
    MOST_SUITS,
    PATTERN_BOTTOM,
    PATTERN_TOP,
    marked,
    may_hold,
    rank_feature,
    score_feature,
    suit_pattern,
    top_cards,
    trick_leads,
)
from simcards.model.bits import count, highest, lowest, position
from simcards.model.cards import Cards
from simcards.model.decisions import Decision, Moves, Numbers
from simcards.model.game import Game
from simcards.model.packs import Pack
from simcards.model.roles import pack_of
from simcards.model.tricks import TrickGame

LEADS, FOLLOWS, DISCARDS = range(3)
CHUNK_BITS = 5  # a suit that a word names is read so many ranks at a time
CHUNKS = 3
MOST_UNARY = 20  # with more numbers than this, a flag stands for several


def role_of(obs: Observation, card: Cards) -> Categorical:
    if not obs.spec.tricks:
        return 0, 1
    return (FOLLOWS if card & obs.view.led else DISCARDS) if obs.view.laid else LEADS, 3  # type: ignore[attr-defined]


def suit_feature(card: Cards) -> Categorical:
    """Gives the card's suit, in a pack of the usual shape."""
    return position(card) >> 4 & 3, 4


def next_below(pack: Pack, card: Cards) -> Cards:
    return highest(pack.below(card)) if pack.has_copies else pack.suit_of(card) & card >> 1


def next_above(pack: Pack, card: Cards) -> Cards:
    return lowest(pack.above(card)) if pack.has_copies else pack.suit_of(card) & card << 1


def next_ranks(pack: Pack, card: Cards) -> Cards:
    return pack.same_rank(next_below(pack, card) | next_above(pack, card))


def _beside_the_trick(obs: Observation, view: TrickGame, card: Cards) -> Features:
    """Says where the card stands among those on the table, and where those that may yet follow would."""
    pack, laid = obs.pack, between(view.laid, 0, view.players - 1)
    higher, lower = counted(view.trick & pack.above(card), 2), counted(view.trick & pack.below(card), 2)
    alike = counted(view.trick & pack.same_rank(card), 2), counted(view.trick & next_ranks(pack, card), 2)
    led = view.led or pack.suit_of(card)
    out, following = obs.unseen & led, (view.trick | card) & led
    under, over = out & lowest(following) - 1, out & -highest(following)
    gaps = [counted(cards, 3) for cards in (under, out & ~under & ~over, over)]
    return (
        joined(laid, higher, lower, *alike),
        joined(up_to(laid[0], 2), flag(card & led), flag(card & highest(following)), *gaps),
        joined(laid, suit_feature(card), suit_feature(view.top), flag(view.trick & ~led)),
    )


def _replies(obs: Observation, view: TrickGame, card: Cards, effect: Effect) -> Features:
    """Counts the unseen cards that would repeat a suit or a rank of the trick, and the suits left in hand."""
    pack, table, rest = obs.pack, view.trick | card, obs.hand & ~card
    place, suits = joined(between(view.laid, 0, view.players - 1), flag(effect.taker)), pack.suit_of(table)
    kept = up_to(sum(rest & suit != 0 for suit in pack.suits), 4)
    return (
        joined(place, counted(obs.unseen & suits, 12), counted(obs.unseen & ~suits, 8)),
        joined(place, counted(obs.unseen & pack.same_rank(table), 5), counted(obs.hand, 9), kept),
    )


def _in_trick(obs: Observation, view: TrickGame, card: Cards, effect: Effect) -> Features:
    pack = obs.pack
    laid, taker = between(view.laid, 0, view.players - 1), up_to(effect.taker, view.players)
    out = obs.unseen & (view.led or pack.suit_of(card))
    features: Features = (
        joined(laid, taker, score_feature(effect.takers_gain, obs)),
        joined(laid, flag(effect.taker), *may_hold(obs, out), counted(out & pack.above(card), 2)),
    )
    if obs.spec.tricks_score:
        features += (trick_leads(view, effect.tricks),)
    if obs.spec.odd_tricks:
        features += _beside_the_trick(obs, view, card)
    if obs.spec.odd_tricks and obs.spec.extended:
        features += _replies(obs, view, card, effect)
    return features


def _outside_tricks(obs: Observation, card: Cards, effect: Effect) -> Features:
    view, hand, unseen, pack = obs.view, obs.hand, obs.unseen, obs.pack
    above, below = pack.above(card), pack.below(card)
    up, down = next_above(pack, card), next_below(pack, card)
    neighbours = flag(view.played & up), flag(view.played & down)
    gaps_up = count(unseen & above & highest(hand & above) - 1) if hand & above else -1
    gaps_down = count(unseen & below & -lowest(hand & below)) if hand & below else -1
    higher, lower = pack.same_rank(above), pack.same_rank(below)
    return (
        joined(up_to(effect.next_turn, view.players), score_feature(effect.gain, obs)),
        joined(*neighbours, between(gaps_up, -1, 4), between(gaps_down, -1, 4), flag(hand & up), flag(hand & down)),
        joined(counted(hand & higher, 6), counted(hand & lower, 6), counted(unseen & higher, 4)),
    )


def _beside_shown(obs: Observation, card: Cards, shown: Cards) -> Categorical:
    ahead = obs.pack.rank_of(card) - obs.pack.rank_of(highest(shown))
    return joined(flag(shown), flag(shown & obs.pack.suit_of(card)), between(ahead, -4, 4))


def _place_in_pattern(obs: Observation, card: Cards) -> Categorical:
    """Crosses the pattern of a card's suit with the card's own place there."""
    pattern, live, length = 0, obs.hand | obs.unseen, PATTERN_TOP + PATTERN_BOTTOM
    for suit in obs.pack.suits[:MOST_SUITS]:
        of_suit, _ = suit_pattern(obs, suit, PATTERN_TOP)  # this is the same for all moves, so it is worked out once
        pattern = of_suit if card & suit else pattern
    above, below = count(live & obs.pack.above(card)), count(live & obs.pack.below(card))
    place = above if above < PATTERN_TOP else PATTERN_TOP + min(below, PATTERN_BOTTOM)
    return joined((pattern, 2 << length), (place, length + 1))


def _card(obs: Observation, card: Cards, effect: Effect) -> Features:
    view, hand, unseen, pack = obs.view, obs.hand, obs.unseen, obs.pack
    suit, above, below, alike = pack.suit_of(card), pack.above(card), pack.below(card), pack.same_rank(card)
    role, marks = role_of(obs, card), marked(card, marks_of(view, obs))
    itself = joined((position(card) & pack.bits - 1, pack.bits), role)
    among_unseen = joined(counted(unseen & above, 6), counted(unseen & below, 6), role, marks)
    if obs.spec.extended:
        lengths = joined(counted(hand & suit, 3), counted(unseen & suit, 7), *may_hold(obs, unseen & suit), role)
        features: Features = (itself, among_unseen, joined(_place_in_pattern(obs, card), role), lengths)
    else:
        features = (
            itself,
            joined(counted(hand & above, 3), counted(hand & below, 4), role, marks),
            among_unseen,
            joined(counted(hand & suit, 6), counted(unseen & suit, 10), role),
            joined(top_cards(pack, hand & suit), top_cards(pack, unseen & suit), suit_feature(card), role),
        )
    if obs.spec.odd_tricks or obs.spec.shedding or not obs.spec.tricks:
        of_its_rank = counted(hand & alike, 4), counted(unseen & alike, 3)
        features += (joined(*of_its_rank, counted(hand & next_ranks(pack, card), 4)),)
    if marks[1] > 1:
        features += (joined(rank_feature(obs, card), marks, role),)
    if obs.spec.tricks:
        features += _in_trick(obs, view, card, effect)  # type: ignore[arg-type]
    if obs.spec.shedding or not obs.spec.tricks:
        features += _outside_tricks(obs, card, effect)
    if obs.spec.remembers:
        known = counted(obs.remembered & above, 2), counted(obs.remembered & below, 2)
        features += (joined(*known, role),)
    for field in obs.spec.read_as(SHOWN):
        features += (_beside_shown(obs, card, value_of(view, field, view.turn)),)
    return features


def suits_named(game: type[Game], kind: Decision) -> tuple[Cards, ...]:
    """Gives, for each of a decision's words, the suit that it names, or 0."""
    return tuple(pack_of(game).suit_called(word) for word in kind.words)


def may_name_seats(kind: Decision, players: int) -> bool:
    return kind.words == tuple(map(str, range(players)))


def _named_suit(obs: Observation, suit: Cards) -> Features:
    held = (obs.hand & suit) >> position(lowest(suit & obs.view.cards) | 1 << obs.pack.bits - 2)
    named = flag(suit)
    chunks = [(held >> CHUNK_BITS * chunk & (1 << CHUNK_BITS) - 1, 1 << CHUNK_BITS) for chunk in range(CHUNKS)]
    sizes = joined(named, counted(held, 8), counted(obs.unseen & suit, 13))
    return (sizes, *[joined(named, chunk) for chunk in chunks])


def _word(obs: Observation, move: Moves, effect: Effect) -> Features:
    view, kind = obs.view, obs.kind
    word, suits = up_to(position(move), len(kind.words) - 1), suits_named(view.__class__, kind)
    suit = suits[word[0]]
    by_seat = not obs.spec.extended or may_name_seats(kind, view.players)  # or else it would tie a policy to one dealer
    features: Features = (
        joined(word, between(view.turn, 0, view.players - 1)) if by_seat else word,
        joined(counted(obs.legal & move - 1, 7), counted(obs.legal & -move, 3)),
        joined(up_to(effect.next_turn, view.players), score_feature(effect.gain, obs)),
    )
    if any(suits):
        features += _named_suit(obs, suit)
    if obs.spec.tricks_score:
        features += (trick_leads(view, effect.tricks), up_to(effect.taker, view.players))
    for mark in effect.marks:
        features += (joined(counted(obs.hand & mark, 7), counted(obs.hand & mark & ~suit, 2)),)
    return features


def move_features(obs: Observation, move: Moves, effect: Effect) -> Features:
    if obs.kind.words:
        return _word(obs, move, effect)
    return _card(obs, move, effect)


def is_numeric(spec: DecisionSpec, kind: Decision) -> bool:
    return spec.extended and isinstance(kind, Numbers)


def number_features(obs: Observation, move: Moves) -> Features:
    """Gives what a number shares with its neighbours. The first, such as a bid of 0, often stands apart."""
    if not is_numeric(obs.spec, obs.kind):
        return ()
    last = len(obs.kind.words) - 1
    step = last // MOST_UNARY + 1
    return (flag(position(move)), *unary(position(move) // step, last // step))


def move_class(obs: Observation, move: Moves, effect: Effect) -> Categorical:
    """Gives the move's class. Each class weighs the hidden units in its own way."""
    if is_numeric(obs.spec, obs.kind):
        return flag(position(move))
    if obs.kind.words:
        return up_to(position(move), len(obs.kind.words) - 1)
    if obs.spec.extended and obs.spec.tricks:
        view = obs.view
        laid = between(view.laid, 0, view.players - 1)  # type: ignore[attr-defined]
        return joined(role_of(obs, move), up_to(effect.taker, view.players), laid, counted(obs.hand, 13))
    return joined(role_of(obs, move), flag(effect.taker))
