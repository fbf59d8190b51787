"""The features of a position and of a move. Each is categorical: it picks one row of a small table of embeddings.

The small numbers below are the ends at which a count is clipped, and so give the size of its table.
Stored policies depend on how these rules number the rows. To change that, add a version of the policy format.
"""

from simcards.compiler.frontend.intrinsics import not_negative
from simcards.learning.policy.observation import (
    CHOICE,
    GATHERED,
    LIVE,
    MOST_RIVALS,
    NUMBER,
    SEAT,
    SEATS,
    SHOWN,
    DecisionSpec,
    Effect,
    FieldSpec,
    Observation,
    distance,
    in_turn,
    marks_of,
    tricks_along,
    value_of,
)
from simcards.model.bits import count, highest, lowest, position
from simcards.model.cards import Cards
from simcards.model.decisions import MAX_DECISIONS, Decision, Moves
from simcards.model.game import Game
from simcards.model.packs import Pack
from simcards.model.roles import pack_of
from simcards.model.sides import has_sides, with_partners
from simcards.model.steps import KIND_PLACE, RECENT_WORDS, WORD_BITS, WORD_PLACE
from simcards.model.tricks import TrickGame

Categorical = tuple[int, int]  # a feature's row, from 0, and the number of rows in its table

EXACT = 8  # `graded` tells all numbers below this apart
STEP_BITS = 1  # and then so many binary digits after the first


def joined(*features: Categorical) -> Categorical:
    """Crosses features: the result has a row for each combination."""
    index, size = 0, 1
    for value, values in features:
        index, size = index * values + value, size * values
    return index, size


def flag(condition: object) -> Categorical:
    return 1 if condition else 0, 2


def up_to(count: int, most: int) -> Categorical:
    """Clips a number that cannot be negative."""
    return min(not_negative(count), most), most + 1


def counted(members: int, most: int) -> Categorical:
    return up_to(count(members), most)


def between(number: int, low: int, high: int) -> Categorical:
    return min(max(number, low), high) - low, high - low + 1


def _grade(size: int) -> int:
    if size < EXACT:
        return size
    dropped = position(highest(size)) - STEP_BITS
    return EXACT - (position(EXACT) - STEP_BITS + 1 << STEP_BITS) + (dropped << STEP_BITS) + (size >> dropped)


def grades(low: int, high: int) -> tuple[int, ...]:
    """Gives the bucket, from 0, of each number from `low` to `high`."""
    signed = [_grade(number) if number >= 0 else -_grade(-number) for number in range(low, high + 1)]
    return tuple(grade - signed[0] for grade in signed)


def graded(number: int, low: int, high: int) -> Categorical:
    """Buckets a number on a log scale, so that small numbers are told apart and large ones only roughly."""
    table = grades(low, high)
    return table[min(max(number, low), high) - low], table[-1] + 1


def size_of(features: tuple[Categorical, ...]) -> int:
    return sum(size for _, size in features)


# The features of a position, which are the same for all its moves.

Features = tuple[Categorical, ...]

MOST_SUITS = 6  # that get features of their own
TOLD_APART = 32  # a field with no more values than this is read exactly
WIDEST = 1023  # and one with more is halved until it is within this
SCORES = 255  # the same, for scores
TOTAL_STEPS = 16  # in which a match's range of totals is read
TOP_BITS = 3  # so many of a suit's highest cards are told apart
LARGEST_BID = 19  # a number for each seat that never exceeds this may be a bid for tricks


def halvings(low: int, high: int) -> int:
    return (max(high, -low) // (WIDEST + 1)).bit_length()


def amount(number: int, low: int, high: int) -> Categorical:
    if high - low < TOLD_APART:
        return between(number, low, high)
    shift = halvings(low, high)
    return graded(number >> shift, low >> shift, high >> shift)


def score_feature(points: int, obs: Observation) -> Categorical:
    return graded(points >> obs.feature_spec.score_shift, -SCORES, SCORES)


def rank_feature(obs: Observation, card: Cards) -> Categorical:
    return up_to(obs.pack.rank_of(card), 15)


def seat_feature(view: Game, seat: int) -> Categorical:
    return up_to(distance(view, seat), view.players)


def _tops(pack: Pack, place: int) -> Cards:
    """Gives, of each suit's TOP_BITS highest cards, the one with so many of the others below it."""
    return sum(suit & 1 << max(suit.bit_length() - TOP_BITS, 0) + place for suit in pack.suits)


def top_cards(pack: Pack, cards: Cards) -> Categorical:
    """Says which of their suit's three highest cards are among these."""
    return joined(*[flag(cards & _tops(pack, place)) for place in reversed(range(TOP_BITS))])


def marked(cards: Cards, marks: tuple[Cards, ...]) -> Categorical:
    return joined(*[flag(cards & mark) for mark in marks])


def trick_leads(view: Game, tricks: tuple[int, ...]) -> Categorical:
    """Says how the next seats' tricks stand against the seat's own, and how many tricks are left."""
    reach = 3 if len(tricks) > 3 else 6
    leads = [between(theirs - tricks[0], -reach, reach) for theirs in tricks[1:]]
    return joined(*leads, between(view.cards_each - view.tricks_done, 2, 6))  # type: ignore[attr-defined]


def _tricks(obs: Observation, view: TrickGame) -> Features:
    held, tricks = counted(obs.hand, 15), tricks_along(view, view)
    features: Features = (joined(between(view.laid, 0, view.players - 1), held),)
    if obs.spec.tricks_score:
        features += (joined(between(tricks[0], 0, 9), held), trick_leads(view, tricks))
    return features


def _hand_sizes(obs: Observation) -> Features:
    view, held = obs.view, counted(obs.hand, 9)
    return tuple([joined(held, up_to(view.size_of("hands", seat), 9)) for seat in in_turn(view)[1:]])


def _suits(obs: Observation, marks: tuple[Cards, ...]) -> Features:
    """Gives for each suit the cards held and out, and how many of those held are sure winners and sure losers."""
    features: Features = ()
    for whole_suit in obs.pack.suits[:MOST_SUITS]:
        held, out = obs.hand & whole_suit, obs.unseen & whole_suit
        winners, losers = counted(held & -highest(out), 2), counted(held & lowest(out) - 1, 2)
        sizes = counted(held, 4), up_to(count(out) + 1 >> 1, 3)
        features += (joined(*sizes, winners, losers, marked(whole_suit, marks[:1])),)
    return features


def _choice(value: int, values: tuple[int, ...]) -> Categorical:
    return sum((value == one) * number for number, one in enumerate(values, 1)), len(values) + 1


def _shown(obs: Observation, cards: Cards) -> Features:
    pack = obs.pack
    alike = counted(obs.hand & pack.same_rank(cards), 2), counted(obs.hand & pack.suit_of(cards), 4)
    return joined(rank_feature(obs, highest(cards)), counted(cards, 4)), joined(*alike)


def _numbers_by_seat(obs: Observation, field: FieldSpec) -> Features:
    """Gives each seat's number, and the seat's own against the highest of the rest. One that may be a bid is also
    set against the tricks taken."""
    view = obs.view
    numbers = [value_of(view, field, seat) for seat in in_turn(view)]
    features = tuple([amount(number, field.low, field.high) for number in numbers])
    if view.players > 1:
        features += (amount(numbers[0] - max(numbers[1:]), field.low - field.high, field.high - field.low),)
    if obs.spec.tricks_score and field.high <= LARGEST_BID:
        left = between(view.cards_each - view.tricks_done, 1, 8)  # type: ignore[attr-defined]
        short = [numbers[steps] - view.tricks[seat] for steps, seat in enumerate(in_turn(view))]
        features += tuple([joined(flag(number), between(gap, -2, 5), left) for number, gap in zip(numbers, short)])  # noqa: B905
        if has_sides(view.__class__):
            side = with_partners(view, 1 << view.turn, in_match=False)
            ours = sum(gap for steps, gap in enumerate(short) if side >> in_turn(view)[steps] & 1)
            features += (joined(between(ours, -1, 8), left), joined(between(sum(short) - ours, -1, 8), left))
    return features


def _value(obs: Observation, field: FieldSpec, value: int) -> Features:
    view = obs.view
    if field.reading == CHOICE:
        return (_choice(value, field.values),)
    if field.reading == SEAT:
        return (seat_feature(view, value),)
    if field.reading == SEATS:
        return (joined(*[flag(value >> seat & 1) for seat in in_turn(view)]),)
    if field.reading == SHOWN:
        return _shown(obs, value)
    return (amount(value, field.low, field.high),)


def _field(obs: Observation, field: FieldSpec, marks: tuple[Cards, ...]) -> Features:
    view = obs.view
    own = value_of(view, field, view.turn)
    if field.reading == LIVE:
        return (joined(counted(own & obs.hand, 6), counted(own & obs.unseen, 9)),)
    if field.reading == GATHERED:
        return tuple([joined(counted(own & mark, 4), between(view.tricks[view.turn], 0, 7)) for mark in marks])
    if not field.by_seat:
        return _value(obs, field, own)
    if field.reading == NUMBER:
        return _numbers_by_seat(obs, field)
    features: Features = ()
    for seat in in_turn(view):
        features += _value(obs, field, value_of(view, field, seat))
    return features


def _totals(view: Game, low: int, high: int) -> Features:
    """Crosses each rival's total with the seat's own."""
    unit = max((high - low) // TOTAL_STEPS, 1)
    totals = [between((view.totals[seat] - low) // unit, 0, TOTAL_STEPS) for seat in in_turn(view)]
    return tuple([joined(totals[0], theirs) for theirs in totals[1:]])


def most_words(game: type[Game]) -> int:
    return max(len(kind.words) for kind in game.decisions)


def _recent_words(obs: Observation) -> Features:
    """Says who said what, and crosses the last two words."""
    view = obs.view
    said = [obs.recent >> WORD_BITS * age & (1 << WORD_BITS) - 1 for age in range(RECENT_WORDS)]
    words = [up_to(word >> WORD_PLACE, most_words(view.__class__)) for word in said]
    kinds = [up_to(word >> KIND_PLACE & 7, min(len(view.decisions), MAX_DECISIONS) - 1) for word in said]
    seats = [up_to(distance(view, word & 7), view.players - 1) for word in said]
    features = tuple([joined(seats[age], kinds[age], words[age]) for age in range(RECENT_WORDS)])
    return (*features, joined(up_to(words[0][0], 15), up_to(words[1][0], 15)))


def position_features(obs: Observation) -> Features:
    view = obs.view
    marks = marks_of(view, obs)
    features: Features = (seat_feature(view, view.dealer), score_feature(obs.standings[0], obs))
    features += _suits(obs, marks)
    if obs.spec.tricks:
        features += _tricks(obs, view)  # type: ignore[arg-type]
    if obs.spec.shedding:
        features += _hand_sizes(obs)
    if obs.spec.stock:
        features += (graded(view.size_of("undealt"), 0, 63),)
    for field in obs.spec.fields:
        features += _field(obs, field, marks)
    if obs.feature_spec.total_range != (0, 0):
        features += _totals(view, *obs.feature_spec.total_range)
    if obs.kind.words:
        features += _recent_words(obs)
    return features


def surveys_hand(spec: DecisionSpec) -> bool:
    """Says whether each card held has features. Where the moves are the cards, their own features tell of them."""
    return spec.decision != "play"


def held_card_features(obs: Observation, card: Cards) -> Features:
    """Gives the features of a card that the seat holds or remembers."""
    view, pack = obs.view, obs.pack
    held, rank = flag(card & obs.hand), rank_feature(obs, card)
    alike = pack.same_rank(card) & ~card
    guards = counted(obs.hand & pack.below(card), 3), counted(obs.hand & pack.above(card), 2)
    return (
        joined(up_to(position(card), 63), held),
        joined(rank, held, *guards, marked(card, marks_of(view, obs))),
        joined(rank, held, counted(alike & obs.hand, 3), counted(alike & view.played, 2)),
    )


# The features of one move.

LEADS, FOLLOWS, DISCARDS = range(3)
CHUNK_BITS = 5  # a suit that a word names is read so many ranks at a time
CHUNKS = 3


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


def _in_trick(obs: Observation, view: TrickGame, card: Cards, effect: Effect) -> Features:
    pack = obs.pack
    laid, taker = between(view.laid, 0, view.players - 1), up_to(effect.taker, view.players)
    out = obs.unseen & (view.led or pack.suit_of(card))
    voids = [flag(out & ~view.lacks[seat]) for seat in in_turn(view)[1 : MOST_RIVALS + 1]]
    features: Features = (
        joined(laid, taker, score_feature(effect.takers_gain, obs)),
        joined(laid, flag(effect.taker), *voids, counted(out & pack.above(card), 2)),
    )
    if obs.spec.tricks_score:
        features += (trick_leads(view, effect.tricks),)
    if obs.spec.odd_tricks:
        features += _beside_the_trick(obs, view, card)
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


def _card(obs: Observation, card: Cards, effect: Effect) -> Features:
    view, hand, unseen, pack = obs.view, obs.hand, obs.unseen, obs.pack
    suit, above, below, alike = pack.suit_of(card), pack.above(card), pack.below(card), pack.same_rank(card)
    role, marks = role_of(obs, card), marked(card, marks_of(view, obs))
    features: Features = (
        joined((position(card) & 63, 64), role),
        joined(counted(hand & above, 3), counted(hand & below, 4), role, marks),
        joined(counted(unseen & above, 6), counted(unseen & below, 6), role, marks),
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


def _named_suit(obs: Observation, suit: Cards) -> Features:
    held = (obs.hand & suit) >> position(lowest(suit & obs.view.cards) | 1 << 62)
    named = flag(suit)
    chunks = [(held >> CHUNK_BITS * chunk & (1 << CHUNK_BITS) - 1, 1 << CHUNK_BITS) for chunk in range(CHUNKS)]
    sizes = joined(named, counted(held, 8), counted(obs.unseen & suit, 13))
    return (sizes, *[joined(named, chunk) for chunk in chunks])


def _word(obs: Observation, move: Moves, effect: Effect) -> Features:
    view, kind = obs.view, obs.kind
    word, suits = up_to(position(move), len(kind.words) - 1), suits_named(view.__class__, kind)
    suit = suits[word[0]]
    features: Features = (
        joined(word, between(view.turn, 0, view.players - 1)),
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


def move_class(obs: Observation, move: Moves, effect: Effect) -> Categorical:
    """Gives the move's class. Each class weighs the hidden units in its own way."""
    if obs.kind.words:
        return up_to(position(move), len(obs.kind.words) - 1)
    return joined(role_of(obs, move), flag(effect.taker))
