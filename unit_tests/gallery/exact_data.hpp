// Inputs that are the same on every machine, and a hash of the bits of an answer.
#pragma once

#include <bit>
#include <cstdint>
#include <random>

#include "system.hpp"

namespace gallery {

/// Multiples of 2^-20 within `spread` of `centre`, both of which are small multiples of 1/4. A complex kind
/// gets an imaginary part too, unless `real` is set.
inline Vector exact_vector(long n, Kind kind, std::uint64_t seed, double centre, double spread,
                           bool real = false) {
  std::mt19937_64 random(seed);
  const auto part = [&] { return spread * (static_cast<double>(random() >> 45) * 0x1p-18 - 1); };
  Vector values(n);
  for (Number& value : values) {
    value.real(centre + part());
    if (kind.complex && !real) value.imag(part());
  }
  return values;
}

/// An M-matrix that is dominant, but for the rows from `first_wild` on, which are random.
inline System exact_system(long n, Kind kind, std::uint64_t seed, long first_wild) {
  System system{exact_vector(n, kind, seed, -1, 0.25, true),
                exact_vector(n, kind, seed + 1, 3, 0.25),
                exact_vector(n, kind, seed + 2, -1, 0.25, true),
                exact_vector(n, kind, seed + 3, 0, 1),
                {}};
  const Vector wild = exact_vector(n, kind, seed + 4, 0, 2);
  for (long i = first_wild; i < n; ++i) system.b[i] = wild[i];
  return system;
}

/// The FNV-1a hash of the numbers' bits, a word at a time, with the high bits folded back in.
class BitHash {
 public:
  void add(const Vector& values) {
    for (const Number value : values) {
      for (const double part : {value.real(), value.imag()}) {
        hash_ = (hash_ ^ std::bit_cast<std::uint64_t>(part)) * 0x100000001b3;
        hash_ ^= hash_ >> 32;
      }
    }
  }
  std::uint64_t value() const { return hash_; }

 private:
  std::uint64_t hash_ = 0xcbf29ce484222325;
};

}  // namespace gallery
