"""Writes the Taylor series that finish Carlson's iteration. Needs clang-format; takes no arguments.

Let Z_i = 1 - x_i / A be the deviations of the arguments from their mean A, with p counted twice,
and E_r their elementary symmetric functions, so that E_1 = 0. If T_N is the coefficient of t^N in

    (1 + E_2 t^2 - E_3 t^3 + E_4 t^4 - E_5 t^5)^(-1/2),

then RF = A^(-1/2) sum T_N / (2N + 1) and RJ = A^(-3/2) sum 3 T_N / (2N + 3).
"""

import math
from collections.abc import Callable
from fractions import Fraction

from generated_header import write_header

DEGREE = 11


def coefficient(powers: dict[int, int], weight: Callable[[int], Fraction]) -> Fraction:
    """That of the product of E_r^powers[r]."""
    degree = sum(r * n for r, n in powers.items())
    binomial = math.prod(Fraction(-1, 2) - i for i in range(sum(powers.values())))
    orderings = math.prod(math.factorial(n) for n in powers.values())
    sign = -1 if degree % 2 else 1
    return sign * weight(degree) * binomial / orderings


def nested(orders: list[int], powers: dict[int, int], weight: Callable[[int], Fraction]) -> str:
    """Horner's rule in each E_r of `orders`, for the terms that have the given powers of the others."""
    if not orders:
        value = coefficient(powers, weight)
        return f"{value.numerator}.0 / {value.denominator}" if any(powers.values()) else "0.0"
    r, *inner = orders
    spare = DEGREE - sum(order * n for order, n in powers.items())
    terms = [nested(inner, powers | {r: n}, weight) for n in range(spare // r + 1)]
    return f"polynomial(E{r}, {', '.join(terms)})" if len(terms) > 1 else terms[0]


def function(name: str, meaning: str, orders: list[int], weight: Callable[[int], Fraction]) -> str:
    parameters = ", ".join(f"double E{r}" for r in reversed(orders))
    return (
        f"/// {meaning}, to degree {DEGREE} in the deviations.\n"
        f"KOKKOS_FORCEINLINE_FUNCTION double {name}({parameters}) {{\n"
        f"return {nested(orders, {}, weight)};\n}}\n\n"
    )


def main() -> None:
    write_header(
        "include/trispike/detail/elliptic/carlson_series.hpp",
        __file__,
        "#include <trispike/detail/elliptic/polynomial.hpp>\n\n"
        "TRISPIKE_PRECISE_BEGIN\nnamespace trispike::detail::elliptic {\n\n"
        + function("rf_remainder", "RF A^(1/2) - 1", [3, 2], lambda n: Fraction(1, 2 * n + 1))
        + function("rj_remainder", "RJ A^(3/2) - 1", [5, 4, 3, 2], lambda n: Fraction(3, 2 * n + 3))
        + "}  // namespace trispike::detail::elliptic\nTRISPIKE_PRECISE_END\n",
    )


if __name__ == "__main__":
    main()
