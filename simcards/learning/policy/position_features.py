"""The features of a position, which are the same for all its moves.

The small numbers below are the ends at which a count is clipped, and so give the size of its table.
Stored policies depend on how these rules number the rows. So a change goes under a new member of `DecisionSpec`, as
`extended` did, and comes with a new version of the policy format.
"""

from simcards.learning.policy.categorical import (
    Categorical,
    Features,
    between,
    counted,
    flag,
    graded,
    joined,
    shared,
    up_to,
)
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
from simcards.model.decisions import MAX_DECISIONS
from simcards.model.game import Game
from simcards.model.packs import Pack
from simcards.model.sides import has_secret_sides, has_sides, with_known_partners
from simcards.model.steps import KIND_PLACE, SPEAKER_BITS, WORD_BITS, WORD_PLACE, WORDS_A_SLOT
from simcards.model.tricks import TrickGame

MOST_SUITS = 6  # that get features of their own
TOLD_APART = 32  # a field with no more values than this is read exactly
WIDEST = 1023  # and one with more is halved until it is within this
SCORES = 255  # the same, for scores
TOTAL_STEPS = 16  # in which a match's range of totals is read
TOP_BITS = 3  # so many of a suit's highest cards are told apart
PATTERN_TOP, PATTERN_BOTTOM = 4, 3  # the most of a suit's highest and lowest cards that a pattern tells of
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


def suit_pattern(obs: Observation, suit: Cards, top: int) -> Categorical:
    """Says which of the suit's cards still in play are held: a bit for each of so many of the highest, and then for the
    lowest, after a leading 1. Played cards leave no gaps, so a pattern means the same in any suit at any time."""
    live, pattern = (obs.hand | obs.unseen) & suit, 1
    for place in range(top + PATTERN_BOTTOM):
        card = highest(live) if place < top else lowest(live)
        live ^= card
        pattern = 2 * pattern + (card & obs.hand != 0) if card else pattern
    return pattern, 2 << top + PATTERN_BOTTOM


def may_hold(obs: Observation, cards: Cards) -> Features:
    """Says, for each of the next few seats, whether it might hold any of these."""
    return tuple([flag(cards & ~obs.view.lacks[seat]) for seat in in_turn(obs.view)[1 : MOST_RIVALS + 1]])


def _suit_shape(obs: Observation, suit: Cards, marks: tuple[Cards, ...]) -> Features:
    """Gives a suit's pattern, its lengths, and its highest cards."""
    pack, held, out = obs.pack, obs.hand & suit, obs.unseen & suit
    led, trick = (obs.view.led, obs.view.trick) if obs.spec.tricks else (0, 0)  # type: ignore[attr-defined]
    standing = joined(*may_hold(obs, out), marked(suit, marks[:1]))
    return (
        joined(suit_pattern(obs, suit, TOP_BITS), standing, flag(suit & led)),
        joined(counted(held, 5), counted(out, 9), standing, flag(suit & trick)),
        joined(top_cards(pack, held), top_cards(pack, out), counted(held, 4)),
    )


def _suit_shapes(obs: Observation, marks: tuple[Cards, ...]) -> Features:
    """Gives each suit's shape. All suits share the tables of patterns and lengths, so that each learns from the others.
    The highest cards have a table for each suit, since they may count for more in one."""
    by_suit = [_suit_shape(obs, suit, marks) for suit in obs.pack.suits[:MOST_SUITS]]
    patterns, lengths, tops = [[features[place] for features in by_suit] for place in range(3)]
    return shared(patterns) + shared(lengths) + tuple(tops)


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
            side = with_known_partners(view, view.turn)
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


def _totals(obs: Observation) -> Features:
    """Crosses each rival's total with the seat's own. A lone player has just its own."""
    view, (low, high) = obs.view, obs.feature_spec.total_range
    if low == high == 0:
        return ()
    unit = max((high - low) // TOTAL_STEPS, 1)
    totals = [between((view.totals[seat] - low) // unit, 0, TOTAL_STEPS) for seat in in_turn(view)]
    return tuple([joined(totals[0], theirs) for theirs in totals[1:]] or totals)


def most_words(game: type[Game]) -> int:
    return max(len(kind.words) for kind in game.decisions)


def _word_said(slots: tuple[int, ...], age: int) -> int:
    """Gives the word that has so many after it."""
    return slots[age // WORDS_A_SLOT] >> WORD_BITS * (age % WORDS_A_SLOT) & (1 << WORD_BITS) - 1


def _word_number(view: Game, said: int) -> Categorical:
    return up_to(said >> WORD_PLACE, most_words(view.__class__))


def _who_said_what(obs: Observation, said: int) -> Categorical:
    view = obs.view
    kind = up_to(said >> KIND_PLACE & 7, min(len(view.decisions), MAX_DECISIONS) - 1)
    speaker = (
        said & SPEAKER_BITS if said or not obs.spec.extended else view.turn
    )  # no word at all must not stand for seat 0
    return joined(up_to(distance(view, speaker), view.players - 1), kind, _word_number(view, said))


def _heard_words(obs: Observation) -> Features:
    """Gives each of the latest words. A decision among words reads four at least, and crosses the last two."""
    ages = tuple(range(max(obs.spec.words, WORDS_A_SLOT if obs.kind.words else 0)))  # a long range is not unrolled
    features = tuple([_who_said_what(obs, _word_said(obs.heard, age)) for age in ages])
    if obs.kind.words:
        last_two = [_word_number(obs.view, _word_said(obs.heard, age)) for age in range(2)]
        features += (joined(*[up_to(number, 15) for number, _ in last_two]),)
    return features


def _sealed_words(obs: Observation) -> Features:
    """Gives the seat's own. The last may be a secret bid, so it is also set against the tricks taken."""
    view, words = obs.view, [_word_said((obs.sealed,), age) for age in range(obs.spec.sealed_words)]
    features = tuple([_who_said_what(obs, said) for said in words])
    if words and obs.spec.tricks:
        short = (words[0] >> WORD_PLACE) - 1 - view.tricks[view.turn]
        left = between(view.cards_each - view.tricks_done, 1, 8)  # type: ignore[attr-defined]
        features += (joined(between(short, -3, 5), left),)
    return features


def position_features(obs: Observation) -> Features:
    view = obs.view
    marks = marks_of(view, obs)
    features: Features = (seat_feature(view, view.dealer), score_feature(obs.standings[0], obs))
    features += _suit_shapes(obs, marks) if obs.spec.extended else _suits(obs, marks)
    if obs.spec.tricks:
        features += _tricks(obs, view)  # type: ignore[arg-type]
    if obs.spec.shedding:
        features += _hand_sizes(obs)
    if obs.spec.stock:
        features += (graded(view.size_of("undealt"), 0, 63),)
    for field in obs.spec.fields:
        features += _field(obs, field, marks)
    if not obs.spec.extended:
        features += _totals(obs)
    return features + _heard_words(obs) + _sealed_words(obs)


def match_features(obs: Observation) -> Features:
    """Gives the features of a position that a policy for matches has, besides those of that for single deals."""
    features = _totals(obs) if obs.spec.extended else ()
    for field in obs.spec.match_fields:
        features += _field(obs, field, marks_of(obs.view, obs))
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
    marks = marked(card, marks_of(view, obs))
    features: Features = (
        joined(up_to(position(card), pack.bits - 1), held),
        joined(rank, held, *guards, marks),
        joined(rank, held, counted(alike & obs.hand, 3), counted(alike & view.played, 2)),
    )
    if obs.spec.extended:  # whatever its rank: whether it is a sure winner, and whether it is a long card
        winning = counted(obs.unseen & pack.above(card), 3), counted(obs.hand & pack.below(card), 2)
        features += (joined(held, *winning, marks), joined(held, counted(obs.hand & pack.above(card), 4), marks))
    return features


def owner_features(obs: Observation, card: Cards) -> Features:
    """Says whose a card is, if the seat holds it or it is face up, and whether that seat is winning the trick. That is
    crossed with the card itself, and with whether a field names it, as when a partner is called.

    No policy can read secret sides. They follow from who has some card, so from these it learns who is with whom.
    """
    view = obs.view
    if not has_secret_sides(view.__class__):
        return ()
    steps, is_winning = 0, False
    for place, seat in enumerate(in_turn(view)):
        if view._laid_by[seat] & card:
            steps, is_winning = place, obs.spec.tricks and view.laid and view.taker == seat  # type: ignore[attr-defined]
    owner = joined((steps, view.players), flag(is_winning))
    is_named = any(value_of(view, field, view.turn) & card for field in obs.spec.read_as(SHOWN))
    return joined(up_to(position(card), obs.pack.all.bit_length() - 1), owner), joined(flag(is_named), owner)


# The features that only the critic has, in training. They tell of the hidden cards.

LEAD_STEPS, STEP_PARTS = 128, 4  # on each side of 0, a lead is read in so many steps, and in parts of a step


def _rivals_cards(obs: Observation, theirs: Cards) -> Features:
    features: Features = ()
    for suit in obs.pack.suits[:MOST_SUITS]:
        ours, held = obs.hand & suit, theirs & suit
        ends = flag(highest(held) > highest(ours)), flag(lowest(held) < lowest(ours))
        features += (joined(counted(held, 3), counted(ours, 2), *ends, top_cards(obs.pack, held)),)
    return features


def _rivals_reply(obs: Observation, view: TrickGame, theirs: Cards) -> Categorical:
    around_top = flag(theirs & obs.pack.above(view.top)), flag(theirs & obs.pack.below(view.top))
    laid = between(view.laid, 0, view.players - 1)
    return joined(flag(theirs & obs.pack.extras), counted(theirs & view.led, 2), *around_top, laid)


def critic_features(obs: Observation, hands: tuple[Cards, ...], lead: int) -> Features:
    """Gives the features of the next few seats' hands, and of the lead if the deal ended now."""
    parts = lead >> obs.feature_spec.score_shift
    features: Features = (between(parts // STEP_PARTS, -LEAD_STEPS, LEAD_STEPS), (parts % STEP_PARTS, STEP_PARTS))
    for theirs in hands:
        features += _rivals_cards(obs, theirs)
        if obs.spec.tricks:
            features += (_rivals_reply(obs, obs.view, theirs),)  # type: ignore[arg-type]
    return features
