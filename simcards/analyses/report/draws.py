"""How much of a score is due to what each player was dealt, drew or rolled.

A chance move is described by its *surprises*. For each trait, such as being an ace of trumps, that is whether the
outcome has it, less the share of the possible outcomes that do. Whatever the players chose before, a surprise is 0 on
average, so no regression on them can credit chance with how often a player draws, or with a card that was sure to come.
This is the luck term of MIVAT (White and Bowling, 2009), with a linear value function.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import product

import numpy as np

from simcards.analyses.balance import Floats
from simcards.catalog.referee import Deal, Move, Referee
from simcards.catalog.setup import Setup
from simcards.model.bits import each
from simcards.model.cards import Cards
from simcards.model.fields import layout
from simcards.model.game import Game
from simcards.model.roles import TRUMPS, is_declared_cards, name_for
from simcards.scheduler.logs import logged_deals, replaying

FOLDS = 10  # each deal's luck is valued by a fit to the other folds, so that noise cannot pass for luck
RIDGE = 1.0  # keeps a trait that is seen only a few times from getting a wild value
DEALT = ""  # in place of a decision, for the hands that the players start with

CardTraits = Callable[[Game], Iterator[Cards]]
Surprises = dict[tuple[int, str, int], float]  # of one deal, summed by the mover, the decision and the trait's number


def _card_traits(setup: Setup) -> CardTraits:
    """Returns a function that gives the traits of a card, each as the set of the cards that have it just now."""
    pack, kind = setup.pack, setup.definition.game
    ranks = {pack.same_rank(card) or pack.read(pack.name(card)) for card in each(setup.new_game().cards)}
    fields = [name for name, spec in layout(kind).fields.items() if not spec.size and is_declared_cards(kind, name)]
    trumps_field, ranks_in_order = name_for(kind, TRUMPS), sorted(ranks)

    def traits(game: Game) -> Iterator[Cards]:
        hand, trumps = game.hands[game.turn], getattr(game, trumps_field, 0)
        yield from ranks_in_order
        yield from (rank & trumps for rank in ranks_in_order)
        yield from pack.suits
        yield from (getattr(game, name) for name in fields)
        # It matches the rank or the suit of a card in the mover's hand, or would extend a run.
        yield from (pack.same_rank(hand), pack.suit_of(hand), pack.suit_of(hand) & (hand << 1 | hand >> 1))

    return traits


def followed_moves(game: type[Game], deal: Deal) -> list[Move]:
    """Returns a deal's moves up to the one after its last chance move."""
    chances = [place for place, move in enumerate(deal.moves) if move.kind(game).chance]
    return deal.moves[: max(chances, default=0) + 2]


def _surprises_of(referee: Referee, deal: Deal, card_traits: CardTraits) -> Surprises:
    game, sums, has_chosen = referee.game, defaultdict[tuple[int, str, int], float](float), False
    referee.start(deal)
    for move in followed_moves(type(game), deal):
        kind = move.kind(type(game))
        if kind.chance:
            legal = referee.legal()
            for number, trait in enumerate(each(kind.any) if kind.words else card_traits(game)):
                if surprise := bool(trait & move.bit) - (trait & legal).bit_count() / move.choices:
                    sums[move.seat, move.decision, number] += surprise
        elif not has_chosen:  # so far all is chance, and any card that makes trumps is turned up
            has_chosen = True
            for seat, (number, trait) in product(game.seats, enumerate(card_traits(game))):
                if held := (trait & game.hands[seat]).bit_count():
                    sums[seat, DEALT, number] = held
        referee.force(move)
    return sums


def surprises(setup: Setup, numbers: range) -> list[Surprises]:
    """Follows single deals in Python, since a log does not tell which outcomes were possible."""
    referee, card_traits = Referee(setup.new_game()), _card_traits(setup)
    referee.game.watching = False
    with replaying(setup):
        return [_surprises_of(referee, deal, card_traits) for deal in logged_deals(setup, numbers)]


def _design(setup: Setup, deals: list[Surprises]) -> Floats:
    """Returns the regressors by deal and seat: the surprises of the seat's own side, and then those of its rivals."""
    places = {trait: place for place, trait in enumerate(sorted({key[1:] for deal in deals for key in deal}))}
    by_mover = np.zeros((len(deals), setup.players, len(places)))
    for row, deal in zip(by_mover, deals, strict=True):
        for key, surprise in deal.items():
            row[key[0], places[key[1:]]] = surprise
    by_mover -= by_mover.mean(axis=0)
    seats = range(setup.players)
    are_partners = np.array([[any({a, b} <= set(side) for side in setup.sides) for b in seats] for a in seats])
    return np.concatenate([are_partners @ by_mover, ~are_partners @ by_mover], axis=2)


def worth_of_draws(setup: Setup, deals: list[Surprises], scores: Floats) -> Floats:
    """Returns what each seat's cards and rolls added to its score. `scores` is by deal and seat, and is centred."""
    design, worth = _design(setup, deals), np.zeros_like(scores)
    folds = [slice(fold, None, FOLDS) for fold in range(FOLDS)]
    grams = [np.tensordot(design[fold], design[fold], ([0, 1], [0, 1])) for fold in folds]
    products = [np.tensordot(scores[fold], design[fold]) for fold in folds]
    whole_gram = sum(grams) + RIDGE * np.eye(design.shape[2])
    for fold, gram, own in zip(folds, grams, products, strict=True):
        worth[fold] = design[fold] @ np.linalg.solve(whole_gram - gram, sum(products) - own)
    # A fit to too few deals is mostly noise, so it counts only as far as it predicts.
    return worth * np.clip((worth * scores).sum() / ((worth**2).sum() or 1), 0, 1)
