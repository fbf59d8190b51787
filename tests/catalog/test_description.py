import json

import pytest

from simcards.catalog.description import Description, describe
from simcards.catalog.setup import make_setup


@pytest.fixture
def about():
    return describe(make_setup("bugami", hands={0: "AS"}), range(5, 12))


def stored(about):
    return json.loads(json.dumps(about.to_dict()))


def test_it_survives_json(about):
    assert Description.from_dict(stored(about)) == about
    assert (about.score_range, about.count, about.players, about.unit) == ((0, 240), 7, 4, "deal")


def test_an_older_run_has_a_score_range_only_if_its_game_is_built_in(about):
    older = stored(about) | {"plugins": []}
    del older["score_range"]
    assert Description.from_dict(older) == about
    assert Description.from_dict(older | {"plugins": ["a digest"]}).score_range is None
    assert Description.from_dict(older | {"game": "gone"}).score_range is None


@pytest.mark.parametrize(
    "damage",
    [
        *({"title": 5}, {"bots": "abcd"}, {"bots": [1, 2, 3, 4]}, {"players": 3}, {"hands": {"0": 1}}),
        *({"measures": [{}]}, {"unit": "trick"}, {"sides": [[0, 1], [1, 2]]}, {"rules": {"jokers": [1]}}),
    ],
)
def test_damage_is_found_on_reading(about, damage):
    with pytest.raises((KeyError, TypeError, ValueError)):
        Description.from_dict(stored(about) | damage)
