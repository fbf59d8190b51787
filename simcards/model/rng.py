"""Counter-based random numbers. Released seeds depend on every line here; docs/reproducibility.md has the scheme."""

from simcards.model.bits import FRACTION_BITS, at_fraction, shift_down

DEALING, RANDOM_PLAY = 0, 1
PURPOSES = 16  # replica r of a deal adds 16r to RANDOM_PLAY: the same cards, with fresh random play
FIRST_CHANCE = 64  # in the dealing stream, the shuffle uses the numbers before this one, and chance moves the rest

LOW_HALF = 0xFFFF_FFFF
GOLDEN = 0x9E3779B97F4A7C15 - 2**64
MIX_1 = 0xBF58476D1CE4E5B9 - 2**64
MIX_2 = 0x94D049BB133111EB - 2**64


def stream(seed: int, number: int, purpose: int, deal: int) -> tuple[int, int]:
    """Gives the two int64s that key a stream: Philox4x32-10 (Salmon et al., 2011) of (number, purpose, deal) under
    `seed`."""
    c0, c1, c2, c3 = number & LOW_HALF, shift_down(number, 32), purpose & LOW_HALF, deal & LOW_HALF
    k0, k1 = seed & LOW_HALF, shift_down(seed, 32)
    for _ in range(10):
        p0, p1 = c0 * 0xD2511F53, c2 * 0xCD9E8D57
        c0, c1, c2, c3 = shift_down(p1, 32) ^ c1 ^ k0, p1 & LOW_HALF, shift_down(p0, 32) ^ c3 ^ k1, p0 & LOW_HALF
        k0, k1 = (k0 + 0x9E3779B9) & LOW_HALF, (k1 + 0xBB67AE85) & LOW_HALF
    return c0 | c1 << 32, c2 | c3 << 32


def random_bits_at(a: int, b: int, index: int) -> int:
    """Gives the random bits at `index` in a stream. In plain Python only their low 64 count.

    This is SplitMix64 (Steele, Lea and Flood, 2014), except that `b` is XORed into the counter before it is mixed.
    """
    z = (a + index * GOLDEN) ^ b
    z = (z ^ shift_down(z, 30)) * MIX_1
    z = (z ^ shift_down(z, 27)) * MIX_2
    return z ^ shift_down(z, 31)


def as_fraction(random_bits: int) -> int:
    """Gives the top bits of a random int64, as a fraction below 1."""
    return shift_down(random_bits, 64 - FRACTION_BITS)


def draw_from(fraction: int, choices: int, is_big: bool) -> tuple[int, int]:
    """Gives a number below `choices`, and a fraction that is left over for another draw.

    There may be 64 choices, or for a big pack 128. The fraction then loses its last bit, so that the product fits.
    """
    scaled = (fraction >> is_big) * choices
    return shift_down(scaled, FRACTION_BITS - is_big), scaled << is_big & (1 << FRACTION_BITS) - 1


def draw(random_bits: int, choices: int) -> int:
    """Gives a number below `choices`, which is at most 128, from a random int64."""
    return draw_from(as_fraction(random_bits), choices, True)[0]


def pick(moves: int, luck: int) -> int:
    """Gives one member of a set, each with equal chance, from a random int64."""
    return at_fraction(moves, as_fraction(luck))
