"""Finds what a set-up's bots were taught: among what is lent, in a file, in the cache, or else by teaching it now."""

import contextlib
import json
import logging
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextvars import ContextVar
from dataclasses import replace
from functools import lru_cache
from itertools import takewhile

from simcards.catalog import registry
from simcards.catalog.setup import Setup
from simcards.catalog.specs import LEARNED, TIPS, policy_path
from simcards.engine.kernel import settings_of
from simcards.engine.parts import code_digest
from simcards.learning import policy_file
from simcards.learning.budget import VARIABLE, chosen_deals, trial_deals, usual_deals
from simcards.learning.course import Course
from simcards.learning.policy.tips import Condition, Tip, Wish
from simcards.learning.resources import Resources, subject_of
from simcards.learning.tip_lists import TipList
from simcards.learning.tip_search import find_tips
from simcards.learning.trained import Policy
from simcards.learning.training import train
from simcards.runner.runner import Trained
from simcards.support import cache as disk

Shelf = Mapping[tuple[Setup, str], Trained]  # by subject, and by the name of the mind

log = logging.getLogger("simcards")

_lent: ContextVar[Shelf | None] = ContextVar("lent", default=None)
_lock = threading.RLock()  # so that two threads do not teach the same thing
_KEPT_IN_MEMORY = 32
_in_memory: dict[str, bytes] = {}  # so that nothing is taught twice, even if the cache cannot be written


@contextlib.contextmanager
def lending(shelf: Shelf) -> Iterator[None]:
    """Within this, and in this thread, bots play by what is on the shelf."""
    token = _lent.set({**(_lent.get() or {}), **shelf})
    try:
        yield
    finally:
        _lent.reset(token)


def has_policy_on_loan(setup: Setup) -> bool:
    return (subject_of(setup), LEARNED) in (_lent.get() or {})


@lru_cache(maxsize=256)
def rules_key(subject: Setup) -> str:
    """All that teaching depends on, and nothing that depends on the machine. A game's bots have no part in it."""
    definition = registry.bare(subject.definition)
    with registry.blaming(subject.plugins):
        code = None if definition.built_in else (code_digest(definition), settings_of(subject.new_game()).tolist())
    ours = disk.source_digest(*disk.TEACHING_SOURCES)
    return repr((subject.game, subject.players, subject.rules, subject.unit, subject.score_range(), code, ours))


def _key(subject: Setup, what: str) -> str:
    return repr((what, rules_key(subject), chosen_deals()))


def _keep(key: str, document: object) -> bytes:
    data = json.dumps(document).encode()
    disk.write(key, data, None, disk.POLICY)
    return data


def _kept(key: str, make: Callable[[], object]) -> bytes:
    """JSON, from the cache or newly made."""
    with _lock:
        if key not in _in_memory:
            found = disk.read(key, disk.POLICY)
            data = found[0] if found else _keep(key, make())
            if len(_in_memory) >= _KEPT_IN_MEMORY:
                del _in_memory[next(iter(_in_memory))]
            _in_memory[key] = data
        return _in_memory[key]


def _in_words(subject: Setup) -> str:
    flags = takewhile(lambda flag: flag not in ("--plugin", "--seed"), subject.flags())
    return " ".join(flags) + (" in matches" if subject.in_match else "")


def usual_course(subject: Setup) -> Course:
    return Course(subject, usual_deals(subject))


def _stages_as_json(course: Course, resources: Resources) -> bytes:
    def train_now() -> object:
        subject = course.subject
        if course == usual_course(subject):
            log.info("Learning %s, from %s deals. This happens once.", _in_words(subject), f"{course.deals:,}")
        return [policy_file.as_json(stage) for stage in train(course, resources, {})]

    return _kept(_key(course.subject, f"stages of {course.deals}"), train_now)


def kept_stages(course: Course, resources: Resources) -> list[Policy]:
    """The policy at each checkpoint of the usual course, or of one that differs only in its deals."""
    return [policy_file.from_json(stage) for stage in json.loads(_stages_as_json(course, resources))]


@lru_cache(maxsize=_KEPT_IN_MEMORY)
def _policy_from(data: bytes) -> Policy:
    return policy_file.from_json(json.loads(data))


def usual_policy(subject: Setup, resources: Resources) -> Policy:
    def last_stage() -> object:
        return json.loads(_stages_as_json(usual_course(subject), resources))[-1]

    return _policy_from(_kept(_key(subject, LEARNED), last_stage))


def usual_tips(subject: Setup, resources: Resources) -> TipList:
    """Tips are always for single deals, since a match tells too little of each."""
    deals = subject_of(replace(subject, unit="deal"))
    policy = usual_policy(deals, resources)

    def search() -> object:
        log.info("Finding tips for %s. This happens once.", _in_words(deals))
        return find_tips(deals, policy, trial_deals(deals), resources).tips

    stored = json.loads(_kept(_key(deals, TIPS), search))
    tips = (Tip(scene, Wish(*wish), Condition(*first), Condition(*second)) for scene, wish, first, second in stored)
    return TipList(deals, policy.sight, tuple(tips)).by_decision()


def _find(subject: Setup, name: str, resources: Resources) -> Trained:
    if lent := (_lent.get() or {}).get((subject, name)):
        return lent
    if name == LEARNED:
        return usual_policy(subject, resources)
    if name == TIPS:
        return usual_tips(subject, resources)
    return policy_file.read_policy(policy_path(name), subject)


def shelf_for(setups: Iterable[Setup], resources: Resources) -> Shelf:
    """Files come first, so that a bad one is refused before any time is spent on teaching."""
    wanted = dict.fromkeys((subject_of(setup), name) for setup in setups for name in setup.policies)
    return {key: _find(*key, resources) for key in sorted(wanted, key=lambda key: key[1] in (LEARNED, TIPS))}


def policies_for(setup: Setup, resources: Resources | None = None) -> dict[str, Trained]:
    """By name, as a `Runner` takes them."""
    if not setup.policies:
        return {}
    return {name: trained for (_, name), trained in shelf_for([setup], resources or Resources(progress=True)).items()}


def policy_digests(setup: Setup) -> dict[str, str]:
    """What the play of a set-up's minds rests on, besides the rules and our own code."""
    paths = list(filter(None, map(policy_path, setup.policies)))
    digests = {path: policy_file.read_policy(path, subject_of(setup)).digest for path in paths}
    return digests | ({VARIABLE: str(chosen_deals())} if len(paths) < len(setup.policies) and chosen_deals() else {})
