"""Finds the policies and tips of a set-up's bots: provided by the caller, in a file or the cache, or by training."""

import contextlib
import json
import logging
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextvars import ContextVar
from dataclasses import replace
from functools import lru_cache
from itertools import takewhile

from simcards.catalog import plugins, registry
from simcards.catalog.setup import Setup
from simcards.catalog.specs import LEARNED, TIPS, policy_path
from simcards.engine.parts import code_digest
from simcards.learning import policy_file
from simcards.learning.budget import VARIABLE, chosen_deals, default_setup, trial_deals, usual_deals
from simcards.learning.policy.trained import Policy
from simcards.learning.resources import Resources, training_setup
from simcards.learning.survey import source_facts
from simcards.learning.tip_search import find_tips
from simcards.learning.tips import Condition, Tip, TipList, Wish
from simcards.learning.training import TrainingConfig, train
from simcards.runner.jobs import new_job, settings_for
from simcards.runner.runner import Trained
from simcards.support import cache as disk

Policies = Mapping[tuple[Setup, str], Trained]  # by training set-up, and by the name of the bot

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


def _cached(setup: Setup, what: str, make: Callable[[], object]) -> bytes:
    """Gives JSON, from the cache or newly made."""
    key = repr((what, _training_key(setup), chosen_deals()))
    with _lock:
        if key not in _in_memory:
            found = disk.read(key, disk.POLICY)
            data = found[0] if found else json.dumps(make()).encode()
            if not found:
                disk.write(key, data, None, disk.POLICY)
            if len(_in_memory) >= KEPT_IN_MEMORY:
                del _in_memory[next(iter(_in_memory))]
            _in_memory[key] = data
        return _in_memory[key]


def _in_words(setup: Setup) -> str:
    flags = takewhile(lambda flag: flag not in ("--plugin", "--seed"), setup.flags())
    return " ".join(flags) + (" in matches" if setup.in_match else "")


def usual_config(setup: Setup) -> TrainingConfig:
    return TrainingConfig(setup, usual_deals(setup))


def cached_checkpoints(config: TrainingConfig, resources: Resources) -> list[Policy]:
    """Gives the policy at each checkpoint of the usual training, or of one that differs only in its deals."""

    def train_now() -> object:
        if config == usual_config(config.setup):
            log.info("Learning %s, from %s deals. This happens once.", _in_words(config.setup), f"{config.deals:,}")
        return [policy_file.as_json(policy) for policy in train(config, resources, {})]

    stored = json.loads(_cached(config.setup, f"checkpoints of {config.deals}", train_now))
    return list(map(policy_file.from_json, stored))


@lru_cache(maxsize=KEPT_IN_MEMORY)
def _policy_from(data: bytes) -> Policy:
    return policy_file.from_json(json.loads(data))


def usual_policy(setup: Setup, resources: Resources) -> Policy:
    def last_checkpoint() -> object:
        return policy_file.as_json(cached_checkpoints(usual_config(setup), resources)[-1])

    return _policy_from(_cached(setup, LEARNED, last_checkpoint))


def usual_tips(setup: Setup, resources: Resources) -> TipList:
    """Tips are always for single deals, since a match tells too little of each."""
    deals = training_setup(replace(setup, unit="deal"))
    policy = usual_policy(deals, resources)

    def search() -> object:
        log.info("Finding tips for %s. This happens once.", _in_words(deals))
        return find_tips(deals, policy, trial_deals(deals), resources).tips

    stored = json.loads(_cached(deals, TIPS, search))
    tips = (Tip(kind, Wish(*wish), Condition(*first), Condition(*second)) for kind, wish, first, second in stored)
    return TipList(deals, policy.feature_spec, tuple(tips)).by_decision()


def _find(setup: Setup, name: str, resources: Resources) -> Trained:
    if provided := (_provided.get() or {}).get((setup, name)):
        return provided
    if name == LEARNED:
        return usual_policy(setup, resources)
    if name == TIPS:
        return usual_tips(setup, resources)
    return policy_file.read_policy(policy_path(name), setup)


def find_policies(setups: Iterable[Setup], resources: Resources) -> Policies:
    """Finds or trains all that these set-ups need. Files come first, so that a bad one is refused before any time is
    spent on training."""
    wanted = dict.fromkeys((training_setup(setup), name) for setup in setups for name in setup.policies)
    return {key: _find(*key, resources) for key in sorted(wanted, key=lambda key: key[1] in (LEARNED, TIPS))}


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
