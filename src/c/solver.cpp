#include "solver.hpp"

#include <trispike/detail/plan/plan_state.hpp>
#include <trispike/detail/views/type_checks.hpp>

#include "errors.hpp"
#include "gpu.hpp"

namespace trispike::detail::c {
namespace {

template <class Exec, class Scalar>
class TypedSolver : public Solver {
 public:
  TypedSolver(const Exec& exec, const Shape& checked)
      : exec_(exec), state_(exec, checked, Statuses::kept_private) {
    shape = checked;
    TeamScratch<Exec>::reserve(exec);
  }

  void enqueue(const MatrixOperands& matrix, const Operand& f, const Operand& x) const override {
    state_.enqueue(exec_, Indexing(shape, x), matrix, NoFunctors{}, f, x);
  }

  void enqueue([[maybe_unused]] const WideOperands& matrix, [[maybe_unused]] const Operand& f,
               [[maybe_unused]] const Operand& x) const override {
    if constexpr (has_wide) state_.enqueue(exec_, Indexing(shape, lines_of(shape, x)), matrix, f, x);
  }

  Report wait(int* statuses) const override {
    const Kokkos::View<int*, typename Exec::memory_space> own(reinterpret_cast<int*>(state_.status.data()),
                                                              state_.status.size());
    if (statuses != nullptr && runs_on_calling_thread<Exec>()) {
      std::copy_n(own.data(), own.size(), statuses);
    } else if (statuses != nullptr) {
      Kokkos::deep_copy(exec_, Kokkos::View<int*, Kokkos::HostSpace>(statuses, own.size()), own);
    }
    return state_.report(exec_);
  }

 private:
  Exec exec_;
  PlanState<Exec, Scalar> state_;
};

template <class Scalar, class Exec>
std::unique_ptr<Solver> make_typed([[maybe_unused]] const char* function, [[maybe_unused]] const Exec& exec,
                                   [[maybe_unused]] const Shape& shape) {
  if constexpr (is_built<Scalar>) {
    return std::make_unique<TypedSolver<Exec, Scalar>>(exec, shape);
  } else {
    refuse(function,
           "this library was built without that scalar type; add it to the CMake option TriSpike_SCALARS");
  }
}

template <class Exec>
std::unique_ptr<Solver> make_on(const char* function, const Exec& exec, int scalar, const Shape& shape) {
  if (scalar == TRISPIKE_FLOAT) return make_typed<float>(function, exec, shape);
  if (scalar == TRISPIKE_DOUBLE) return make_typed<double>(function, exec, shape);
  if (scalar == TRISPIKE_COMPLEX_FLOAT) return make_typed<Kokkos::complex<float>>(function, exec, shape);
  return make_typed<Kokkos::complex<double>>(function, exec, shape);
}

}  // namespace

const bool has_device = !runs_on_host<Kokkos::DefaultExecutionSpace>;

std::unique_ptr<Solver> make_solver(const char* function, int scalar, const Shape& shape, bool on_device,
                                    void* stream) {
  if (on_device && !has_device)
    refuse(function, "flags has TRISPIKE_DEVICE, but this library was built without a GPU");
  if (on_device) return make_on(function, instance_for(function, stream), scalar, shape);
  if (stream != nullptr) refuse(function, "stream must be NULL, except with TRISPIKE_DEVICE");
  return make_on(function, Kokkos::DefaultHostExecutionSpace(), scalar, shape);
}

}  // namespace trispike::detail::c
