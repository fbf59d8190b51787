"""Games whose points come trick by trick, so that a trick has a worth and a seat has a score so far."""

from functools import lru_cache

from simcards.catalog.referee import snapshot
from simcards.catalog.setup import Setup
from simcards.catalog.trials import Step, giving_up_on_mistakes, trial_steps
from simcards.learning.resources import subject_of
from simcards.model.decisions import Seat
from simcards.model.game import Game
from simcards.model.tricks import TrickGame

TRIAL_DEALS = 8
PLAIN_SHARE = 0.9  # of the tricks that score. It leaves room for a rare exception, such as shooting the moon.


def score_so_far(game: Game, seat: Seat) -> int:
    """What the seat would score if the deal ended here."""
    ended = snapshot(game)
    ended.tally()
    return int(ended.score(seat))


def _worths(step: Step) -> set[int]:
    """What the trick that a card completes would add to each seat's score, if that seat took it."""
    worths = set()
    for seat in step.before.seats:
        game = snapshot(step.before)
        assert isinstance(game, TrickGame)
        game.lay(step.move)
        game.give_trick(seat)
        worths.add(score_so_far(game, seat) - score_so_far(step.before, seat))
    return worths


def _completes_a_trick(step: Step) -> bool:
    return bool(step.card) and step.before.decision == "play" and sum(step.after.tricks) > sum(step.before.tricks)


@lru_cache(maxsize=64)
def _scores_by_trick(subject: Setup) -> bool:
    steps = trial_steps(subject.new_game(), TRIAL_DEALS)
    with giving_up_on_mistakes():  # a game's `score` need not make sense of an unfinished deal
        scoring = [worths for worths in map(_worths, filter(_completes_a_trick, steps)) if worths != {0}]
        return bool(scoring) and sum(len(worths) == 1 for worths in scoring) >= PLAIN_SHARE * len(scoring)
    return False


def scores_by_trick(setup: Setup) -> bool:
    """Whether, in a few random deals, a trick is worth the same whoever takes it."""
    return issubclass(setup.definition.game, TrickGame) and _scores_by_trick(subject_of(setup))
