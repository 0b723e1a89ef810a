// Without the flags of TriSpike::trispike, GCC 12 passes {1, 1, 1, 1} here when it optimises for AVX-512.

struct Extents {
  long first, second, third, fourth;
};

int main() {
  long (*const volatile sum_of)(Extents) = [](Extents e) { return e.first + e.second + e.third + e.fourth; };
  return sum_of({1, 1, 0, 0}) == 2 ? 0 : 1;
}
