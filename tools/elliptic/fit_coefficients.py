"""Fits the polynomials for K, E, the loop, the coil and the logarithm, and writes their headers.

With m = k^2, x = 1 - m and L = -log(x), the logarithmic form of an integral is

    constant + log_factor L + x (P(x) + Q(x) L),

whose first two terms are its exact limit as x -> 0. The coefficients minimise the
squared relative error. Needs mpmath and clang-format; takes no arguments.
"""

from collections.abc import Callable
from dataclasses import dataclass

from generated_header import write_header
from mpmath import mp, mpf

mp.dps = 100
SIGNIFICAND_BITS = {"float": 24, "double": 53}
FIT_NODES = 120
CHECK_NODES = 701
LOGARITHM_TERMS = 9

# The loop's logarithmic forms stop here. G's has terms in 1/m^2 that cancel as
# x -> 1, which cost over 40 eps of the field when one form covered everything.
LOOP_SPLIT = 0.25

# The coil's iteration stops at this m.
TAIL_REACH = 0.0625

# The basis functions at a node and the value they should add up to, each divided
# by the integral there.
Equation = tuple[list[mpf], mpf]


def first_kind(x: mpf) -> mpf:
    return mp.ellipk(1 - x)


def second_kind(x: mpf) -> mpf:
    return mp.ellipe(1 - x)


def loop_d(x: mpf) -> mpf:
    return (first_kind(x) - second_kind(x)) / (1 - x)


def loop_g(x: mpf) -> mpf:
    return ((1 + x) * second_kind(x) - 2 * x * first_kind(x)) / (1 - x) ** 2


def chebyshev_nodes(count: int) -> list[mpf]:
    """Nodes on (0, 1)."""
    return [mp.sin(mp.pi * (i + 0.5) / (2 * count)) ** 2 for i in range(count)]


def fit(equation: Callable[[mpf], Equation], scalar: str) -> tuple[list[str], str]:
    """The coefficients as `scalar` literals, and a sentence on their worst error.

    They are rounded one at a time and the rest fitted again, so that later
    coefficients make up for the rounding of earlier ones.
    """

    def system(count: int) -> tuple[mp.matrix, mp.matrix]:
        rows, right = zip(*map(equation, chebyshev_nodes(count)), strict=True)
        return mp.matrix(rows), mp.matrix(right)

    bits = SIGNIFICAND_BITS[scalar]
    matrix, right = system(FIT_NODES)
    normal, projected = matrix.T * matrix, matrix.T * right
    coefficients = mp.zeros(matrix.cols, 1)
    for i in range(matrix.cols):
        residual = projected - normal * coefficients
        best = mp.lu_solve(normal[i:, i:], residual[i:, 0])[0]
        with mp.workprec(bits):
            coefficients[i] = +best
    matrix, right = system(CHECK_NODES)
    error = mp.norm(matrix * coefficients - right, mp.inf) * 2 ** (bits - 1)
    return (
        [literal(float(c), scalar) for c in coefficients],
        f"In exact arithmetic the fit is within {float(error):.3f} eps.",
    )


def literal(value: float, scalar: str) -> str:
    return f"{value:.8e}F" if scalar == "float" else f"{value:.16e}"


@dataclass(frozen=True)
class LogForm:
    """x (P(x) + Q(x) L) on 0 < x <= end; `terms` is the length of P for each type."""

    name: str
    meaning: str
    exact: Callable[[mpf], mpf]
    constant: mpf
    log_factor: mpf
    end: float
    terms: tuple[int, int]

    def text(self, scalar: str, terms: int) -> str:
        def equation(node: mpf) -> Equation:
            x = self.end * node**2  # The error oscillates fastest near 0.
            value, log = self.exact(x), -mp.log(x)
            basis = [x ** (i + 1) * f / value for i in range(terms) for f in (log, 1)]
            return basis, 1 - (self.constant + self.log_factor * log) / value

        literals, accuracy = fit(equation, scalar)
        return (
            f"/// {self.meaning} for x <= {self.end}. {accuracy}\n"
            f"KOKKOS_FORCEINLINE_FUNCTION {scalar} "
            f"{self.name}_remainder({scalar} x, {scalar} L) {{\n"
            f"const {scalar} P = polynomial(x, {', '.join(literals[1::2])});\n"
            f"const {scalar} Q = polynomial(x, {', '.join(literals[0::2])});\n"
            "return x * (P + Q * L);\n}\n"
        )


@dataclass(frozen=True)
class PowerForm:
    """A polynomial on 0 <= m <= end, of `terms` terms for each type: in m - end/2 if `centred`, else in m."""

    name: str
    meaning: str
    exact: Callable[[mpf], mpf]
    end: float
    terms: tuple[int, int]
    centred: bool = True

    def text(self, scalar: str, terms: int) -> str:
        centre = self.end / 2 if self.centred else 0
        variable = f"m - {literal(centre, scalar)}" if self.centred else "m"

        def equation(node: mpf) -> Equation:
            m = self.end * node
            value = self.exact(1 - m)
            return [(m - centre) ** i / value for i in range(terms)], 1

        literals, accuracy = fit(equation, scalar)
        return (
            f"/// {self.meaning} for m <= {self.end}. {accuracy}\n"
            f"KOKKOS_FORCEINLINE_FUNCTION {scalar} {self.name}({scalar} m) {{\n"
            f"return polynomial({variable}, {', '.join(literals)});"
            "\n}\n"
        )


LOG_4 = mp.log(4)
KIND_FORMS: list[LogForm | PowerForm] = [
    LogForm("first_kind", "K - (log 4 + L/2)", first_kind, LOG_4, 0.5, 1, (4, 10)),
    LogForm("second_kind", "E - 1", second_kind, 1, 0, 1, (4, 10)),
]
LOOP_FORMS: list[LogForm | PowerForm] = [
    LogForm("loop_d", "D - (log 4 - 1 + L/2)", loop_d, LOG_4 - 1, 0.5, LOOP_SPLIT, (4, 8)),
    LogForm("loop_g", "G - 1", loop_g, 1, 0, LOOP_SPLIT, (4, 9)),
    PowerForm("loop_d", "D", loop_d, 1 - LOOP_SPLIT, (15, 33)),
    PowerForm("loop_g", "G", loop_g, 1 - LOOP_SPLIT, (15, 30)),
]


COIL_FORMS: list[LogForm | PowerForm] = [
    PowerForm(
        "gauss_tail_mean", "2 K / pi", lambda x: 2 * first_kind(x) / mp.pi, TAIL_REACH, (4, 9), centred=False
    ),
    PowerForm(
        "gauss_tail_sum",
        "2 D / K",
        lambda x: 2 * loop_d(x) / first_kind(x),
        TAIL_REACH,
        (4, 9),
        centred=False,
    ),
]


def logarithm_text() -> str:
    def equation(node: mpf) -> Equation:
        f = (2 * node - 1) / 3 + mp.eps**0.25  # The offset keeps the middle node off f = 0.
        value = mp.log1p(f)
        return [f ** (i + 2) / value for i in range(LOGARITHM_TERMS)], 1 - f / value

    literals, accuracy = fit(equation, "float")
    return (
        f"/// (log(1 + f) - f) / f^2 for |f| <= 1/3. {accuracy}\n"
        "KOKKOS_FORCEINLINE_FUNCTION float logarithm_remainder(float f) {\n"
        f"return polynomial(f, {', '.join(literals)});\n}}\n"
    )


def both_types(forms: list[LogForm | PowerForm]) -> list[str]:
    return [
        form.text(scalar, terms)
        for form in forms
        for scalar, terms in zip(SIGNIFICAND_BITS, form.terms, strict=True)
    ]


def write_fits(file_name: str, preamble: str, functions: list[str]) -> None:
    write_header(
        f"include/trispike/detail/elliptic/{file_name}",
        __file__,
        "#include <trispike/detail/elliptic/polynomial.hpp>\n\n"
        f"TRISPIKE_PRECISE_BEGIN\nnamespace trispike::detail::elliptic {{\n\n{preamble}"
        + "\n".join(functions)
        + "\n}  // namespace trispike::detail::elliptic\nTRISPIKE_PRECISE_END\n",
    )


def main() -> None:
    write_fits("log_form_fits.hpp", "", both_types(KIND_FORMS))
    split = f"inline constexpr float loop_split = {LOOP_SPLIT}F;\n\n"
    write_fits("loop_field_fits.hpp", split, both_types(LOOP_FORMS))
    write_fits("logarithm_fit.hpp", "", [logarithm_text()])
    reach = f"inline constexpr float gauss_tail_reach = {TAIL_REACH}F;\n\n"
    write_fits("coil_fits.hpp", reach, both_types(COIL_FORMS))


if __name__ == "__main__":
    main()
