"""The rule that chooses the machine code, and that every build plays the same games."""

from dataclasses import replace

import pytest

from simcards.catalog import plugins
from simcards.catalog.setup import make_setup
from simcards.compiler.backend import native
from simcards.engine import parts
from simcards.runner import builds
from simcards.runner.builds import Build
from simcards.scheduler.play import play
from simcards.support.errors import InputError

needs_spare_lanes = pytest.mark.skipif(not native.target(False).spare_lanes, reason="this CPU gets no specialised code")

AMONG_RANDOM = ["heuristic", "random", "heuristic", "random+play=heuristic"]
CARELESS = """
import simcards.plugin as sc
from simcards.rulebook.mismatch import Mismatch

@sc.bot(Mismatch, "careless")
def careless(view, hand, legal):
    return legal if view.laid == 2 and hand == sc.cards("2C 3C") else sc.pick(legal, view.luck)
"""


@pytest.fixture
def unpinned(monkeypatch, tmp_path):
    """The rule decides, in what is like a new process with an empty cache."""

    def forget():
        builds._ledger.cache_clear()
        parts.is_compiled.cache_clear()

    monkeypatch.delenv("SIMCARDS_BUILD", raising=False)
    monkeypatch.setenv("SIMCARDS_CACHE_DIR", str(tmp_path))
    forget()
    yield
    forget()


@pytest.fixture
def careless(tmp_path):
    (tmp_path / "careless.py").write_text(CARELESS, "utf-8")
    return make_setup("mismatch", bots="careless", plugins=plugins.read_plugins(tmp_path / "careless.py"))


def is_optimised(setup, games):
    return Build(setup, games=games).target != native.UNOPTIMISED


def test_a_long_run_is_optimised_in_all_its_chunks(unpinned):
    hearts = make_setup("hearts")
    assert [is_optimised(hearts, games) for games in (10_000, 40_000, 32)] == [False, True, True]
    assert not is_optimised(make_setup("spades"), 32)


@pytest.mark.slow
def test_faster_code_in_the_cache_serves_even_a_short_run(monkeypatch):
    bugami = make_setup("bugami")
    monkeypatch.setenv("SIMCARDS_BUILD", "lanes" if native.use_lanes() else "scalar")
    play(bugami, range(1))
    monkeypatch.setenv("SIMCARDS_BUILD", "auto")
    builds._ledger.cache_clear()
    assert is_optimised(bugami, 1)


def test_a_plugin_waits_longer_but_only_if_it_takes_part(unpinned, careless):
    assert [is_optimised(careless, games) for games in (20_000, 30_000)] == [False, True]
    assert Build(careless.with_bots("heuristic"), games=1).definition.built_in


def test_short_runs_add_up(unpinned):
    hearts, found = make_setup("hearts"), []
    for _ in range(3):
        found.append(is_optimised(hearts, 16_000))
        Build(hearts, games=16_000).count_games(16_000)
    assert found == [False, False, True]


def test_the_line_ups_of_one_run_add_up(unpinned):
    line_ups = [make_setup("hearts").with_seats({seat: "heuristic"}) for seat in range(4)]
    assert not is_optimised(line_ups[0], 8000)
    builds.foresee(line_ups, 8000)
    assert is_optimised(line_ups[0], 32)


def test_a_searchs_work_counts_only_for_its_own_part(unpinned):
    setup = make_setup("hearts", bots="mc:100")
    build = Build(setup, games=0)
    for _ in range(240):
        build.count_move(setup.new_game(), setup.seated[0].choosers[0])
    assert not is_optimised(setup, 0)
    assert Build(setup, games=0)._is_due(parts.PLAYOUTS)


@needs_spare_lanes
@pytest.mark.parametrize(("bot", "games"), [("learned", 30_000), ("heuristic", 1_500_000)])
def test_the_longest_runs_get_code_for_their_line_up(unpinned, bot, games):
    setup = make_setup("hearts", bots=bot)
    first = Build(setup, games=games)
    first.count_games(games)
    assert (first.part.is_specialised, Build(setup, games=games).part.is_specialised) == (False, True)


@needs_spare_lanes
def test_a_pin_overrides_the_count(monkeypatch):
    setup, found = make_setup("hearts", bots="heuristic"), {}
    for name in builds.BUILDS:
        monkeypatch.setenv("SIMCARDS_BUILD", name)
        (found[name],) = {Build(setup, games=games).target for games in (1, 10**9)}
    assert list(found.values()) == [
        native.UNOPTIMISED,
        native.target(False),
        native.target(True),
        native.narrow_target(2),
    ]
    monkeypatch.setenv("SIMCARDS_BUILD", "fast")
    with pytest.raises(InputError, match="unknown SIMCARDS_BUILD"):
        Build(setup, games=1)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("build", "game", "unit", "bots"),
    [
        ("lanes", "bugami", "deal", ["random"]),
        ("lanes", "nogas", "match", ["heuristic"]),
        ("lanes", "nogas", "deal", ["mc:4", "heuristic", "ismcts:8", "random"]),
        pytest.param("specialised", "mismatch", "deal", AMONG_RANDOM, marks=needs_spare_lanes),
        pytest.param("specialised", "nogas", "match", AMONG_RANDOM, marks=needs_spare_lanes),
        pytest.param("specialised", "collusion", "deal", ["heuristic"], marks=needs_spare_lanes),
    ],
)
def test_a_faster_build_plays_the_same_games(monkeypatch, build, game, unit, bots):
    setup = make_setup(game, unit=unit, bots=bots)
    monkeypatch.setenv("SIMCARDS_BUILD", "unoptimised")
    expected = play(setup, range(101), rows=True).rows
    monkeypatch.setenv("SIMCARDS_BUILD", build)
    assert Build(setup, games=101).part.is_specialised == (build == "specialised")
    assert (play(setup, range(101), rows=True).rows == expected).all()


@pytest.mark.slow
@needs_spare_lanes
def test_one_bots_code_stops_at_an_illegal_move(monkeypatch, careless):
    monkeypatch.setenv("SIMCARDS_BUILD", "specialised")
    assert Build(careless, games=1).part.is_specialised
    with pytest.raises(InputError, match=r"careless chose a move that is not legal \(in deal \d+\)") as stopped:
        play(careless, range(100_000))
    monkeypatch.setenv("SIMCARDS_BUILD", "unoptimised")
    number = int(str(stopped.value).split()[-1].rstrip(")"))
    with pytest.raises(InputError, match="not legal"):
        play(replace(careless, lanes=False), range(number, number + 1))
