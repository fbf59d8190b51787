"""The features of a position, which are the same for all its moves."""

from simcards.learning.policy.cells import Part, between, flag, graded, joined, up_to
from simcards.learning.policy.glance import Glance, along, distance, marks_of, tricks_along, value_of
from simcards.learning.policy.sight import CHOICE, GATHERED, LIVE, NUMBER, SEAT, SEATS, SHOWN, Scene, Sight, Watched
from simcards.model.bits import count, highest, lowest, position
from simcards.model.cards import Cards
from simcards.model.decisions import MAX_DECISIONS
from simcards.model.game import Game, decision_named
from simcards.model.packs import Pack
from simcards.model.roles import pack_of
from simcards.model.sides import has_sides, with_partners
from simcards.model.steps import KIND_PLACE, RECENT_WORDS, WORD_BITS, WORD_PLACE
from simcards.model.tricks import TrickGame

Features = tuple[Part, ...]

MOST_SUITS = 6  # that get features of their own
TOLD_APART = 32  # a field with no more values than this is read exactly
WIDEST = 1023  # and one with more is halved until it is within this
SCORES = 255  # the same, for scores
TOTAL_STEPS = 16  # in which a match's range of totals is read
TOP_BITS = 3


def halvings(low: int, high: int) -> int:
    return (max(high, -low) // (WIDEST + 1)).bit_length()


def amount(number: int, low: int, high: int) -> Part:
    if high - low < TOLD_APART:
        return between(number, low, high)
    shift = halvings(low, high)
    return graded(number >> shift, low >> shift, high >> shift)


def score_part(points: int, sight: Sight) -> Part:
    return graded(points >> sight.score_shift, -SCORES, SCORES)


def rank_part(view: Game, card: Cards) -> Part:
    return up_to(pack_of(view.__class__).rank_of(card), 15)


def _tops(pack: Pack, place: int) -> Cards:
    """Of each suit's TOP_BITS highest cards, the one with so many of the others below it."""
    return sum(suit & 1 << max(suit.bit_length() - TOP_BITS, 0) + place for suit in pack.suits)


def top_cards(pack: Pack, cards: Cards) -> Part:
    """Which of their suit's three highest cards are among these."""
    return joined(*[flag(cards & _tops(pack, place)) for place in reversed(range(TOP_BITS))])


def marked(cards: Cards, marks: tuple[Cards, ...]) -> Part:
    return joined(*[flag(cards & mark) for mark in marks])


def trick_leads(view: Game, tricks: tuple[int, ...]) -> Part:
    """How the next seats' tricks stand against the seat's own, and how many tricks are left."""
    reach = 3 if len(tricks) > 3 else 6
    leads = [between(theirs - tricks[0], -reach, reach) for theirs in tricks[1:]]
    return joined(*leads, between(view.cards_each - view.tricks_done, 2, 6))  # type: ignore[attr-defined]


def _tricks(glance: Glance, view: TrickGame, scene: Scene) -> Features:
    held, tricks = up_to(count(glance.hand), 15), tricks_along(view, view)
    features: Features = (joined(between(view.laid, 0, view.players - 1), held),)
    if scene.tricks_score:
        features += (joined(between(tricks[0], 0, 9), held), trick_leads(view, tricks))
    return features


def _hand_sizes(glance: Glance) -> Features:
    view = glance.view
    held = up_to(count(glance.hand), 9)
    return tuple(
        [joined(held, up_to(view.size_of("hands", along(view, steps)), 9)) for steps in range(1, view.players)]
    )


def _suits(glance: Glance, marks: tuple[Cards, ...]) -> Features:
    """For each suit: the cards held and out, and how many of those held are sure winners and sure losers."""
    features: Features = ()
    for whole_suit in pack_of(glance.view.__class__).suits[:MOST_SUITS]:
        held, out = glance.hand & whole_suit, glance.unseen & whole_suit
        winners, losers = count(held & -highest(out)), count(held & lowest(out) - 1)
        sizes = up_to(count(held), 4), up_to(count(out) + 1 >> 1, 3)
        features += (joined(*sizes, up_to(winners, 2), up_to(losers, 2), marked(whole_suit, marks[:1])),)
    return features


def _choice(value: int, values: tuple[int, ...]) -> Part:
    return sum((value == one) * number for number, one in enumerate(values, 1)), len(values) + 1


def _shown(glance: Glance, cards: Cards) -> Features:
    pack = pack_of(glance.view.__class__)
    alike = up_to(count(glance.hand & pack.same_rank(cards)), 2), up_to(count(glance.hand & pack.suit_of(cards)), 4)
    return joined(rank_part(glance.view, highest(cards)), up_to(count(cards), 4)), joined(*alike)


def _numbers_by_seat(view: Game, scene: Scene, field: Watched) -> Features:
    """Each seat's, and the seat's own against the highest of the rest. One that may be a bid is also set against the
    tricks taken."""
    numbers = [value_of(view, field, along(view, steps)) for steps in range(view.players)]
    features = tuple([amount(number, field.low, field.high) for number in numbers])
    if view.players > 1:
        features += (amount(numbers[0] - max(numbers[1:]), field.low - field.high, field.high - field.low),)
    if scene.tricks_score and field.high < TOLD_APART // 2 + 4:
        left = between(view.cards_each - view.tricks_done, 1, 8)  # type: ignore[attr-defined]
        short = [numbers[steps] - view.tricks[along(view, steps)] for steps in range(view.players)]
        features += tuple([joined(flag(number), between(gap, -2, 5), left) for number, gap in zip(numbers, short)])  # noqa: B905
        if has_sides(view.__class__):
            side = with_partners(view, 1 << view.turn, in_match=False)
            ours = sum(gap for steps, gap in enumerate(short) if side >> along(view, steps) & 1)
            features += (joined(between(ours, -1, 8), left), joined(between(sum(short) - ours, -1, 8), left))
    return features


def _value(glance: Glance, field: Watched, value: int) -> Features:
    view = glance.view
    if field.reading == CHOICE:
        return (_choice(value, field.values),)
    if field.reading == SEAT:
        return (up_to(distance(view, value), view.players),)
    if field.reading == SEATS:
        return (joined(*[flag(value >> along(view, steps) & 1) for steps in range(view.players)]),)
    if field.reading == SHOWN:
        return _shown(glance, value)
    return (amount(value, field.low, field.high),)


def _field(glance: Glance, scene: Scene, field: Watched, marks: tuple[Cards, ...]) -> Features:
    view = glance.view
    own = value_of(view, field, view.turn)
    if field.reading == LIVE:
        return (joined(up_to(count(own & glance.hand), 6), up_to(count(own & glance.unseen), 9)),)
    if field.reading == GATHERED:
        return tuple([joined(up_to(count(own & mark), 4), between(view.tricks[view.turn], 0, 7)) for mark in marks])
    if not field.by_seat:
        return _value(glance, field, own)
    if field.reading == NUMBER:
        return _numbers_by_seat(view, scene, field)
    features: Features = ()
    for steps in range(view.players):
        features += _value(glance, field, value_of(view, field, along(view, steps)))
    return features


def _totals(view: Game, low: int, high: int) -> Features:
    """Each rival's total beside the seat's own."""
    unit = max((high - low) // TOTAL_STEPS, 1)
    totals = [between((view.totals[along(view, steps)] - low) // unit, 0, TOTAL_STEPS) for steps in range(view.players)]
    return tuple([joined(totals[0], theirs) for theirs in totals[1:]])


def most_words(game: type[Game]) -> int:
    return max(len(kind.words) for kind in game.decisions)


def _recent_words(glance: Glance) -> Features:
    """Who said what, and the last two words together."""
    view = glance.view
    said = [glance.recent >> WORD_BITS * age & (1 << WORD_BITS) - 1 for age in range(RECENT_WORDS)]
    words = [up_to(word >> WORD_PLACE, most_words(view.__class__)) for word in said]
    kinds = [up_to(word >> KIND_PLACE & 7, min(len(view.decisions), MAX_DECISIONS) - 1) for word in said]
    seats = [up_to(distance(view, word & 7), view.players - 1) for word in said]
    features = tuple([joined(seats[age], kinds[age], words[age]) for age in range(RECENT_WORDS)])
    return (*features, joined(up_to(words[0][0], 15), up_to(words[1][0], 15)))


def position_features(glance: Glance, sight: Sight, scene: Scene) -> Features:
    view = glance.view
    marks = marks_of(view, scene, view.turn)
    features: Features = (up_to(distance(view, view.dealer), view.players), score_part(glance.standings[0], sight))
    features += _suits(glance, marks)
    if scene.tricks:
        features += _tricks(glance, view, scene)  # type: ignore[arg-type]
    if scene.shedding:
        features += _hand_sizes(glance)
    if scene.stock:
        features += (graded(view.size_of("undealt"), 0, 63),)
    for field in scene.fields:
        features += _field(glance, scene, field, marks)
    if sight.total_range != (0, 0):
        features += _totals(view, *sight.total_range)
    if decision_named(view.__class__, scene.decision).words:
        features += _recent_words(glance)
    return features


def surveys_hand(game: type[Game], scene: Scene) -> bool:
    """Whether each card counts by itself. Where the moves are the cards, their own features tell of them."""
    return scene.decision != "play"


def held_card_features(glance: Glance, scene: Scene, card: Cards) -> Features:
    """For each card that the seat holds or remembers."""
    view, pack = glance.view, pack_of(glance.view.__class__)
    held, rank = flag(card & glance.hand), rank_part(view, card)
    alike = pack.same_rank(card) & ~card
    guards = up_to(count(glance.hand & pack.below(card)), 3), up_to(count(glance.hand & pack.above(card)), 2)
    return (
        joined(up_to(position(card), 63), held),
        joined(rank, held, *guards, marked(card, marks_of(view, scene, view.turn))),
        joined(rank, held, up_to(count(alike & glance.hand), 3), up_to(count(alike & view.played), 2)),
    )
