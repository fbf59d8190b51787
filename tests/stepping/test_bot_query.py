"""A query serves many positions, and one that was stopped or failed leaves nothing behind for the next."""

import pytest

from simcards.catalog.setup import make_setup
from simcards.runner.runner import StoppedError
from simcards.stepping.bot_query import BotQuery
from simcards.stepping.game_state import GameState

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("bot", ["heuristic", "mc:3"])
def test_a_query_answers_again_after_it_was_stopped(bot):
    setup = make_setup("bugami", bots=bot)
    query, referee = BotQuery(setup), GameState(setup, 0).referee
    expected = query.move_in_game(referee, 0)
    query.stop[0] = 1
    query.searcher().job.set(failed_check=1)  # as when a search of a plugin is cut short
    with pytest.raises(StoppedError):
        query.move(referee)
    assert query.move_in_game(referee, 0) == expected
