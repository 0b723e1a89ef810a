"""Writes the reference tables of the elliptic tests. Needs mpmath and clang-format.

The values come from Carlson's forms and the textbook field formula, with enough
digits to absorb their cancellation, so they share no algorithm with the library.
"""

import argparse
import math
import random
import struct
from collections.abc import Callable, Iterable

from generated_header import write_header
from mpmath import mp, mpf

Arguments = tuple[float, ...]
SMALLEST_FLOAT, SMALLEST_DOUBLE = 2.0**-149, 2.0**-1074


def cel(kc: mpf, p: mpf, a: mpf, b: mpf) -> mpf:
    first_kind = mp.elliprf(0, kc**2, 1)
    if p > 0:
        return a * first_kind + (b - p * a) * mp.elliprj(0, kc**2, 1, p) / 3
    # The principal value of Pi(k, nu) for nu > 1 is K(k) - Pi(k, k^2 / nu).
    nu = 1 - p
    return a * first_kind - (b - p * a) * cel(kc, 1 - (1 - kc**2) / nu, 1, 1) / nu


def cel_scale(kc: mpf, p: mpf, a: mpf, b: mpf) -> mpf:
    """What cel would be if none of its terms cancelled."""
    a, b = abs(a), abs(b)
    if p > 0:
        return cel(kc, p, a, b)
    return cel(kc, (kc**2 - p) / (1 - p), a + b, a * kc**2 + b) / (1 - p)


def loop_field(a: mpf, current: mpf, r: mpf, z: mpf) -> list[mpf]:
    if r == 0:
        return [mpf(0), current * a**2 / (2 * mp.hypot(a, z) ** 3)]
    near, far = (a - r) ** 2 + z**2, (a + r) ** 2 + z**2
    first, second = mp.ellipk(1 - near / far), mp.ellipe(1 - near / far)
    factor = current / (2 * mp.pi * near * mp.sqrt(far))
    return [
        factor * z / r * ((a**2 + r**2 + z**2) * second - near * first),
        factor * ((a**2 - r**2 - z**2) * second + near * first),
    ]


def to_float(value: float) -> float:
    return float(struct.unpack("f", struct.pack("f", value))[0])


class Sampler:
    """Random arguments that are exact in float, or that use all of a double."""

    def __init__(self, single: bool) -> None:
        self.generator = random.Random(int(single))
        self.single = single
        self.digits = 24 if single else 53
        self.exponents = 120 if single else 1000

    def uniform(self, low: float = 0, high: float = 1) -> float:
        return low + (high - low) * self.generator.random()

    def power(self, low: float, high: float) -> float:
        return math.pow(2, self.uniform(low, high))

    def pick(self, *choices: float) -> float:
        return choices[int(self.uniform(0, len(choices)))]

    def near_one(self) -> float:
        return 1 - self.power(-self.digits, 0)

    def modulus(self) -> float:
        return self.pick(self.uniform(-1, 1), self.near_one())

    def complement(self) -> float:
        return self.pick(self.uniform(-1, 1), self.power(-30, 0), self.power(-self.exponents, 0))

    def nu(self) -> float:
        return self.pick(
            self.uniform(-1, 1),
            self.near_one(),
            -self.power(0, 40),
            -self.power(0, self.exponents),
        )

    def cel(self) -> Arguments:
        span = self.pick(2, 20, 20 if self.single else 249)
        return tuple(self.pick(1, 1, -1) * self.power(-span, span) for _ in ("kc", "p", "a", "b"))

    def loop(self) -> Arguments:
        a = self.power(-4, 4)
        gap = self.pick(-1, 1) * self.power(2 - self.digits, 0)
        r = self.pick(self.power(-30, 30), self.power(-2, 4), 1 + gap)
        z = self.pick(self.power(-30, 30), r * self.power(-6, 1), gap * self.power(-2, 2))
        return a, self.uniform(-2, 2), a * r, a * z * self.pick(-1, 1)


def samples(count: int, draw: Callable[[Sampler], Arguments]) -> list[Arguments]:
    single, double = Sampler(single=True), Sampler(single=False)
    return [tuple(map(to_float, draw(single))) for _ in range(count)] + [draw(double) for _ in range(count)]


def row(arguments: Arguments, exact: Callable[..., list[mpf]]) -> str:
    decades = sum(abs(math.log10(abs(x))) for x in arguments if x != 0)
    with mp.workdps(100 + int(3 * decades)):
        values = exact(*map(mpf, arguments))
        pairs = [f"{{{float(v)!r}, {float(v - float(v)):.2e}}}" for v in values]
    return f"{{{{{', '.join(map(repr, arguments))}}}, {{{', '.join(pairs)}}}}},\n"


def table(
    name: str,
    columns: str,
    arguments: Iterable[Arguments],
    exact: Callable[..., list[mpf]],
) -> str:
    rows = "".join(row(x, exact) for x in arguments)
    return f"// {columns}\ninline constexpr Row {name}_table[] = {{\n{rows}}};\n"


def tables(density: int) -> list[str]:
    moduli = [0.0, 2.0**-30, 0.5, 1 - 2.0**-24, 1 - 2.0**-27, 1 - 2.0**-53]
    complements = [1.0, 1 - 2.0**-24, 1 - 2.0**-53, SMALLEST_FLOAT, SMALLEST_DOUBLE]
    nus = [1 - 2.0**-53, 1 - 2.0**-24, 0.0, -(2.0**127), -1.7976931348623157e308]
    points = [(0.0, 0.0), (0.0, 3.0), (0.5, 0.5), (1e-8, 0.5), (1e8, 1e8), (2.0, 0.0)]
    points += [(1.0, 2.0**-100), (1.0, 2.0**-1000), (2.0**40, 0.0), (2.0**330, 0.0)]
    loops: list[Arguments] = [(1.0, 1.0, r, z) for r, z in points]
    loops += [(2.0**e, 1.0, 2.0 ** (e - 1), 2.0**e) for e in (-1000, -120, 120, 1000)]
    return [
        table(
            "modulus",
            "k; K, E",
            [(k,) for k in moduli] + samples(16 * density, lambda s: (s.modulus(),)),
            lambda k: [mp.ellipk(k**2), mp.ellipe(k**2)],
        ),
        table(
            "complement",
            "kc; K, E",
            [(kc,) for kc in complements] + samples(10 * density, lambda s: (s.complement(),)),
            lambda kc: [mp.ellipk(1 - kc**2), mp.ellipe(1 - kc**2)],
        ),
        table(
            "third_kind",
            "k, nu; Pi",
            [(0.75, 0.5), (0.5, -1e40)]
            + [(k, nu) for k in (0.0, 1 - 2.0**-24, 1 - 2.0**-53) for nu in nus]
            + samples(20 * density, lambda s: (s.modulus(), s.nu())),
            lambda k, nu: [cel(mp.sqrt(1 - k**2), 1 - nu, 1, 1)],
        ),
        table(
            "third_kind_complement",
            "kc, nu; Pi",
            [(kc, nu) for kc in (SMALLEST_FLOAT, SMALLEST_DOUBLE) for nu in nus]
            + samples(8 * density, lambda s: (s.complement(), s.nu())),
            lambda kc, nu: [cel(kc, 1 - nu, 1, 1)],
        ),
        table(
            "cel",
            "kc, p, a, b; cel, and cel without cancellation",
            samples(14 * density, Sampler.cel),
            lambda *x: [cel(*x), cel_scale(*x)],
        ),
        table(
            "loop",
            "radius, current, r, z; H_r, H_z",
            loops + samples(16 * density, Sampler.loop),
            loop_field,
        ),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--density", type=int, default=1, help="multiplies the number of random rows")
    write_header(
        "unit_tests/elliptic/tables.hpp",
        __file__,
        '#include "table_row.hpp"\n\nnamespace elliptic_test {\n\n'
        + "\n".join(tables(parser.parse_args().density))
        + "\n}  // namespace elliptic_test\n",
    )


if __name__ == "__main__":
    main()
