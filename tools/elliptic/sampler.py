"""Random arguments for the reference tables, crowded where the functions are hard to compute."""

import math
import random
import struct

Arguments = tuple[float, ...]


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

    def sign(self) -> float:
        return self.pick(-1, 1)

    def amplitude(self) -> float:
        near_quarter_turn = self.pick(1, 1, 2, 3) * math.pi / 2 + self.sign() * self.power(-self.digits, 0)
        wide = self.pick(self.power(-60, 0), self.power(0, 60))
        return self.sign() * self.pick(self.uniform(0, 1.57), self.uniform(0, 7), near_quarter_turn, wide)

    def before_pole(self) -> Arguments:
        """k, nu > 1 and phi."""
        nu = 1 + self.power(-8, 30)
        fraction = self.pick(self.uniform(), 1 - self.power(8 - self.digits, 0))
        return self.modulus(), nu, self.sign() * fraction * math.asin(nu**-0.5)

    def carlson(self, count: int) -> Arguments:
        span = self.pick(0.1, 2, 20, 0.6 * self.exponents)
        return (
            self.pick(0, 1, 1) * self.power(-span, span),
            *(self.power(-span, span) for _ in range(count - 1)),
        )

    def principal_rj(self) -> Arguments:
        span = self.pick(1, 4, 20)
        x, y, z, p = (self.power(-span, span) for _ in range(4))
        return self.pick(0, x, x), y, z, -p

    def parameter(self) -> float:
        return self.pick(
            self.uniform(-1, 1), self.near_one(), -self.power(-30, 30), -self.power(0, self.exponents)
        )

    def loop_pair(self) -> Arguments:
        a, current, r, z = self.loop()
        return a, current, r, self.uniform(-2, 2), z

    def solenoid(self) -> Arguments:
        a, current, r, z = self.loop()
        length = a * self.pick(self.power(-3, 3), self.power(-20, 20))
        r = self.pick(r, r, a * self.uniform(0, 4), a + length * self.uniform(0, 2), 0)
        return a, length, current, r, self.pick(z, z + length / 2, length * self.uniform(-2, 2))

    def placed_loop(self) -> Arguments:
        """Centre, axis, radius, current and point."""
        a = self.power(-4, 4)
        r = self.pick(0, 1, 1, self.uniform(0, 3))
        offset, angle = (
            self.pick(self.power(-12, 2), self.power(-2, 2), self.power(0, 30)),
            self.uniform(0, 7),
        )
        r, z = a * (r + offset * math.cos(angle) * (r > 0)), a * offset * math.sin(angle)
        centre = [a * self.uniform(-2, 2) for _ in range(3)]
        tilt, turn, size = self.uniform(0, 3), self.uniform(0, 7), self.power(-8, 8)
        axis = [math.sin(tilt) * math.cos(turn), math.sin(tilt) * math.sin(turn), math.cos(tilt)]
        outward = [-math.sin(turn), math.cos(turn), 0]
        point = [c + z * n + r * e for c, n, e in zip(centre, axis, outward, strict=True)]
        return (*centre, *(size * n for n in axis), a, self.uniform(-2, 2), *point)

    def rounded(self, value: float) -> float:
        return to_float(value) if self.single else value

    def up_to(self, limit: float) -> float:
        """An amplitude of either sign, which stays below the limit when it is rounded."""
        return self.sign() * limit * self.pick(self.uniform(), 1 - self.power(3 - self.digits, 0))

    def above_one(self) -> float:
        excess = self.pick(
            self.power(1 - self.digits, 0), self.power(-2, 6), self.power(0, self.exponents / 2)
        )
        return self.rounded(1 + excess)

    def large_modulus(self) -> Arguments:
        """k with |k| > 1, and phi before the turning point."""
        k = self.above_one()
        return self.sign() * k, self.up_to(math.atan2(1, math.sqrt(k - 1) * math.sqrt(k + 1)))

    def any_parameter(self) -> Arguments:
        """m and phi."""
        if self.pick(0, 1, 1):
            return self.parameter(), self.amplitude()
        m = self.above_one()
        return m, self.up_to(math.atan2(1, math.sqrt(m - 1)))

    def with_characteristic(self, parameter: float, phi: float) -> Arguments:
        before_pole = self.uniform(0, 0.99) / max(math.sin(phi) ** 2, 2.0**-100) if abs(phi) < 1.5 else 0
        return parameter, self.pick(self.nu(), self.nu(), -self.power(-3, 6), before_pole), phi

    def direction(self) -> list[float]:
        z, turn = self.uniform(-1, 1), self.uniform(0, 7)
        return [math.sqrt(1 - z * z) * math.cos(turn), math.sqrt(1 - z * z) * math.sin(turn), z]

    def displaced(self, position: list[float], size: float) -> list[float]:
        distance = size * self.pick(self.power(-14, 0), self.power(-2, 2), self.power(0, 24))
        return [x + distance * e for x, e in zip(position, self.direction(), strict=True)]

    def segment(self) -> Arguments:
        """Start, end, current, and a point near the wire, near its extension or far away."""
        length, along = self.power(-4, 4), self.direction()
        start = [length * self.uniform(-2, 2) for _ in range(3)]

        def at(t: float) -> list[float]:
            return [x + t * length * e for x, e in zip(start, along, strict=True)]

        place = self.pick(0, 1, self.uniform(), self.sign() * self.power(0, 10))
        return (*start, *at(1), self.uniform(-2, 2), *self.displaced(at(place), length))

    def arc(self) -> Arguments:
        """Centre, axis, start, angle, current, and a point near the circle, near the axis or far away."""
        a, axis, turn = self.power(-4, 4), self.direction(), self.uniform(0, 7)
        first = [-axis[1] / math.hypot(*axis[:2]), axis[0] / math.hypot(*axis[:2]), 0]
        second = [axis[i] * first[j] - axis[j] * first[i] for i, j in ((1, 2), (2, 0), (0, 1))]
        centre = [a * self.uniform(-2, 2) for _ in range(3)]

        def at(r: float, t: float) -> list[float]:
            x, y = r * math.cos(turn + t), r * math.sin(turn + t)
            return [c + x * e + y * f for c, e, f in zip(centre, first, second, strict=True)]

        nearly_closed = 2 * math.pi - self.power(-16, 0)
        angle = self.sign() * self.pick(
            self.uniform(0, 6.3), self.uniform(0, 15), self.power(-20, 0), nearly_closed
        )
        place = at(self.pick(0, a, a, a), self.pick(0, angle, angle * self.uniform(), self.uniform(0, 7)))
        return (
            *centre,
            *(3 * n for n in axis),
            *at(a, 0),
            angle,
            self.uniform(-2, 2),
            *self.displaced(place, a),
        )

    def section(self) -> Arguments:
        """Inner radius, outer radius and length."""
        outer = self.power(-4, 4)
        inner = outer * self.pick(self.uniform(), 1 - self.power(-13, 0), self.power(-10, 0))
        return inner, outer, outer * self.pick(self.power(-3, 2), self.power(-13, 10))

    def thick_coil(self) -> Arguments:
        inner, outer, length = map(self.rounded, self.section())
        near_face = 1 + self.sign() * self.power(-40, 0)
        within = self.uniform(inner, outer)
        r = self.pick(within, within, inner * near_face, outer * near_face, outer * self.power(-8, 8))
        z = length / 2 * self.pick(self.uniform(), 1, 1 + self.sign() * self.power(-40, 0), self.power(0, 12))
        return inner, outer, length, self.uniform(-2, 2), r, self.sign() * z
