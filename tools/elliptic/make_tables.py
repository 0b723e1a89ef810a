"""Writes the reference tables of the elliptic tests. Needs mpmath and clang-format.

The values come from Carlson's forms, textbook formulas with enough digits to absorb
their cancellation, and quadrature, so they share no algorithm with the library.
"""

import argparse
import math
import sys
from collections.abc import Callable, Iterable

import exact
import exact_coils
from generated_header import write_header
from mpmath import mp, mpf
from sampler import Arguments, Sampler, to_float

SMALLEST_FLOAT, SMALLEST_DOUBLE = 2.0**-149, 2.0**-1074
LARGEST_DOUBLE = sys.float_info.max


def samples(count: int, draw: Callable[[Sampler], Arguments]) -> list[Arguments]:
    single, double = Sampler(single=True), Sampler(single=False)
    return [tuple(map(to_float, draw(single))) for _ in range(count)] + [draw(double) for _ in range(count)]


def row(arguments: Arguments, reference: Callable[..., list[mpf]]) -> str:
    decades = sum(abs(math.log10(abs(x))) for x in arguments if x != 0)
    with mp.workdps(150 + int(4 * decades)):
        values = reference(*map(mpf, arguments))
        pairs = [f"{{{float(v)!r}, {float(v - float(v)):.2e}}}" for v in values]
    return f"{{{{{', '.join(map(repr, arguments))}}}, {{{', '.join(pairs)}}}}},\n"


def table(
    name: str,
    columns: str,
    arguments: Iterable[Arguments],
    reference: Callable[..., list[mpf]],
    row_type: str = "Row",
) -> str:
    rows = "".join(row(x, reference) for x in arguments)
    return f"// {columns}\ninline constexpr {row_type} {name}_table[] = {{\n{rows}}};\n"


def complete_tables(density: int) -> list[str]:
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
            lambda k, nu: [exact.cel(mp.sqrt(1 - k**2), 1 - nu, 1, 1)],
        ),
        table(
            "third_kind_complement",
            "kc, nu; Pi",
            [(kc, nu) for kc in (SMALLEST_FLOAT, SMALLEST_DOUBLE) for nu in nus]
            + samples(8 * density, lambda s: (s.complement(), s.nu())),
            lambda kc, nu: [exact.cel(kc, 1 - nu, 1, 1)],
        ),
        table(
            "cel",
            "kc, p, a, b; cel, and cel without cancellation",
            samples(14 * density, Sampler.cel),
            lambda *x: [exact.cel(*x), exact.cel_scale(*x)],
        ),
        table(
            "loop",
            "radius, current, r, z; H_r, H_z",
            loops + samples(16 * density, Sampler.loop),
            exact.loop_field,
        ),
    ]


def incomplete_tables(density: int) -> list[str]:
    below, above = math.pi / 2, math.nextafter(math.pi / 2, 2)
    edges: list[Arguments] = [
        (0.5, 1.0),
        (0.0, 2.0),
        (1.0, 1.5),
        (1.0, below),
        (0.5, 2.0**-1000),
        (0.5, 1e300),
    ]
    edges += [(1 - 2.0**-53, phi) for phi in (below, above, -3 * below)]
    return [
        table(
            "incomplete",
            "k, phi; F, E",
            edges + samples(20 * density, lambda s: (s.modulus(), s.amplitude())),
            lambda k, phi: [exact.incomplete_third_kind(k**2, 0, phi), mp.ellipe(phi, k**2)],
        ),
        table(
            "incomplete_third_kind",
            "k, nu, phi; Pi",
            [(0.5, 0.5, 1.0), (0.5, 1.0, below), (1.0, 1.0, below), (1.0, -3.0, 1.5), (0.0, -1e308, 1.0)]
            + samples(20 * density, lambda s: (s.modulus(), s.nu(), s.amplitude()))
            + samples(5 * density, Sampler.before_pole),
            lambda k, nu, phi: [exact.incomplete_third_kind(k**2, nu, phi)],
        ),
        table(
            "parameter",
            "m; K, E",
            [(-10.0,), (-LARGEST_DOUBLE,)] + samples(8 * density, lambda s: (s.parameter(),)),
            lambda m: [mp.ellipk(m), mp.ellipe(m)],
        ),
        table(
            "derivative",
            "k; dK/dk, dE/dk",
            [(2.0**-100,), (-1e-8,)] + samples(8 * density, lambda s: (s.modulus(),)),
            exact.kind_derivatives,
        ),
    ]


def carlson_tables(density: int) -> list[str]:
    tiny, huge = SMALLEST_DOUBLE, LARGEST_DOUBLE
    return [
        table(
            "rf",
            "x, y, z; RF",
            [(0.0, tiny, huge), (tiny, tiny, tiny), (huge, huge, huge)]
            + samples(8 * density, lambda s: s.carlson(3)),
            lambda *x: [mp.elliprf(*x)],
        ),
        table(
            "rd",
            "x, y, z; RD",
            [(0.0, huge, 1e-300), (1e-200, 1e-200, 1e-200)] + samples(8 * density, lambda s: s.carlson(3)),
            lambda *x: [mp.elliprd(*x)],
        ),
        table(
            "rj",
            "x, y, z, p; RJ, and RJ without cancellation",
            [(1.0, 2.0, 3.0, p) for p in (tiny, 2.0**100, 2.0**120, 1e300)]
            + samples(10 * density, lambda s: s.carlson(4))
            + samples(4 * density, Sampler.principal_rj),
            exact.carlson_rj,
        ),
        table(
            "rc",
            "x, y; RC",
            [
                (huge, tiny),
                (tiny, huge),
                (1.0, 1 + 2.0**-52),
                (1.0, 1 - 2.0**-53),
                (0.25, -2.0),
                (huge, -huge),
            ]
            + samples(6 * density, lambda s: s.carlson(2)),
            lambda x, y: [mp.elliprc(x, y).real],
        ),
    ]


def loop_tables(density: int) -> list[str]:
    points = [(0.5, 0.5), (2.0, 1.0), (1e-8, 0.5), (1e8, 1e8), (1.0, 2.0**-40), (1.0, 2.0**-300)]
    loops: list[Arguments] = [(1.0, 1.0, r, z) for r, z in points]
    loops += [(2.0**e, 1.0, 2.0 ** (e - 1), 2.0**e) for e in (-500, 500)]
    around_sheet = [(0.0, 0.0), (0.0, 1.0), (0.5, 1.0), (1.0, 1.5), (1 + 2.0**-20, 0.5), (0.0, 2.0**20)]
    return [
        table(
            "flux",
            "radius, current, r, z; flux, vector potential",
            [*loops, (2.0**100, 1.0, 2.0**100, SMALLEST_DOUBLE)] + samples(12 * density, Sampler.loop),
            exact.flux_and_potential,
        ),
        table(
            "gradient",
            "radius, current, r, z; dH_r/dr, dH_r/dz, dH_z/dr, dH_z/dz",
            [*loops, (1.0, 1.0, 0.0, 0.5)] + samples(10 * density, Sampler.loop),
            exact.loop_gradient,
        ),
        table(
            "force",
            "radius, current, radius, current, z; force",
            [(a, i, r, -2.0, z) for a, i, r, z in loops] + samples(8 * density, Sampler.loop_pair),
            lambda *x: [exact.loop_force(*x)],
        ),
        table(
            "solenoid",
            "radius, length, current, r, z; H_r, H_z",
            [(1.0, 2.0, 1.0, r, z) for r, z in around_sheet] + samples(16 * density, Sampler.solenoid),
            exact.solenoid_field,
        ),
        table(
            "placed_loop",
            "centre, axis, radius, current, point; H, A, distance from the wire",
            samples(10 * density, Sampler.placed_loop),
            exact.placed_loop,
            "PlacedLoopRow",
        ),
    ]


def any_parameter_tables(density: int) -> list[str]:
    def both_kinds(m: mpf, phi: mpf) -> list[mpf]:
        return [mp.ellipf(phi, m), mp.ellipe(phi, m)]

    def with_nu(draw: Callable[[Sampler], Arguments]) -> Callable[[Sampler], Arguments]:
        return lambda s: s.with_characteristic(*draw(s))

    moduli: list[Arguments] = [(2.0, 0.5), (-2.0, math.pi / 6), (1e300, 1e-301), (1 + 2.0**-52, 1.5707963)]
    # The last amplitudes before a turning point that is itself next to pi/2.
    for k in (1 + 2.0**-e for e in range(40, 53, 2)):
        moduli.append((k, math.nextafter(math.atan2(1, math.sqrt((k - 1) * (k + 1))), 0)))
    parameters: list[Arguments] = [
        (m, phi) for m in (-LARGEST_DOUBLE, 0.0, 1.0) for phi in (1e-160, math.pi / 2)
    ]
    parameters += [(-LARGEST_DOUBLE, 4.0), (LARGEST_DOUBLE, 1e-160)]
    return [
        table(
            "large_modulus",
            "k, phi; F, E",
            moduli + samples(12 * density, Sampler.large_modulus),
            lambda k, phi: both_kinds(k**2, phi),
        ),
        table(
            "large_modulus_third_kind",
            "k, nu, phi; Pi",
            [(k, -3.0, phi) for k, phi in moduli] + samples(12 * density, with_nu(Sampler.large_modulus)),
            lambda k, nu, phi: [exact.incomplete_third_kind(k**2, nu, phi)],
        ),
        table(
            "any_parameter",
            "m, phi; F, E",
            parameters + samples(16 * density, Sampler.any_parameter),
            both_kinds,
        ),
        table(
            "any_parameter_third_kind",
            "m, nu, phi; Pi",
            [(m, nu, phi) for m, phi in parameters for nu in (-1e300, 0.5)]
            + samples(20 * density, with_nu(Sampler.any_parameter)),
            lambda *x: [exact.incomplete_third_kind(*x)],
        ),
    ]


def element_tables(density: int) -> list[str]:
    results = "H, A, distance from the wire, S"
    on_axis, on_circle, distant = (0.0, 0.0, 0.5), (0.0, -1.0, 0.0), (2.0**20, -(2.0**21), 2.0**19)
    unit_arc = (0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 0.0, 0.0)
    return [
        table(
            "segment",
            f"start, end, current, point; {results}",
            samples(12 * density, Sampler.segment),
            exact_coils.segment,
            "ElementRow",
        ),
        table(
            "arc",
            f"centre, axis, start, angle, current, point; {results}",
            [
                (*unit_arc, angle, 1.0, *at)
                for angle in (2.0**-30, 4.5)
                for at in (on_axis, on_circle, distant)
            ]
            + samples(16 * density, Sampler.arc),
            exact_coils.arc,
            "ElementRow",
        ),
    ]


def winding_tables(density: int) -> list[str]:
    points = [(r, z) for r in (0.0, 0.5, 0.5625, 0.625) for z in (0.0, 0.125)]
    sections = [
        (0.5, 0.58, 0.2),
        (1.0, 3.0, 2.0),
        (0.0, 1.0, 0.0),
        (0.0, 1.0, 64.0),
        (1.0, 1 + 2.0**-20, 0.5),
    ]
    return [
        table(
            "thick_coil",
            "inner radius, outer radius, length, current, r, z; H_r, H_z",
            [(inner, 0.625, 0.25, 1.0, *at) for inner in (0.0, 0.5) for at in points]
            + samples(12 * density, Sampler.thick_coil),
            exact_coils.thick_coil_field,
        ),
        table(
            "ring_inductance",
            "radius, wire radius; inductance",
            [(2.0, wire_radius) for wire_radius in (0.125, 0.5, 1.0, 2.0)],
            exact_coils.ring_inductance,
        ),
        table(
            "solenoid_inductance",
            "radius, length, turns; inductance",
            [(1.0, 2.0**e, 3.0) for e in (-500, -60, 1, 59, 61, 500)]
            + samples(6 * density, lambda s: (s.power(-4, 4), s.power(-20, 20), s.uniform(1, 100))),
            exact_coils.solenoid_inductance,
        ),
        table(
            "thick_coil_inductance",
            "inner radius, outer radius, length, turns; inductance",
            [(*section, 3.0) for section in sections]
            + samples(2 * density, lambda s: (*s.section(), s.uniform(1, 100))),
            exact_coils.thick_coil_inductance,
        ),
    ]


def write_tables(file_name: str, tables: list[str]) -> None:
    write_header(
        f"unit_tests/elliptic/{file_name}",
        __file__,
        '#include "table_row.hpp"\n\nnamespace elliptic_test {\n\n'
        + "\n".join(tables)
        + "\n}  // namespace elliptic_test\n",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--density", type=int, default=1, help="multiplies the number of random rows")
    density = parser.parse_args().density
    write_tables("tables.hpp", complete_tables(density))
    write_tables("incomplete_tables.hpp", incomplete_tables(density) + carlson_tables(density))
    write_tables("loop_tables.hpp", loop_tables(density))
    write_tables("any_parameter_tables.hpp", any_parameter_tables(density))
    write_tables("element_tables.hpp", element_tables(density))
    write_tables("winding_tables.hpp", winding_tables(density))


if __name__ == "__main__":
    main()
