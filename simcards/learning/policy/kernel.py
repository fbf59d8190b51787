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
from simcards.learning.policy import feedback, in_lanes, network, tips
from simcards.learning.policy.plan import Network
from simcards.learning.policy.sight import Sight
from simcards.model.strategy import GameDefinition
from simcards.support import cache as disk

Rule = Callable[..., None]


def _stumbling(lanes: Lanes) -> Alarm:
    """For a routine that `with_care` runs."""
    _, lane, _, _ = lanes.function.args
    return Alarm(lanes.address(lane, LANE.failed), culprits=lanes.address(lane, LANE.failure_mark))


def _load(
    definition: GameDefinition,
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
        Routine(rule.__name__, engine.ADDRESSES, alarm, partial(engine.emit, rule, definition, constants))
        for rules, alarm in ((careful, _stumbling), (others, engine.alarm))
        for rule in rules
    ]
    key = definition.game.name, title, key, disk.source_digest(*disk.GAME_SOURCES, "learning/policy")
    names = [routine.name for routine in routines]
    return engine.load(definition, title, target, names, partial(engine.build, definition, routines, target), key)


@cache
def _policy_kernel(definition: GameDefinition, sight: Sight, networks: tuple[Network, ...], learns: bool) -> Kernel:
    others: list[Rule] = [network.choose_by_policy, *([feedback.learn_from_deal, feedback.update_weights] * learns)]
    constants = {"sight": sight, "networks": networks, "learns": learns}
    title = "learning" if learns else "learned"
    return _load(definition, title, [network.weigh_moves], others, constants, key=(sight, networks))


def policy_kernel(definition: GameDefinition, sight: Sight, networks: tuple[Network, ...], learns: bool) -> Kernel:
    with native.lock:
        return _policy_kernel(definition, sight, networks, learns)


@cache
def _lanes_kernel(definition: GameDefinition, sight: Sight, networks: tuple[Network, ...]) -> Kernel:
    constants, key = {"sight": sight, "networks": networks}, (sight, networks)
    return _load(definition, "learned in lanes", [], [in_lanes.choose_in_lanes], constants, key, lanes=True)


def lanes_kernel(definition: GameDefinition, sight: Sight, networks: tuple[Network, ...]) -> Kernel:
    with native.lock:
        return _lanes_kernel(definition, sight, networks)


def tips_kernel(
    definition: GameDefinition, sight: Sight, phrasebooks: tuple[tips.Phrasebook, ...], rules: object
) -> Kernel:
    """The phrasebooks follow from the sight and the `rules`."""
    constants = {"sight": sight, "phrasebooks": phrasebooks}
    with native.lock:
        return _load(definition, "tips", [tips.describe_moves], [tips.choose_by_tips], constants, key=(sight, rules))
