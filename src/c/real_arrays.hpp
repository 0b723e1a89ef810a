// The arguments of the elliptic integrals and of the coils: real arrays on the host, or numbers.
#pragma once

#include <arguments/refusals.hpp>
#include <trispike/detail/backend/float_modes.hpp>
#include <trispike/detail/views/type_checks.hpp>

#include "operands.hpp"

namespace trispike::detail::c {

/// The library has these calls in each precision that it has a solver for.
template <class Real>
inline constexpr bool has_precision = is_built<Real> || is_built<Kokkos::complex<Real>>;

#define TRISPIKE_NAMED(array) \
  { #array, array }

struct NamedArray {
  const char* name;
  const trispike_array* array;
};

/// A checked argument. A number has rank 0, and so strides of 0.
template <class Real>
class RealArray {
 public:
  RealArray() = default;
  RealArray(const RealArray&) = delete;
  RealArray& operator=(const RealArray&) = delete;

  /// An input that is a number may have any real or integer type, and is read now.
  void read(const char* function, const NamedArray& given, bool is_result) {
    constexpr int type = std::is_same_v<Real, float> ? TRISPIKE_FLOAT : TRISPIKE_DOUBLE;
    name = given.name;
    const trispike_array& array = dereferenced(function, name, given.array);
    if (array.rank != 0) {
      operand = vector_of(function, name, array, {type, false});
      check_has_memory({function}, name, operand);
      if (is_result && overlaps_itself(operand))
        refuse(function, name, " ", placement(operand), " overlaps itself");
      return;
    }
    if (is_result ? array.type != type : !is_real_type(array.type) && !is_integer_type(array.type))
      refuse(function, name, " holds ", facts_of(array.type).name, ", but needs ", facts_of(type).name);
    check_array(function, name, array, 0, 0, false);
    if (array.data == nullptr) refuse(function, name, " is a number, but has no memory");
    operand = {is_result ? array.data : &number_, sizeof(Real)};
    if (is_result) return;
    const DefaultFloatModes modes(array);
    number_ =
        modes.computed_here(array.type == TRISPIKE_FLOAT    ? static_cast<Real>(*elements_of<float>(array))
                            : array.type == TRISPIKE_DOUBLE ? static_cast<Real>(*elements_of<double>(array))
                                                            : static_cast<Real>(integer_at(array, 0)));
  }

  Real* data() const { return static_cast<Real*>(const_cast<void*>(operand.data)); }

  const char* name = nullptr;
  Operand operand;

 private:
  Real number_ = 0;
};

/// Runs a call, as body(Real()) for the precision of its result, and returns its code.
template <class Body>
int in_precision_of(const char* function, const NamedArray& result, const Body& body) {
  return while_running(function, [&] {
    const int type = dereferenced(function, result.name, result.array).type;
    if (!is_real_type(type))
      refuse(function, result.name, " holds ", facts_of(type).name, ", but needs real numbers");
    const auto in = [&]<class Real>([[maybe_unused]] Real zero) {
      if constexpr (has_precision<Real>) {
        body(zero);
      } else {
        refuse(function,
               "this library was built without that precision; add it to the CMake option TriSpike_SCALARS");
      }
    };
    if (type == TRISPIKE_FLOAT) in(float());
    if (type == TRISPIKE_DOUBLE) in(double());
    return TRISPIKE_OK;
  });
}

}  // namespace trispike::detail::c
