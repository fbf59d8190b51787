"""A plugin with the rules and players that our questions need, and that the built-in games lack."""

import simcards.plugin as sc
from simcards.rulebook.bugami import Bugami
from simcards.rulebook.gooseberry import Gooseberry
from simcards.rulebook.nogas import Nogas


class BugamiMisere(Bugami):
    """Bugami, with another prize for misère."""

    name = "bugami-misere"
    title = "Bugami with a smaller misère"

    misere: int = sc.option(100, "for a misère that succeeds", high=100)

    def score(self, seat):
        has_made_misere = self.bid[seat] == "misere" and self.tricks[seat] == 0
        return self.misere if has_made_misere else super().score(seat)


def most_points(view, seat):
    return view.scores[seat]


def fewest_points(view, seat):
    return -view.scores[seat]


@sc.bot(Gooseberry, "come-last", aim=fewest_points)
def come_last(view, hand, legal):
    """Is trained to score as little as it can in every deal."""
    return legal


@sc.bot(Gooseberry, "come-first", aim=most_points)
def come_first(view, hand, legal):
    """Is trained to score as much as it can in every deal."""
    return legal


def own_cards_of_its_rank(view, card, hand):
    return sc.count(hand & sc.of_ranks(sc.ranks_of(card)))


def help_to_itself(view, card, hand):
    """Counts the others' cards that lie between this one and its own further along the suit. With none, a card only
    helps the others, and by as many cards as lie beyond it."""
    laid = view.played & sc.suit_of(card)
    up = sc.above(card) & view.cards if card > laid else 0
    down = sc.below(card) & view.cards if card < laid or not laid else 0
    in_the_way = up & sc.below(sc.highest(hand & up)) | down & sc.above(sc.lowest(hand & down))
    return sc.count(in_the_way & ~hand) or -sc.count((up | down) & ~hand)


@sc.bot(Nogas, "two-rules")
def two_rules(view, hand, legal):
    """In Fun, names the rank of which it holds most, and plays towards its own far cards. It never stops."""
    if view.decision == "name":
        return sc.best(legal, own_cards_of_its_rank, view, hand)
    return sc.best(legal & ~sc.STOP, help_to_itself, view, hand) if view.in_fun else sc.pick(legal, view.luck)
