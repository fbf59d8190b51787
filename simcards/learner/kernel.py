"""Compiles the learner's routines for one edition and one sight. The engine calls them by address."""

from collections.abc import Callable, Mapping
from functools import cache, partial

from simcards.compiler import native
from simcards.compiler.building import Routine
from simcards.compiler.context import Alarm
from simcards.compiler.lanes import Lanes
from simcards.engine import kernel as engine
from simcards.engine.job import LANE
from simcards.engine.kernel import Kernel
from simcards.engine.routines import POLICY
from simcards.learner import feedback, in_lanes, network, tips
from simcards.learner.plan import Network
from simcards.learner.sight import Sight
from simcards.model.strategy import Edition
from simcards.support import cache as disk

Rule = Callable[..., None]


def _stumbling(lanes: Lanes) -> Alarm:
    """For a routine that `with_care` runs."""
    _, lane, _, _ = lanes.function.args
    return Alarm(lanes.address(lane, LANE.stumbled), culprits=lanes.address(lane, LANE.stumbler))


def _load(
    edition: Edition,
    title: str,
    careful: list[Rule],
    others: list[Rule],
    constants: Mapping[str, object],
    key: object,
    lanes: bool = False,
) -> Kernel:
    """`key` says what the constants depend on."""
    target = native.narrow_target(POLICY.registers) if lanes else native.target(lanes=False)
    routines = [
        Routine(rule.__name__, engine.ADDRESSES, alarm, partial(engine.emit, rule, edition, constants))
        for rules, alarm in ((careful, _stumbling), (others, engine.alarm))
        for rule in rules
    ]
    key = edition.game.name, title, key, disk.source_digest(*disk.GAME_SOURCES, "learner")
    names = [routine.name for routine in routines]
    return engine.load(edition, title, target, names, partial(engine.build, edition, routines, target), key)


@cache
def _policy_kernel(edition: Edition, sight: Sight, networks: tuple[Network, ...], learns: bool) -> Kernel:
    others: list[Rule] = [network.choose_by_policy, *([feedback.learn_from_deal, feedback.update_weights] * learns)]
    constants = {"sight": sight, "networks": networks, "learns": learns}
    title = "learning" if learns else "learned"
    return _load(edition, title, [network.weigh_moves], others, constants, key=(sight, networks))


def policy_kernel(edition: Edition, sight: Sight, networks: tuple[Network, ...], learns: bool) -> Kernel:
    with native.lock:
        return _policy_kernel(edition, sight, networks, learns)


@cache
def _lanes_kernel(edition: Edition, sight: Sight, networks: tuple[Network, ...]) -> Kernel:
    constants, key = {"sight": sight, "networks": networks}, (sight, networks)
    return _load(edition, "learned in lanes", [], [in_lanes.choose_in_lanes], constants, key, lanes=True)


def lanes_kernel(edition: Edition, sight: Sight, networks: tuple[Network, ...]) -> Kernel:
    with native.lock:
        return _lanes_kernel(edition, sight, networks)


def tips_kernel(edition: Edition, sight: Sight, phrasebooks: tuple[tips.Phrasebook, ...], rules: object) -> Kernel:
    """The phrasebooks follow from the sight and the `rules`."""
    constants = {"sight": sight, "phrasebooks": phrasebooks}
    with native.lock:
        return _load(edition, "tips", [tips.describe_moves], [tips.choose_by_tips], constants, key=(sight, rules))
