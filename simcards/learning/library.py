"""Finds the policies and tips of a set-up's bots: provided by the caller, in a file or the cache, or by training."""

import contextlib
import json
import logging
import math
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextvars import ContextVar
from dataclasses import replace
from functools import lru_cache

from simcards.catalog import plugins, registry
from simcards.catalog.setup import Setup
from simcards.catalog.specs import ALLIED, LEARNED, RESPONSE, TIPS, policy_path
from simcards.engine.parts import code_digest
from simcards.learning import alliances, policy_file
from simcards.learning.budget import VARIABLE, chosen_deals, deals_to_go_on, default_setup, trial_deals, usual_deals
from simcards.learning.policy.trained import Policy
from simcards.learning.resources import Resources, deals_of, in_words, training_setup
from simcards.learning.survey import feature_spec_of, source_facts, with_talk
from simcards.learning.tip_search import find_tips
from simcards.learning.tips import Condition, Tip, TipList, Wish
from simcards.learning.trainer import LEARNER, Lesson, TrainingConfig, train_together
from simcards.model.decisions import Seats
from simcards.model.strategy import Bot
from simcards.runner.jobs import new_job, settings_for
from simcards.runner.runner import Trained
from simcards.support import cache as disk

Key = tuple[Setup, str]  # a training set-up and the name of a bot. For `allied`, the set-up has its line-up.
Policies = Mapping[Key, Trained]

KEPT_IN_MEMORY, KEPT_UNPACKED = 32, 8  # policies. One takes up to 15 MB once it is unpacked.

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
    return repr((code, memory, setup.training_seed, disk.source_digest("learning")))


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


def _cached(key: str, make: Callable[[], object]) -> bytes:
    if not (stored := _read(key)):
        stored = _remember(key, json.dumps(make()).encode())
        disk.write(key, stored, None, disk.POLICY)
    return stored


def cached_finding(setup: Setup, name: str, measure: Callable[[], object]) -> bytes:
    """Gives the JSON of something that is measured with `learned`. It may rest on any bot, and on any of our code."""
    with plugins.blaming():
        code = code_digest(setup.definition), disk.source_digest(".")
    return _cached(_key(training_setup(setup), (name, code)), measure)


def usual_config(setup: Setup) -> TrainingConfig:
    return TrainingConfig(setup, usual_deals(setup), setup.training_seed)


def _response_config(setup: Setup) -> TrainingConfig:
    return replace(usual_config(setup), deals=deals_to_go_on(setup, usual_deals(setup)), against=LEARNED)


def _trained_bots_config(setup: Setup, bot: Bot) -> TrainingConfig:
    """A trained bot learns single deals, also to play matches, since its aim is about one deal."""
    return replace(usual_config(deals_of(setup)), bot=bot)


def _config_key(config: TrainingConfig, stages: str) -> str:
    """Names the "last" policy of a cached training, or "all" its checkpoints. Allies and trained bots rest on the
    game's bots too."""
    others: object = config.against
    if config.alliance:
        line_up = alliances.before_allying(config)
        with plugins.blaming():
            others = config.alliance, code_digest(line_up.definition), policy_digests(line_up)
    if config.bot:
        with plugins.blaming():
            others = config.learner, code_digest(config.setup.definition.aiming_as(config.bot))
    return _key(config.setup, (stages, config.deals, others))


def self_play_lesson(config: TrainingConfig, resources: Resources) -> Lesson:
    """A policy for matches goes on from `learned` for single deals, since a match tells too little of each card."""
    if not config.setup.in_match:
        return Lesson(config)
    for_deals = usual_policy(deals_of(config.setup), resources)
    return Lesson(config, start=for_deals.widened(config.setup, feature_spec_of(config.setup)))


def _trained_bots_lesson(config: TrainingConfig, resources: Resources) -> Lesson:
    setup, start = config.setup, usual_policy(config.setup, resources)
    others = {name: policies_for(setup.with_bots([name]), resources)[name] for name in config.company}
    log.info("Learning %s for the bot %s. This happens once.", in_words(setup), config.learner)
    return Lesson(config, others, start.widened(setup, with_talk(start.feature_spec, setup, config.learner)))


def _lesson(config: TrainingConfig, resources: Resources) -> Lesson:
    if config.bot:
        return _trained_bots_lesson(config, resources)
    if config.against:
        learned = usual_policy(config.setup, resources)
        log.info("Learning a response to `learned` in %s, to audit it. This happens once.", in_words(config.setup))
        return Lesson(config, {LEARNED: learned}, learned)
    if not config.alliance:
        lesson = self_play_lesson(config, resources)
        if config == usual_config(config.setup):
            log.info("Learning %s, from %s deals. This happens once.", in_words(config.setup), f"{config.deals:,}")
        return lesson
    policies = policies_for(alliances.before_allying(config), resources)
    start = policies[LEARNED]
    assert isinstance(start, Policy)
    line_up = ",".join(ALLIED if bot == LEARNER else bot for bot in config.alliance)
    log.info("Learning %s for the line-up %s. This happens once.", in_words(config.setup), line_up)
    return Lesson(config, policies, start)


def _store(config: TrainingConfig, checkpoints: list[Policy], stages: str) -> bytes:
    """Caches the "last" policy, and "all" the checkpoints of the default self-play. Gives the JSON that is named."""
    last = policy_file.as_json(checkpoints[-1])
    documents = {"last": json.dumps(last).encode()}
    if stages == "all" or not (config.alliance or config.against or config.bot or config.seed):
        documents["all"] = json.dumps([*map(policy_file.as_json, checkpoints[:-1]), last]).encode()
    for name, data in documents.items():
        key = _config_key(config, name)
        disk.write(key, _remember(key, data), None, disk.POLICY)
    return documents[stages]


def _trained(configs: Iterable[TrainingConfig], stages: str, resources: Resources) -> dict[TrainingConfig, bytes]:
    """Gives JSON for each training, from the cache if it can. The rest are trained side by side, a few at a time."""
    with _lock:
        cached = {config: _read(_config_key(config, stages)) for config in configs}
        found = {config: data for config, data in cached.items() if data}
        missing = [config for config in cached if config not in found]
        if for_deals := [usual_config(deals_of(config.setup)) for config in missing if config.setup.in_match]:
            _trained(for_deals, "last", resources)
        groups = math.ceil(len(missing) / (resources.threads + 1))
        for group in (missing[first::groups] for first in range(groups)):
            lessons = [_lesson(config, resources) for config in group]
            for config, checkpoints in zip(group, train_together(lessons, resources), strict=True):
                found[config] = _store(config, checkpoints, stages)
    return found


def cached_checkpoints(config: TrainingConfig, resources: Resources) -> list[Policy]:
    """Gives the policy at each checkpoint of the usual training, or of one that differs only in its deals."""
    return list(map(policy_file.from_json, json.loads(_trained([config], "all", resources)[config])))


@lru_cache(maxsize=KEPT_UNPACKED)
def _policy_from(data: bytes, allies: Seats) -> Policy:
    return replace(policy_file.from_json(json.loads(data)), allies=allies)


def _last_policies(configs: Mapping[Key, TrainingConfig], resources: Resources) -> dict[Key, Policy]:
    stored = _trained(configs.values(), "last", resources) if configs else {}
    return {key: _policy_from(stored[config], config.allies) for key, config in configs.items()}


def usual_policy(setup: Setup, resources: Resources) -> Policy:
    return _last_policies({(setup, LEARNED): usual_config(setup)}, resources)[setup, LEARNED]


def usual_tips(setup: Setup, resources: Resources) -> TipList:
    """Tips come from the default policy, and are for single deals, since a match tells too little of each."""
    deals = replace(deals_of(setup), training_seed=0)
    policy = usual_policy(deals, resources)

    def search() -> object:
        log.info("Finding tips for %s. This happens once.", in_words(deals))
        return find_tips(deals, policy, trial_deals(deals), resources).tips

    with _lock:
        rows = json.loads(_cached(_key(deals, TIPS), search))
    tips = (Tip(kind, Wish(*wish), Condition(*first), Condition(*second)) for kind, wish, first, second in rows)
    return TipList(deals, policy.feature_spec, tuple(tips)).by_decision()


def _key_of(setup: Setup, name: str) -> Key:
    plain = training_setup(setup)
    return replace(plain, bots=alliances.line_up_of(setup)) if name == ALLIED else plain, name


def find_policies(setups: Iterable[Setup], resources: Resources) -> Policies:
    """Finds or trains all that these set-ups need. Files come first, so that a bad one is refused before any time is
    spent on training."""
    wanted, provided = [_key_of(setup, name) for setup in setups for name in setup.policies], _provided.get() or {}
    found = {key: provided[key] for key in wanted if key in provided}
    missing = [key for key in dict.fromkeys(wanted) if key not in found]
    for setup, name in missing:
        if path := policy_path(name):
            found[setup, name] = policy_file.read_policy(path, setup)
    for kind, config_for in ((LEARNED, usual_config), (RESPONSE, _response_config), (ALLIED, alliances.config_for)):
        found |= _last_policies({key: config_for(key[0]) for key in missing if key[1] == kind}, resources)
    for bot in dict.fromkeys(bot for setup, _ in missing for bot in setup.definition.trained_bots):
        keys = [key for key in missing if key[1] == bot.name and bot in key[0].definition.trained_bots]
        found |= _last_policies({key: _trained_bots_config(key[0], bot) for key in keys}, resources)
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
