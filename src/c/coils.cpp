// The sums over loops, segments and arcs of trispike_elliptic.h. A number is an array with a stride of 0, so
// each sum has one kernel.
#include <trispike/trispike_elliptic.h>

#include <trispike/coil.hpp>
#include <trispike/detail/backend/host_threads.hpp>

#include <span>
#include <vector>

#include "real_arrays.hpp"

namespace trispike::detail::c {
namespace {

using elliptic::CoilQuantity;

/// The checked arguments of one sum.
template <class Real>
class CoilCall {
 public:
  CoilCall(const char* function, std::span<const NamedArray> vectors, std::span<const NamedArray> numbers,
           const trispike_array* points, const NamedArray& result, const trispike_array* own)
      : function_(function) {
    check_outside_parallel_region(function);
    result_.read(function, result, true);
    read(points_, {"points", points}, true, points_);
    check_extents(result_, true, points_);
    auto part = parts_.begin();
    for (const NamedArray& vector : vectors) read(*part++, vector, true, parts_[0]);
    for (const NamedArray& number : numbers) read(*part++, number, false, parts_[0]);
    if (own != nullptr) read_own(*own);
  }

  /// The first `vectors` parts are vectors, and the others numbers.
  template <class Element, CoilQuantity quantity, int vectors, int... part>
  void sum(std::integer_sequence<int, part...> /*parts*/) const {
    const Index elements = parts_[0].operand.extent[0], points = points_.operand.extent[0];
    if (points == 0) return;
    const Kokkos::DefaultHostExecutionSpace exec;
    elliptic::launch_coil<quantity, Real>(
        function_, exec, elliptic::choose_coil_shape(elements, points),
        elliptic::coil_elements<Element>(elements,
                                         strided<const Real, (part < vectors ? 2 : 1)>(parts_[part])...),
        points, strided<const Real, 2>(points_),
        elliptic::Strided<const int64_t, 1>{own_.data(), {own_.size() > 1 ? 1 : 0}},
        strided<Real, 2>(result_));
    if constexpr (!host_launches_are_synchronous) exec.fence(function_);
  }

 private:
  template <class T, std::size_t rank>
  static elliptic::Strided<T, rank> strided(const RealArray<Real>& array) {
    elliptic::Strided<T, rank> result{array.data(), {}};
    for (std::size_t axis = 0; axis < rank; ++axis) result.strides[axis] = array.operand.stride[axis];
    return result;
  }

  void check_extents(const RealArray<Real>& array, bool has_vectors, const RealArray<Real>& leader) const {
    const Operand& own = array.operand;
    if (has_vectors ? own.rank != 2 : own.rank > 1)
      refuse(function_, array.name, " has rank ", own.rank,
             has_vectors ? ", but needs 2" : ", but needs 0 or 1");
    if (has_vectors && own.extent[1] != 3)
      refuse(function_, array.name, " has extents ", extents(own), ", but a vector has 3 components");
    if (own.rank > 0 && own.extent[0] != leader.operand.extent[0])
      refuse(function_, array.name, " has extents ", extents(own), ", but ", leader.name, " has ",
             extents(leader.operand));
  }

  void read(RealArray<Real>& input, const NamedArray& given, bool has_vectors,
            const RealArray<Real>& leader) const {
    input.read(function_, given, false);
    check_extents(input, has_vectors, leader);
    check_apart({function_, nullptr, result_.name}, result_.operand, input.name, input.operand);
  }

  void read_own(const trispike_array& own) {
    if (!is_integer_type(own.type))
      refuse(function_, "own holds ", facts_of(own.type).name, ", but needs integers of 32 or 64 bits");
    check_array(function_, "own", own, 0, 1, false);
    const Index count = size_of(own);
    if (own.rank == 1 && count != points_.operand.extent[0])
      refuse(function_, "own has ", count, " elements, but there are ", points_.operand.extent[0], " points");
    if (count > 0 && own.data == nullptr) refuse(function_, "own has no memory");
    own_.resize(count);
    for (Index i = 0; i < count; ++i) own_[i] = integer_at(own, i);
  }

  const char* function_;
  std::array<RealArray<Real>, 5> parts_;
  RealArray<Real> points_, result_;
  std::vector<int64_t> own_{-1};  ///< One for each point, or one for all
};

template <template <class> class Element, CoilQuantity quantity, int vectors, int numbers>
int sum(const char* function, const NamedArray (&given_vectors)[vectors],
        const NamedArray (&given_numbers)[numbers], const trispike_array* points, const NamedArray& result,
        const trispike_array* own) {
  return in_precision_of(function, result, [&]<class Real>(Real) {
    CoilCall<Real>(function, given_vectors, given_numbers, points, result, own)
        .template sum<Element<Real>, quantity, vectors>(std::make_integer_sequence<int, vectors + numbers>());
  });
}

}  // namespace
}  // namespace trispike::detail::c

using trispike::detail::c::sum;
using namespace trispike::detail::elliptic;
using Array = const trispike_array*;

int trispike_coil_field(Array centres, Array axes, Array radii, Array currents, Array points, Array field,
                        Array own) {
  return sum<CoilLoop, CoilQuantity::Field>(__func__, {TRISPIKE_NAMED(centres), TRISPIKE_NAMED(axes)},
                                            {TRISPIKE_NAMED(radii), TRISPIKE_NAMED(currents)}, points,
                                            TRISPIKE_NAMED(field), own);
}

int trispike_coil_vector_potential(Array centres, Array axes, Array radii, Array currents, Array points,
                                   Array potential, Array own) {
  return sum<CoilLoop, CoilQuantity::Potential>(__func__, {TRISPIKE_NAMED(centres), TRISPIKE_NAMED(axes)},
                                                {TRISPIKE_NAMED(radii), TRISPIKE_NAMED(currents)}, points,
                                                TRISPIKE_NAMED(potential), own);
}

int trispike_wire_field(Array starts, Array ends, Array currents, Array points, Array field, Array own) {
  return sum<CoilSegment, CoilQuantity::Field>(__func__, {TRISPIKE_NAMED(starts), TRISPIKE_NAMED(ends)},
                                               {TRISPIKE_NAMED(currents)}, points, TRISPIKE_NAMED(field),
                                               own);
}

int trispike_wire_vector_potential(Array starts, Array ends, Array currents, Array points, Array potential,
                                   Array own) {
  return sum<CoilSegment, CoilQuantity::Potential>(__func__, {TRISPIKE_NAMED(starts), TRISPIKE_NAMED(ends)},
                                                   {TRISPIKE_NAMED(currents)}, points,
                                                   TRISPIKE_NAMED(potential), own);
}

int trispike_arc_field(Array centres, Array axes, Array starts, Array angles, Array currents, Array points,
                       Array field, Array own) {
  return sum<CoilArc, CoilQuantity::Field>(
      __func__, {TRISPIKE_NAMED(centres), TRISPIKE_NAMED(axes), TRISPIKE_NAMED(starts)},
      {TRISPIKE_NAMED(angles), TRISPIKE_NAMED(currents)}, points, TRISPIKE_NAMED(field), own);
}

int trispike_arc_vector_potential(Array centres, Array axes, Array starts, Array angles, Array currents,
                                  Array points, Array potential, Array own) {
  return sum<CoilArc, CoilQuantity::Potential>(
      __func__, {TRISPIKE_NAMED(centres), TRISPIKE_NAMED(axes), TRISPIKE_NAMED(starts)},
      {TRISPIKE_NAMED(angles), TRISPIKE_NAMED(currents)}, points, TRISPIKE_NAMED(potential), own);
}
