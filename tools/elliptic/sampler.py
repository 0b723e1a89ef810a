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
