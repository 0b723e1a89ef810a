"""Reference values for segments, arcs and windings, from the Biot-Savart law and Neumann's integral."""

import functools
import math
from collections.abc import Callable, Iterable

from mpmath import mp, mpf

QUADRATURE_DIGITS = 40


def cross(x: mp.matrix, y: mp.matrix) -> mp.matrix:
    return mp.matrix([x[i] * y[j] - x[j] * y[i] for i, j in ((1, 2), (2, 0), (0, 1))])


def segment(*arguments: mpf) -> list[mpf]:
    """From start, end, current and point: H, A, the distance from the wire, and the bounds' scale S."""
    start, end, point = (mp.matrix(arguments[i : i + 3]) for i in (0, 3, 7))
    strength = arguments[6] / (4 * mp.pi)
    along = (end - start) / mp.norm(end - start)
    first, last = mp.fdot(along, start - point), mp.fdot(along, end - point)
    normal = cross(along, point - start)
    h = max(mp.norm(normal), abs(first) * mp.eps**0.25)
    field = normal * (last / mp.hypot(last, h) - first / mp.hypot(first, h)) / h**2
    potential = along * (mp.asinh(last / h) - mp.asinh(first / h))
    scale = (mp.atan(last / h) - mp.atan(first / h)) / h
    gap = mp.hypot(h, max(first, -last, 0))
    return [*(strength * field), *(strength * potential), gap, abs(strength) * scale]


def arc(*arguments: mpf) -> list[mpf]:
    """From centre, axis, start, angle, current and point: the same as for a segment, by quadrature."""
    centre, axis, start, point = (mp.matrix(arguments[i : i + 3]) for i in (0, 3, 6, 11))
    angle, strength = abs(arguments[9]), arguments[10] / (4 * mp.pi)
    n = mp.sign(arguments[9]) * axis / mp.norm(axis)
    centre += mp.fdot(n, start - centre) * n
    a = mp.norm(start - centre)
    outward = (start - centre) / a
    frame = [outward, cross(n, outward), n]
    x, y, z = (mp.fdot(e, point - centre) for e in frame)

    @functools.cache
    def integrands(t: mpf) -> list[mpf]:
        cos, sin = mp.cos_sin(t)
        d = mp.sqrt((x - a * cos) ** 2 + (y - a * sin) ** 2 + z**2)
        field = [z * cos / d**3, z * sin / d**3, (a - x * cos - y * sin) / d**3]
        return [*field, -sin / d, cos / d, 1 / d**2]

    # The integrands peak at the ends, and wherever the arc passes the point's azimuth.
    passes = (mp.atan2(y, x) + j * mp.pi for j in range(int(angle / mp.pi) + 2))
    peaks = [mpf(0), *(t for t in passes if 0 < t < angle), angle]
    gap = min(integrands(t)[5] ** -0.5 for t in peaks)
    with mp.workdps(QUADRATURE_DIGITS):
        # mpmath's tolerance is absolute, so each integrand is scaled to a size near 1.
        sizes = [angle / (gap * max(gap, a))] * 3 + [angle / max(gap, a)] * 2 + [angle / gap**2]

        def integral(i: int) -> mpf:
            return a * sizes[i] * mp.quad(lambda t: integrands(t)[i] / sizes[i], peaks, maxdegree=9)

        sums = [integral(i) for i in range(6)]
    field = sums[0] * frame[0] + sums[1] * frame[1] + sums[2] * frame[2]
    potential = sums[3] * frame[0] + sums[4] * frame[1]
    return [*(strength * field), *(strength * potential), gap, abs(strength) * sums[5]]


def thick_coil_field(inner: mpf, outer: mpf, length: mpf, current: mpf, r: mpf, z: mpf) -> list[mpf]:
    """The integrals over the section are elementary, which leaves one over the azimuth."""

    @functools.cache
    def integrands(phi: mpf) -> mp.matrix:
        with mp.workdps(2 * QUADRATURE_DIGITS):
            cos, sin = mp.cos_sin(phi)
            h, total = r * sin, mp.matrix(2, 1)
            for a, a_sign in ((inner, -1), (outer, 1)):
                for zeta, z_sign in ((z - length / 2, -1), (z + length / 2, 1)):
                    u = a - r * cos
                    d = mp.norm([u, h, zeta])
                    across = mp.asinh(u / mp.hypot(zeta, h)) if zeta or h else 0
                    axial = zeta * across
                    if h:
                        axial -= h * mp.atan(u * zeta / (h * d)) + r * cos * mp.asinh(zeta / mp.hypot(u, h))
                    total += a_sign * z_sign * mp.matrix([-cos * (d + r * cos * across), axial])
            return total * outer / ((outer - inner) * length)

    def integral(i: int) -> mpf:
        return mp.quad(lambda phi: integrands(phi)[i], [0, 1e-6, 1e-2, mp.pi], maxdegree=7)

    with mp.workdps(QUADRATURE_DIGITS):
        return [current / (2 * mp.pi * outer) * integral(i) for i in (0, 1)]


def solenoid_inductance(a: mpf, length: mpf, turns: mpf) -> list[mpf]:
    """Lorenz's formula."""
    m = 4 * a**2 / (4 * a**2 + length**2)
    bracket = ((2 * m - 1) * mp.ellipe(m) + (1 - m) * mp.ellipk(m)) / m**1.5 - 1
    return [turns**2 * 8 * a**3 / (3 * length**2) * bracket]


def tanh_sinh(density: int) -> list[tuple[float, float]]:
    """Nodes and weights for the mean over (0, 1), in double: mpmath is too slow in three dimensions."""
    rule = []
    for j in range(-7 * density // 2, 7 * density // 2 + 1):
        u = math.pi / 2 * math.sinh(j / density)
        weight = math.pi / 4 * math.cosh(j / density) / math.cosh(u) ** 2 / density
        rule.append((1 / (1 + math.exp(-2 * u)), weight))
    return rule


def mean(function: Callable[[float], float], rule: Iterable[tuple[float, float]]) -> float:
    return math.fsum(weight * function(node) for node, weight in rule)


def thick_coil_inductance(*arguments: mpf) -> list[mpf]:
    """From the radii, length and turns. Neumann's integral is elementary along the axis."""
    inner, outer, length, turns = map(float, arguments)
    rule = tanh_sinh(16)
    azimuths = [(math.sin(math.pi * t / 2), w * math.sin(math.pi * t) ** 2) for t, w in tanh_sinh(48)]

    def sheets(b: float, gap: float) -> float:
        a = b + gap
        chords = ((math.hypot(gap, 2 * math.sqrt(a * b) * sine), weight) for sine, weight in azimuths)
        return (
            2
            * math.pi
            * (a * b) ** 2
            * math.fsum(w / (c * c * (math.hypot(length, c) + c)) for c, w in chords)
        )

    def at_gap(t: float) -> float:
        width = outer - inner
        return 2 * (1 - t) * mean(lambda s: sheets(inner + s * (1 - t) * width, t * width), rule)

    return [mpf(turns**2 * mean(at_gap, rule))]


def ring_inductance(radius: mpf, wire_radius: mpf) -> list[mpf]:
    """The mean mutual inductance of two filaments in the wire, to about nine digits."""
    x, rule = float(wire_radius / radius), tanh_sinh(5)

    def filaments(a: float, gap: float, z: float) -> float:
        m, g = math.hypot(2 * a + gap, z), math.hypot(gap, z)
        total, weight = 0.0, 1.0
        for _ in range(9):
            total += weight * (m - g) ** 2 / 4
            m, g, weight = (m + g) / 2, math.sqrt(m * g), 2 * weight
        return math.pi * total / (2 * m)

    def circle(count: int) -> list[tuple[float, float]]:
        return [(2 * math.pi * (j + 0.5) / count, 1 / count) for j in range(count)]

    def seen_from(rho: float, theta: float) -> float:
        """The second filament is placed by its direction and distance from the first."""

        def along(direction: float) -> float:
            turn = direction - theta
            reach = math.sqrt(1 - (rho * math.sin(turn)) ** 2) - rho * math.cos(turn)
            gap, z = x * reach * math.cos(direction), x * reach * math.sin(direction)
            a = 1 + x * rho * math.cos(theta)
            return 2 * reach**2 * mean(lambda t: t * filaments(a, t * gap, t * z), rule)

        return mean(along, circle(128))

    nodes, weights = mp.gauss_quadrature(5, "legendre")
    areas = [(float(node + 1) / 2, float(weight) / 2) for node, weight in zip(nodes, weights, strict=True)]
    return [radius * mean(lambda s: mean(lambda t: seen_from(math.sqrt(s), t), circle(12)), areas)]
