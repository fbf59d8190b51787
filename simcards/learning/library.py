"""Finds the policies and tips of a set-up's bots: provided by the caller, in a file or the cache, or by training."""

import contextlib
import json
import logging
import math
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import replace
from functools import lru_cache
from itertools import takewhile

from simcards.catalog import plugins, registry
from simcards.catalog.setup import Setup, Stake
from simcards.catalog.specs import ALLIED, LEARNED, TIPS, policy_path
from simcards.engine.parts import code_digest
from simcards.learning import policy_file
from simcards.learning.budget import VARIABLE, chosen_deals, deals_to_go_on, default_setup, trial_deals, usual_deals
from simcards.learning.policy.trained import Policy
from simcards.learning.resources import Resources, deals_of, training_setup
from simcards.learning.survey import feature_spec_of, source_facts
from simcards.learning.tip_search import find_tips
from simcards.learning.tips import Condition, Tip, TipList, Wish
from simcards.learning.trainer import LEARNER, Lesson, TrainingConfig, train_together
from simcards.model.decisions import Seats
from simcards.runner.jobs import new_job, settings_for
from simcards.runner.runner import Trained
from simcards.support import cache as disk
from simcards.support.errors import InputError

Key = tuple[Setup, str]  # a training set-up and the name of a bot. For `allied`, the set-up has its line-up.
Policies = Mapping[Key, Trained]

KEPT_IN_MEMORY = 32

log = logging.getLogger("simcards")

_provided: ContextVar[Policies | None] = ContextVar("provided", default=None)
_lock = threading.RLock()  # so that two threads do not train the same thing
_in_memory: dict[str, bytes] = {}  # so that nothing is trained twice, even if the cache cannot be written


@contextlib.contextmanager
def providing(policies: Policies) -> Iterator[None]:
    """Has bots play by these policies, within the block and in this thread."""
    token = _provided.set({**(_provided.get() or {}), **policies})
    try:
        yield
    finally:
        _provided.reset(token)


def has_provided_policy(setup: Setup) -> bool:
    return (training_setup(setup), LEARNED) in (_provided.get() or {})


@lru_cache(maxsize=KEPT_IN_MEMORY)
def _training_key(setup: Setup) -> str:
    """Names all that a policy and its tips depend on: what the game compiles to with its features and advisers, the
    memory that this code is given, and our own source. A game's bots and the machine have no part in it."""
    definition = registry.bare(setup.definition)
    with plugins.blaming():
        code = code_digest(definition), None if definition.built_in else source_facts(definition.game)
        both = setup, default_setup(setup)  # the second sets the length of training
        memory = [
            (one.rules, settings_for(one, recording=False).tolist(), new_job(one).memory.tolist()) for one in both
        ]
    return repr((code, memory, disk.source_digest("learning")))


def _key(setup: Setup, what: object) -> str:
    return repr((what, _training_key(setup), chosen_deals()))


def _remember(key: str, data: bytes) -> bytes:
    if len(_in_memory) >= KEPT_IN_MEMORY:
        del _in_memory[next(iter(_in_memory))]
    _in_memory[key] = data
    return data


def _read(key: str) -> bytes | None:
    if key in _in_memory:
        return _in_memory[key]
    found = disk.read(key, disk.POLICY)
    return _remember(key, found[0]) if found else None


def _write(key: str, document: object) -> bytes:
    data = json.dumps(document).encode()
    disk.write(key, data, None, disk.POLICY)
    return _remember(key, data)


def _in_words(setup: Setup) -> str:
    flags = takewhile(lambda flag: flag not in ("--plugin", "--seed"), setup.flags())
    return " ".join(flags) + (" in matches" if setup.in_match else "")


def usual_config(setup: Setup) -> TrainingConfig:
    return TrainingConfig(setup, usual_deals(setup))


def _before_allying(config: TrainingConfig) -> Setup:
    return replace(config.setup, bots=tuple(LEARNED if bot == LEARNER else bot for bot in config.alliance))


def _config_key(config: TrainingConfig, stages: str) -> str:
    """Names the "last" policy of a cached training, or "all" its checkpoints. Allies rest on the other bots too."""
    others = None
    if config.alliance:
        line_up = _before_allying(config)
        with plugins.blaming():
            others = config.alliance, code_digest(line_up.definition), policy_digests(line_up)
    return _key(config.setup, (stages, config.deals, others))


def self_play_lesson(config: TrainingConfig, resources: Resources) -> Lesson:
    """A policy for matches goes on from `learned` for single deals, since a match tells too little of each card."""
    if not config.setup.in_match:
        return Lesson(config)
    for_deals = usual_policy(deals_of(config.setup), resources)
    return Lesson(config, start=for_deals.for_matches(config.setup, feature_spec_of(config.setup)))


def _lesson(config: TrainingConfig, resources: Resources) -> Lesson:
    in_words = _in_words(config.setup)
    if not config.alliance:
        lesson = self_play_lesson(config, resources)
        if config == usual_config(config.setup):
            log.info("Learning %s, from %s deals. This happens once.", in_words, f"{config.deals:,}")
        return lesson
    policies = policies_for(_before_allying(config), resources)
    start = policies[LEARNED]
    assert isinstance(start, Policy)
    seats = " and ".join(str(seat) for seat, bot in enumerate(config.alliance) if bot == LEARNER)
    log.info("Learning %s with allies in seats %s. This happens once.", in_words, seats)
    return Lesson(config, policies, start)


def _trained(configs: Iterable[TrainingConfig], stages: str, resources: Resources) -> dict[TrainingConfig, bytes]:
    """Gives JSON for each training, from the cache if it can. The rest are trained side by side, a few at a time."""
    with _lock:
        found = {config: _read(_config_key(config, stages)) for config in configs}
        missing = [config for config, data in found.items() if data is None]
        groups = math.ceil(len(missing) / (resources.threads + 1))
        if in_matches := [deals_of(config.setup) for config in missing if config.setup.in_match]:
            _trained(map(usual_config, in_matches), "last", resources)
        for group in (missing[first::groups] for first in range(groups)):
            lessons = [_lesson(config, resources) for config in group]
            for config, checkpoints in zip(group, train_together(lessons, resources), strict=True):
                documents: dict[str, object] = {"last": policy_file.as_json(checkpoints[-1])}
                if not config.alliance:
                    documents["all"] = [*map(policy_file.as_json, checkpoints[:-1]), documents["last"]]
                found[config] = {name: _write(_config_key(config, name), one) for name, one in documents.items()}[
                    stages
                ]
    return {config: data for config, data in found.items() if data}


def cached_checkpoints(configs: Sequence[TrainingConfig], resources: Resources) -> list[list[Policy]]:
    """Gives the policy at each checkpoint of the usual training, or of ones that differ only in their deals."""
    stored = _trained(configs, "all", resources)
    return [list(map(policy_file.from_json, json.loads(stored[config]))) for config in configs]


@lru_cache(maxsize=KEPT_IN_MEMORY)
def _policy_from(data: bytes, allies: Seats) -> Policy:
    return replace(policy_file.from_json(json.loads(data)), allies=allies)


def _last_policies(configs: Mapping[Key, TrainingConfig], resources: Resources) -> dict[Key, Policy]:
    stored = _trained(configs.values(), "last", resources)
    return {key: _policy_from(stored[config], config.allies) for key, config in configs.items()}


def usual_policy(setup: Setup, resources: Resources) -> Policy:
    return _last_policies({(setup, LEARNED): usual_config(setup)}, resources)[setup, LEARNED]


def usual_tips(setup: Setup, resources: Resources) -> TipList:
    """Tips are always for single deals, since a match tells too little of each."""
    deals = deals_of(setup)
    policy, key = usual_policy(deals, resources), _key(deals, TIPS)
    with _lock:
        if not (stored := _read(key)):
            log.info("Finding tips for %s. This happens once.", _in_words(deals))
            stored = _write(key, find_tips(deals, policy, trial_deals(deals), resources).tips)
    rows = json.loads(stored)
    tips = (Tip(kind, Wish(*wish), Condition(*first), Condition(*second)) for kind, wish, first, second in rows)
    return TipList(deals, policy.feature_spec, tuple(tips)).by_decision()


def _alliance(setup: Setup) -> tuple[str, ...]:
    """Gives the line-up in which `allied` is trained. `learned` stands in for bots that are too slow to train among."""
    bots = []
    for player in setup.seated:
        is_slow = player.searches or any(one.python for one in player.choosers)
        is_ally = any(one.policy == ALLIED for one in player.choosers)
        bots.append(LEARNER if is_ally else LEARNED if is_slow else player.name)
    if setup.stake in (Stake.LEAD, Stake.MATCH) and all(
        LEARNER in (bots[seat] for seat in side) for side in setup.sides
    ):
        raise InputError("every side has an `allied` bot, so they have nobody to gang up on. Leave one side without.")
    return tuple(bots)


def _key_of(setup: Setup, name: str) -> Key:
    plain = training_setup(setup)
    return replace(plain, bots=_alliance(setup)) if name == ALLIED else plain, name


def _allies_config(line_up: Setup) -> TrainingConfig:
    plain = training_setup(line_up)
    return TrainingConfig(plain, deals_to_go_on(plain, usual_deals(plain)), alliance=line_up.bots)


def find_policies(setups: Iterable[Setup], resources: Resources) -> Policies:
    """Finds or trains all that these set-ups need. Files come first, so that a bad one is refused before any time is
    spent on training."""
    wanted, provided = [_key_of(setup, name) for setup in setups for name in setup.policies], _provided.get() or {}
    found = {key: provided[key] for key in wanted if key in provided}
    missing = [key for key in dict.fromkeys(wanted) if key not in found]
    found |= {
        (one, name): policy_file.read_policy(policy_path(name), one) for one, name in missing if policy_path(name)
    }
    found |= _last_policies({key: usual_config(key[0]) for key in missing if key[1] == LEARNED}, resources)
    found |= _last_policies({key: _allies_config(key[0]) for key in missing if key[1] == ALLIED}, resources)
    return found | {(setup, name): usual_tips(setup, resources) for setup, name in missing if name == TIPS}


def policies_for(setup: Setup, resources: Resources | None = None) -> dict[str, Trained]:
    """Gives a set-up's policies by name, as a `Runner` takes them."""
    if not setup.policies:
        return {}
    found = find_policies([setup], resources or Resources(progress=True))
    return {name: trained for (_, name), trained in found.items()}


def policy_digests(setup: Setup) -> dict[str, str]:
    """Gives what the play of a set-up's policies rests on, besides the rules and our own code."""
    paths = list(filter(None, map(policy_path, setup.policies)))
    digests = {path: policy_file.read_policy(path, training_setup(setup)).digest for path in paths}
    return digests | ({VARIABLE: str(chosen_deals())} if len(paths) < len(setup.policies) and chosen_deals() else {})
