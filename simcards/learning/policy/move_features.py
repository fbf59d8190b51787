"""The features of one move in a position."""

from simcards.learning.policy.cells import Part, between, flag, joined, up_to
from simcards.learning.policy.glance import Effect, Glance, along, marks_of, value_of
from simcards.learning.policy.position_features import Features, marked, rank_part, score_part, top_cards, trick_leads
from simcards.learning.policy.sight import SHOWN, Scene, Sight
from simcards.model.bits import count, highest, lowest, position
from simcards.model.cards import Cards
from simcards.model.decisions import Decision, Moves
from simcards.model.game import Game, decision_named
from simcards.model.packs import Pack
from simcards.model.roles import pack_of
from simcards.model.tricks import TrickGame

LEADS, FOLLOWS, DISCARDS = range(3)
CHUNK_BITS = 5  # a suit that a word names is read so many ranks at a time
CHUNKS = 3


def role_of(view: Game, scene: Scene, card: Cards) -> Part:
    if not scene.tricks:
        return 0, 1
    return (FOLLOWS if card & view.led else DISCARDS) if view.laid else LEADS, 3  # type: ignore[attr-defined]


def suit_part(card: Cards) -> Part:
    """The card's suit, in a pack of the usual shape."""
    return position(card) >> 4 & 3, 4


def next_below(pack: Pack, card: Cards) -> Cards:
    return highest(pack.below(card)) if pack.has_copies else pack.suit_of(card) & card >> 1


def next_above(pack: Pack, card: Cards) -> Cards:
    return lowest(pack.above(card)) if pack.has_copies else pack.suit_of(card) & card << 1


def next_ranks(pack: Pack, card: Cards) -> Cards:
    return pack.same_rank(next_below(pack, card) | next_above(pack, card))


def _beside_the_trick(glance: Glance, view: TrickGame, card: Cards) -> Features:
    """Where the card stands among those on the table, and where those that may yet follow would."""
    pack, laid = pack_of(view.__class__), between(view.laid, 0, view.players - 1)
    higher, lower = up_to(count(view.trick & pack.above(card)), 2), up_to(count(view.trick & pack.below(card)), 2)
    alike = up_to(count(view.trick & pack.same_rank(card)), 2), up_to(count(view.trick & next_ranks(pack, card)), 2)
    led = view.led or pack.suit_of(card)
    out, following = glance.unseen & led, (view.trick | card) & led
    under, over = out & lowest(following) - 1, out & -highest(following)
    gaps = [up_to(count(cards), 3) for cards in (under, out & ~under & ~over, over)]
    return (
        joined(laid, higher, lower, *alike),
        joined(up_to(laid[0], 2), flag(card & led), flag(card & highest(following)), *gaps),
        joined(laid, suit_part(card), suit_part(view.top), flag(view.trick & ~led)),
    )


def _in_trick(glance: Glance, view: TrickGame, card: Cards, effect: Effect, sight: Sight, scene: Scene) -> Features:
    pack = pack_of(view.__class__)
    laid, taker = between(view.laid, 0, view.players - 1), up_to(effect.taker, view.players)
    out = glance.unseen & (view.led or pack.suit_of(card))
    voids = [flag(out & ~view.lacks[along(view, steps)]) for steps in range(1, min(view.players, 4))]
    features: Features = (
        joined(laid, taker, score_part(effect.takers_gain, sight)),
        joined(laid, flag(effect.taker), *voids, up_to(count(out & pack.above(card)), 2)),
    )
    if scene.tricks_score:
        features += (trick_leads(view, effect.tricks),)
    if scene.odd_tricks:
        features += _beside_the_trick(glance, view, card)
    return features


def _outside_tricks(glance: Glance, card: Cards, effect: Effect, sight: Sight) -> Features:
    view, hand, unseen, pack = glance.view, glance.hand, glance.unseen, pack_of(glance.view.__class__)
    above, below = pack.above(card), pack.below(card)
    up, down = next_above(pack, card), next_below(pack, card)
    neighbours = flag(view.played & up), flag(view.played & down)
    gaps_up = count(unseen & above & highest(hand & above) - 1) if hand & above else -1
    gaps_down = count(unseen & below & -lowest(hand & below)) if hand & below else -1
    higher, lower = pack.same_rank(above), pack.same_rank(below)
    return (
        joined(up_to(effect.next_turn, view.players), score_part(effect.gain, sight)),
        joined(*neighbours, between(gaps_up, -1, 4), between(gaps_down, -1, 4), flag(hand & up), flag(hand & down)),
        joined(up_to(count(hand & higher), 6), up_to(count(hand & lower), 6), up_to(count(unseen & higher), 4)),
    )


def _beside_shown(view: Game, card: Cards, shown: Cards) -> Part:
    pack = pack_of(view.__class__)
    ahead = pack.rank_of(card) - pack.rank_of(highest(shown))
    return joined(flag(shown), flag(shown & pack.suit_of(card)), between(ahead, -4, 4))


def _card(glance: Glance, sight: Sight, scene: Scene, card: Cards, effect: Effect) -> Features:
    view, hand, unseen, pack = glance.view, glance.hand, glance.unseen, pack_of(glance.view.__class__)
    suit, above, below, alike = pack.suit_of(card), pack.above(card), pack.below(card), pack.same_rank(card)
    role, marks = role_of(view, scene, card), marked(card, marks_of(view, scene, view.turn))
    features: Features = (
        joined((position(card) & 63, 64), role),
        joined(up_to(count(hand & above), 3), up_to(count(hand & below), 4), role, marks),
        joined(up_to(count(unseen & above), 6), up_to(count(unseen & below), 6), role, marks),
        joined(up_to(count(hand & suit), 6), up_to(count(unseen & suit), 10), role),
        joined(top_cards(pack, hand & suit), top_cards(pack, unseen & suit), suit_part(card), role),
    )
    if scene.odd_tricks or scene.shedding or not scene.tricks:
        of_its_rank = up_to(count(hand & alike), 4), up_to(count(unseen & alike), 3)
        features += (joined(*of_its_rank, up_to(count(hand & next_ranks(pack, card)), 4)),)
    if marks[1] > 1:
        features += (joined(rank_part(view, card), marks, role),)
    if scene.tricks:
        features += _in_trick(glance, view, card, effect, sight, scene)  # type: ignore[arg-type]
    if scene.shedding or not scene.tricks:
        features += _outside_tricks(glance, card, effect, sight)
    if scene.remembers:
        known = up_to(count(glance.remembered & above), 2), up_to(count(glance.remembered & below), 2)
        features += (joined(*known, role),)
    for field in scene.read_as(SHOWN):
        features += (_beside_shown(view, card, value_of(view, field, view.turn)),)
    return features


def suits_named(game: type[Game], kind: Decision) -> tuple[Cards, ...]:
    """For each of a decision's words, the suit that it names, or 0."""
    return tuple(pack_of(game).suit_called(word) for word in kind.words)


def _named_suit(glance: Glance, suit: Cards) -> Features:
    held = (glance.hand & suit) >> position(lowest(suit & glance.view.cards) | 1 << 62)
    named = flag(suit)
    chunks = [(held >> CHUNK_BITS * chunk & (1 << CHUNK_BITS) - 1, 1 << CHUNK_BITS) for chunk in range(CHUNKS)]
    sizes = joined(named, up_to(count(held), 8), up_to(count(glance.unseen & suit), 13))
    return (sizes, *[joined(named, chunk) for chunk in chunks])


def _word(glance: Glance, sight: Sight, scene: Scene, move: Moves, effect: Effect) -> Features:
    view, kind = glance.view, decision_named(glance.view.__class__, scene.decision)
    word, suits = up_to(position(move), len(kind.words) - 1), suits_named(view.__class__, kind)
    suit = suits[word[0]]
    features: Features = (
        joined(word, between(view.turn, 0, view.players - 1)),
        joined(up_to(count(glance.legal & move - 1), 7), up_to(count(glance.legal & -move), 3)),
        joined(up_to(effect.next_turn, view.players), score_part(effect.gain, sight)),
    )
    if any(suits):
        features += _named_suit(glance, suit)
    if scene.tricks_score:
        features += (trick_leads(view, effect.tricks), up_to(effect.taker, view.players))
    for mark in effect.marks:
        features += (joined(up_to(count(glance.hand & mark), 7), up_to(count(glance.hand & mark & ~suit), 2)),)
    return features


def move_features(glance: Glance, sight: Sight, scene: Scene, move: Moves, effect: Effect) -> Features:
    if decision_named(glance.view.__class__, scene.decision).words:
        return _word(glance, sight, scene, move, effect)
    return _card(glance, sight, scene, move, effect)


def move_class(glance: Glance, scene: Scene, move: Moves, effect: Effect) -> Part:
    """Each class of move weighs the hidden units in its own way."""
    view, kind = glance.view, decision_named(glance.view.__class__, scene.decision)
    if kind.words:
        return up_to(position(move), len(kind.words) - 1)
    return joined(role_of(view, scene, move), flag(effect.taker))
