// Gives operands the types that the C++ interface takes, for a scalar and an execution space that are chosen
// at run time.
#pragma once

#include <cstring>
#include <trispike/detail/plan/plan_state.hpp>

#include "gpu.hpp"
#include "objects.hpp"

namespace trispike::detail::c {

/// Returns body(exec, Scalar()).
template <class Result, class Exec, class Body>
Result with_scalar(const char* function, const Exec& exec, int scalar, const Body& body) {
  const auto with = [&]<class Scalar>([[maybe_unused]] Scalar zero) -> Result {
    if constexpr (is_built<Scalar>) {
      return body(exec, zero);
    } else {
      refuse(function,
             "this library was built without that scalar type; add it to the CMake option TriSpike_SCALARS");
    }
  };
  if (scalar == TRISPIKE_FLOAT) return with(float());
  if (scalar == TRISPIKE_DOUBLE) return with(double());
  if (scalar == TRISPIKE_COMPLEX_FLOAT) return with(Kokkos::complex<float>());
  return with(Kokkos::complex<double>());
}

/// Calls with_scalar() on the instance that the settings name, for an object that keeps that instance.
template <class Result, class Body>
Result with_types(const char* function, const Settings& settings, const Body& body) {
  const int scalar = settings.target.scalar;
  if (!settings.target.on_device)
    return with_scalar<Result>(function, Kokkos::DefaultHostExecutionSpace(), scalar, body);
  return with_scalar<Result>(function, instance_for(function, settings.stream), scalar, body);
}

/// Calls body(A) with a matrix that the C++ interface takes.
template <class Body>
auto with_matrix(const AnyMatrix& matrix, const Body& body) {
  if constexpr (has_wide) {
    if (matrix.is_wide()) return body(ErasedWide{{}, matrix.wide()});
  }
  return body(ErasedTridiagonal<>{{}, matrix.tridiagonal()});
}

/// Calls body(rhs) with f, or with its product with B if there is one.
template <class Body>
void with_rhs(const AnyMatrix* B, const Operand& f, const Body& body) {
  if (B == nullptr) return body(f);
  with_matrix(*B, [&]<class Matrix>(const Matrix& erased) { body(Product<Matrix>{erased, f}); });
}

inline Shape shape_for(const CallNames& names, const AnyMatrix& A, const Operand& x, const Options& options) {
  return A.is_wide() ? checked_shape(names, A.wide(), x, options)
                     : checked_shape(names, A.tridiagonal(), x, options);
}

template <class View>
StatusSpan span_of(const View& statuses) {
  return {statuses.data(), statuses.size()};
}

template <class Exec>
class TypedReader final : public Reader {
 public:
  explicit TypedReader(const Exec& exec) : exec_(exec) {}

  /// A reader that can log. On a GPU that needs memory, which no solve may allocate.
  static std::unique_ptr<Reader> with_log(const Exec& exec) {
    auto reader = std::make_unique<TypedReader>(exec);
    if constexpr (!runs_on_host<Exec>)
      reader->tally_ = zeroed_items<FailureTally>("trispike::failures", exec, 1);
    return reader;
  }

  Report summarise(StatusSpan statuses) const override {
    return Reporter<Exec>::summarise(exec_, statuses.data(), static_cast<Index>(statuses.size()));
  }

  void copy_to_host(void* to, const void* from, std::size_t bytes) const override {
    if constexpr (runs_on_host<Exec> && host_launches_are_synchronous) {
      std::memcpy(to, from, bytes);
    } else {
      Kokkos::deep_copy(
          exec_, Kokkos::View<char*, Kokkos::HostSpace>(static_cast<char*>(to), bytes),
          Kokkos::View<const char*, typename Exec::memory_space>(static_cast<const char*>(from), bytes));
      exec_.fence("trispike::report");
    }
  }

  void log(StatusSpan statuses, int64_t solve) override {
    Reporter<Exec>::add(exec_, statuses.data(), static_cast<Index>(statuses.size()), solve, tally());
  }

  trispike_report take_log() override {
    FailureTally taken;
    copy_to_host(&taken, tally(), sizeof taken);
    if constexpr (runs_on_host<Exec>) {
      tally_ = {};
    } else {
      fill_items(exec_, tally_, {});
    }
    return report_of(taken.report(), taken.first_solve);
  }

 private:
  FailureTally* tally() {
    if constexpr (runs_on_host<Exec>) {
      return &tally_;
    } else {
      return tally_.data();
    }
  }

  Exec exec_;
  /// On the host the tally is not a View, since the threads of a parallel region would take turns
  /// to free Views.
  std::conditional_t<runs_on_host<Exec>, FailureTally,
                     Kokkos::View<FailureTally*, typename Exec::memory_space>>
      tally_;
};

}  // namespace trispike::detail::c
