"""Loads the machine code of the searches, and has numba compile it if the cache lacks it."""

import contextlib
from collections.abc import Iterator
from functools import cache, partial
from importlib.metadata import version

from simcards.compiler.backend import native
from simcards.compiler.driver import without_collection
from simcards.engine.job import DEEP_SEARCHES
from simcards.search.workspace import Address
from simcards.support import cache as disk
from simcards.support.stack import with_roomy_stack

_DEBUGGING_SWITCHES = ("DISABLE_JIT", "BOUNDSCHECK", "DEBUGINFO_DEFAULT", "JIT_COVERAGE")


@contextlib.contextmanager
def _plain_numba() -> Iterator[None]:
    """Sets aside the switches with which people debug their own numba code. The search runs only compiled."""
    from numba import config  # numba is imported only when there is something to compile

    switches = {name: getattr(config, name) for name in _DEBUGGING_SWITCHES}
    vars(config).update(dict.fromkeys(switches, 0))
    try:
        yield
    finally:
        vars(config).update(switches)


def _generate(names: tuple[str, ...], set_bits: int) -> native.Source:
    with _plain_numba(), without_collection():
        from simcards.search import entry
        from simcards.search.jitting import llvm_text

        return with_roomy_stack(partial(llvm_text, [getattr(entry, name) for name in names], set_bits)), ()


@cache
def _library(set_bits: int, *names: str) -> tuple[dict[str, Address], native.Library]:
    """Loads these functions of entry.py."""
    key = repr((names, set_bits, disk.source_digest(*disk.SEARCH_SOURCES), version("numba")))
    library = native.link([native.object_file(key, "the search", names, partial(_generate, names, set_bits))])
    return {name: library.address(name) for name in names}, library


def search_addresses(bot: int, set_bits: int) -> dict[str, Address]:
    """Gives the addresses of the functions that a search needs, by name, for sets of so many bits."""
    with native.lock:
        addresses = _library(set_bits, "search", "sample_world")[0]
        return addresses | _library(set_bits, "deep_search")[0] if bot in DEEP_SEARCHES else addresses
