"""Reference values from textbook formulas. The caller sets enough digits to absorb their cancellation."""

from collections.abc import Callable

from mpmath import mp, mpf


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


def incomplete_third_kind(m: mpf, nu: mpf, phi: mpf) -> mpf:
    turns = mp.nint(phi / mp.pi)
    s, c = mp.sin(phi - turns * mp.pi), mp.cos(phi)
    x, y = c**2, 1 - m * s**2
    part = s * mp.elliprf(x, y, 1) + nu * s**3 * mp.elliprj(x, y, 1, 1 - nu * s**2) / 3
    return part + 2 * turns * cel(mp.sqrt(1 - m), 1 - nu, 1, 1) if turns else part


def carlson_rj(x: mpf, y: mpf, z: mpf, p: mpf) -> list[mpf]:
    """RJ, and the size that its error is measured against."""
    if p > 0:
        return [mp.elliprj(x, y, z, p)] * 2
    # The principal value is the real part of the limit from either side of the cut.
    value = mp.elliprj(x, y, z, mp.mpc(p, p * mp.eps**0.5), integration=0).real
    return [value, abs(value) + 3 * mp.elliprf(x, y, z) / (sorted([x, y, z])[1] - p)]


def derivative(function: Callable[[mpf], mpf], x: mpf, scale: mpf) -> mpf:
    step = scale * mpf(10) ** -20
    return (function(x + step) - function(x - step)) / (2 * step)


def kind_derivatives(k: mpf) -> list[mpf]:
    scale = min(abs(k), 1 - abs(k))
    return [derivative(lambda x: mp.ellipk(x**2), k, scale), derivative(lambda x: mp.ellipe(x**2), k, scale)]


def loop_flux(a: mpf, current: mpf, r: mpf, z: mpf) -> mpf:
    far = (a + r) ** 2 + z**2
    m = 4 * a * r / far
    return current * mp.sqrt(far) * ((1 - m / 2) * mp.ellipk(m) - mp.ellipe(m))


def flux_and_potential(a: mpf, current: mpf, r: mpf, z: mpf) -> list[mpf]:
    flux = loop_flux(a, current, r, z)
    return [flux, flux / (2 * mp.pi * r)]


def loop_gradient(a: mpf, current: mpf, r: mpf, z: mpf) -> list[mpf]:
    """dH_r/dr, dH_r/dz, dH_z/dr and dH_z/dz, each by a difference. The formula for H holds for r < 0 too."""
    gap = mp.hypot(a - r, z)

    def both(i: int) -> list[mpf]:
        return [
            derivative(lambda x: loop_field(a, current, x, z)[i], r, gap),
            derivative(lambda x: loop_field(a, current, r, x)[i], z, gap),
        ]

    return both(0) + both(1)


def loop_force(a: mpf, first_current: mpf, b: mpf, second_current: mpf, z: mpf) -> mpf:
    """The derivative of the energy at fixed currents."""
    return second_current * derivative(lambda x: loop_flux(a, first_current, b, x), z, abs(z))


def solenoid_field(a: mpf, length: mpf, current: mpf, r: mpf, z: mpf) -> list[mpf]:
    """The integral of the loop's field along the sheet, in terms of K, E and Pi."""

    def antiderivative(height: mpf) -> mp.matrix:
        beta = mp.hypot(a + r, height)
        kc, gamma = mp.hypot(a - r, height) / beta, (a - r) / (a + r)
        third = gamma * cel(kc, gamma**2, 1, 1) if gamma else 0
        potential = loop_flux(a, 1, r, height) / (2 * mp.pi * r) if r else 0
        return mp.matrix([-potential, height / (2 * mp.pi * beta) * (cel(kc, 1, 1, 1) + third)])

    return list(current / length * (antiderivative(z + length / 2) - antiderivative(z - length / 2)))


def placed_loop(*arguments: mpf) -> list[mpf]:
    """From centre, axis, radius, current and point: H, A, and the point's distance from the wire."""
    centre, axis, point = (mp.matrix(arguments[i : i + 3]) for i in (0, 3, 8))
    a, current = arguments[6:8]
    n = axis / mp.norm(axis)
    z = mp.fdot(n, point - centre)
    outward = point - centre - z * n
    r = mp.norm(outward)
    radial, axial = loop_field(a, current, r, z)
    if r == 0:
        return [*(axial * n), 0, 0, 0, mp.hypot(a, z)]
    e = outward / r
    around = mp.matrix([n[i] * e[j] - n[j] * e[i] for i, j in ((1, 2), (2, 0), (0, 1))])
    potential = flux_and_potential(a, current, r, z)[1]
    return [*(radial * e + axial * n), *(potential * around), mp.hypot(a - r, z)]
