"""Sets as bits of an integer: cards, moves or seats. All of this works in plain Python and in compiled rules.

For most of these functions the compiler has instructions of its own, in `compiler.frontend.intrinsics.LOWERINGS`.
"""

from collections.abc import Iterator

QUARTER_BITS, LOWEST_QUARTER, QUARTER_ONES = 16, 0xFFFF, 0x0001_0001_0001_0001
FRACTION_BITS = 58  # so that a fraction times up to 64 members fits in 64 bits


def count(members: int) -> int:
    """Says how many members a set has."""
    return members.bit_count()


def position(members: int) -> int:
    """Gives the bit number of the lowest member, or 64 for the empty set."""
    return (members & -members).bit_length() - 1 if members else 64


def highest(members: int) -> int:
    """Gives the set of just the highest member; empty for the empty set."""
    return 1 << members.bit_length() >> 1


def lowest(members: int) -> int:
    """Gives the set of just the lowest member; empty for the empty set."""
    return members & -members


def nth(members: int, index: int) -> int:
    """Gives the set of just the member with `index` lower ones. There must be such a member."""
    for _ in range(index):
        members &= members - 1
    return lowest(members)


def at_fraction(members: int, fraction: int) -> int:
    """Gives the set of just the member that is a fraction of the way through. The fraction has FRACTION_BITS."""
    return nth(members, fraction * count(members) >> FRACTION_BITS)


def each(members: int) -> Iterator[int]:
    """Gives the members one by one, lowest first, for a `for` loop."""
    while members:
        yield lowest(members)
        members &= members - 1


def fill_quarters(members: int) -> int:
    """Gives all 16 bits of each quarter of the int64 that has a member."""
    return sum(LOWEST_QUARTER << shift for shift in range(0, 64, QUARTER_BITS) if members >> shift & LOWEST_QUARTER)


def count_quarters(members: int) -> int:
    """Gives, in each quarter of the int64, the number of members that it has."""
    return sum((members >> shift & LOWEST_QUARTER).bit_count() << shift for shift in range(0, 64, QUARTER_BITS))


def shift_up(members: int, places: int) -> int:
    """Shifts a set left. In our own rules a plain `<<` keeps 64 bits, and this keeps all that a big pack needs."""
    return members << places


def shift_down(number: int, places: int) -> int:
    """Shifts an int64 right by 1 to 63 places, reading it as unsigned."""
    return (number >> places) & ~(-1 << (64 - places))
