"""An environment or a game in progress can be pickled and copied at any point, and the copy goes on identically."""

import copy
import multiprocessing
import pickle
import random
import shutil
from concurrent.futures import ProcessPoolExecutor

import pytest
from conftest import OH_HELL, ROOT

import simcards
from simcards.envs import aec, batch


class Moody:
    """A bot with a state of its own."""

    def __init__(self):
        self.rng = random.Random(0)

    def __call__(self, view):
        return self.rng.choice(view.legal_moves)


class Batch:
    def __init__(self, game, unit, **flags):
        self.env = batch(game, 2, unit=unit, **flags)
        self.mask = self.env.reset().mask

    def advance(self):
        step = self.env.step(self.mask.argmax(axis=1))
        self.mask = step.mask
        return [array.tolist() for array in vars(step).values()]


class Aec:
    def __init__(self, game, unit, **flags):
        self.env = aec(game, unit=unit, **flags)
        self.env.reset()

    def advance(self):
        seen, reward, ended, _, info = self.env.last()
        self.env.reset() if ended else self.env.step(seen["action_mask"].argmax())
        return seen["observation"].tolist(), reward, info


class InProgress:
    def __init__(self, game, unit, **flags):
        self.game = getattr(simcards, unit)(game, **flags)

    def advance(self):
        self.game.pop() if self.game.over else self.game.push(self.game.legal_moves[0])
        return self.game.record()


def course(player, steps=15):
    return [player.advance() for _ in range(steps)]


def pickled(player):
    return pickle.loads(pickle.dumps(player))


@pytest.mark.slow
@pytest.mark.parametrize("kind", [Batch, Aec, InProgress])
@pytest.mark.parametrize(
    ("game", "unit", "flags"),
    [
        ("hearts", "deal", {"bots": ["mc:3", None, "expert:20", Moody()]}),
        ("crazy-eights", "match", {"players": 2, "bots": [None, "random"]}),
        ("oh-hell", "match", {"plugins": OH_HELL, "players": 3, "bots": [None, None, "random"]}),
    ],
)
def test_a_copy_goes_on_identically(kind, game, unit, flags, collect_garbage):
    player = kind(game, unit, **flags)
    for _ in range(2):
        twins = copy.deepcopy(player), pickled(player)
        expected = course(player, 8)
        player = pickled(player)  # so that the twins cannot lean on the memory of the original
        collect_garbage()
        assert [course(twin, 8) for twin in twins] == [expected, expected]


@pytest.mark.slow
def test_a_copy_needs_no_file_in_another_process(tmp_path):
    plugin, policy = shutil.copy(OH_HELL, tmp_path), shutil.copy(ROOT / "tests/data/hearts.policy", tmp_path)
    setups = {
        "oh-hell": {"plugins": plugin, "players": 3, "bots": [None, None, "random"]},
        "hearts": {"bots": [None, f"learned:{policy}", "random", "random"]},
    }
    players = [kind(game, "deal", **flags) for kind in (Batch, Aec, InProgress) for game, flags in setups.items()]
    for player in players:
        course(player, 3)
    shutil.rmtree(tmp_path)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert list(pool.map(course, players)) == list(map(course, players))


def test_a_copy_keeps_a_remark_and_a_typed_record():
    (record,) = simcards.replay("collusion", seed=9).records
    deal = simcards.deal({"game": "collusion", "hands": record["hands"], "moves": record["moves"][:6]})
    deal.say("4")
    twin = pickled(deal)
    for one in (deal, twin):
        one.push(one.legal_moves[0])
    assert twin.record() == deal.record() and len(twin.talk) == 1
