#include "host_calls.hpp"

#include <trispike/trispike.h>

#include <cstring>
#include <gallery/built_scalars.hpp>
#include <trispike/analysis.hpp>
#include <trispike/factorisation.hpp>
#include <trispike/in_kernel.hpp>
#include <trispike/multiply.hpp>
#include <trispike/solve.hpp>

namespace process {
namespace {

using trispike::Method;

/// The matrices are (1, d, 1), with d = 1, 0 and 4 in turn or with d = 1 for all. For even n that is not
/// 2 modulo 3, none is singular.
template <class Scalar>
class Batch : public HostCalls {
  using Real = trispike::detail::RealOf<Scalar>;
  using Table = Kokkos::View<Scalar**, Kokkos::LayoutStride, Kokkos::HostSpace>;
  static constexpr Real eps = std::numeric_limits<Real>::epsilon(), least = std::numeric_limits<Real>::min();

  /// The calls before `ring` give the exact solution.
  enum Call {
    pivoting,
    givens,
    spike_cr,
    plan,
    factorisation,
    analysis,
    from_c,
    ring,
    diffusion,
    product,
    in_kernel,
    overwriting,
    call_count
  };

 public:
  Batch(int n, int systems, bool interleaved, bool shared, bool tiny)
      : n_(n),
        systems_(systems),
        interleaved_(interleaved),
        unit_(tiny ? 2048 * least : 1),
        memory_(std::size_t{3 + call_count} * n * systems),
        off_(table(call_count, shared)),
        d_(table(call_count + 1, shared)),
        f_(table(call_count + 2)) {
    const auto exact = [&](int i) { return i < 0 || i == n ? Real(0) : unit_ * Real(1 + i % 7 / 1024.0); };
    for (int system = 0; system < systems; ++system) {
      const int own = shared ? 0 : system;
      const Real diagonal = own % 3 == 0 ? 1 : own % 3 == 1 ? 0 : 4;
      for (int i = 0; i < n; ++i) {
        off_(i, own) = 1;
        d_(i, own) = diagonal;
        f_(i, system) = exact(i - 1) + diagonal * exact(i) + exact(i + 1);
      }
    }
    Batch::run();
    EXPECT_EQ(failures_, 0);
    expected_ = memory_;
    for (int call = 0; call < ring; ++call) {
      const Table x = table(call);
      Real error = 0;
      for (int k = 0; k < n * systems; ++k) error = std::max(error, size(x(k % n, k / n) - exact(k % n)));
      EXPECT_LE(error, tolerance()) << "call " << call << ", n = " << n;
    }
  }

  void run() override {
    std::fill_n(memory_.begin(), call_count * n_ * systems_, Scalar(0));
    failures_ = 0;
    const Host exec;
    const auto A = trispike::tridiagonal(off_, d_, off_);
    const auto count = [&](const trispike::Report& report) { failures_ += report.failed; };
    count(trispike::solve(exec, A, f_, table(pivoting)));
    count(trispike::solve(exec, A, f_, table(givens), {.method = Method::Givens}));
    count(trispike::solve(exec, A, f_, table(spike_cr), {.method = Method::SpikeCR}));
    count(trispike::solve(exec, shifted(periodic(A), 5.1), f_, table(ring)));
    // If x is tiny, this constant is subnormal.
    count(trispike::solve(exec, trispike::diffusion(subnormal_, 0.3), f_, table(diffusion)));

    trispike::Plan planned(exec, A, f_);
    planned.solve(exec, A, f_, table(plan));
    count(planned.report(exec));
    trispike::Factorisation factors(exec, A, f_);
    factors.solve(exec, f_, table(factorisation));
    count(factors.report(exec));
    trispike::Analysis analyst(exec, A, f_);
    count(analyst.solve(exec, A, f_, table(analysis)));
    trispike::multiply(exec, trispike::tridiagonal(0.1, subnormal_, 1e-4), f_, table(product));
    solve_from_c();
    if constexpr (std::is_same_v<Scalar, double>) {
      if (n_ <= 100) solve_in_kernel();
    }
  }

  testing::AssertionResult agrees(bool bit_for_bit) const override {
    for (std::size_t k = 0; k < memory_.size(); ++k) {
      if (bit_for_bit ? memory_[k] == expected_[k] : size(memory_[k] - expected_[k]) <= tolerance()) continue;
      return testing::AssertionFailure() << "call " << k / n_ / systems_ << " with n = " << n_ << " gives "
                                         << memory_[k] << " for " << expected_[k];
    }
    return failures_ == 0 ? testing::AssertionSuccess()
                          : testing::AssertionFailure() << failures_ << " failed";
  }

 private:
  static Real size(const Scalar& value) {
    const Real modulus = Kokkos::abs(value);
    return std::isnan(modulus) ? std::numeric_limits<Real>::infinity() : modulus;
  }
  /// The condition numbers are about n.
  Real tolerance() const { return 30 * eps * static_cast<Real>(n_) * unit_; }

  Table table(int place, bool shared = false) {
    const Kokkos::LayoutStride layout(n_, interleaved_ ? systems_ : 1, shared ? 1 : systems_,
                                      interleaved_ ? 1 : n_);
    return Table(memory_.data() + place * n_ * systems_, layout);
  }

  void solve_from_c() {
    constexpr bool complex = !std::is_same_v<Scalar, Real>, single = sizeof(Real) == 4;
    constexpr int scalar = complex ? (single ? TRISPIKE_COMPLEX_FLOAT : TRISPIKE_COMPLEX_DOUBLE)
                                   : (single ? TRISPIKE_FLOAT : TRISPIKE_DOUBLE);
    const auto enqueue = std::get<scalar - TRISPIKE_FLOAT>(
        std::tuple{&trispike_senqueue, &trispike_denqueue, &trispike_cenqueue, &trispike_zenqueue});
    const auto row_stride = static_cast<int64_t>(f_.stride(0)),
               system_stride = static_cast<int64_t>(f_.stride(1));
    std::vector<int> statuses(systems_, TRISPIKE_SINGULAR);
    trispike_plan* own = nullptr;
    int code = trispike_plan_create(&own, scalar, n_, systems_, 0, nullptr);
    code |= trispike_plan_set_strides(own, TRISPIKE_F | TRISPIKE_X, row_stride, system_stride);
    code |= trispike_plan_set_strides(own, TRISPIKE_DL | TRISPIKE_D | TRISPIKE_DU, row_stride,
                                      d_.extent(1) > 1 ? system_stride : 0);
    code |= enqueue(own, off_.data(), d_.data(), off_.data(), f_.data(), table(from_c).data());
    code |= trispike_plan_wait(own, statuses.data());
    code |= trispike_plan_destroy(own);
    failures_ += code != TRISPIKE_OK || statuses != std::vector<int>(systems_, TRISPIKE_OK) ? 1 : 0;
  }

  void solve_in_kernel() {
    using Vector = Kokkos::View<Scalar*, Kokkos::HostSpace>;
    std::vector<Scalar> scratch(trispike::thread_scratch_bytes<Scalar>(n_));
    const trispike::Status stable = trispike::thread_solve(
        trispike::tridiagonal(off_, d_, off_), f_, table(in_kernel), Vector(scratch.data(), scratch.size()));
    std::vector<Scalar> dl(n_, 1), d(n_, 4), du(n_, 1);
    const Table x = table(overwriting);
    std::copy_n(f_.data(), f_.size(), x.data());
    const trispike::Status unpivoted = trispike::thread_solve_overwriting(
        trispike::tridiagonal(Vector(dl.data(), n_), Vector(d.data(), n_), Vector(du.data(), n_)), x);
    failures_ += stable != trispike::Status::Ok || unpivoted != trispike::Status::Ok ? 1 : 0;
  }

  int n_, systems_;
  bool interleaved_;
  Real unit_, subnormal_ = unit_ / 65536;
  std::vector<Scalar> memory_, expected_;
  Table off_, d_, f_;
  std::int64_t failures_ = 0;
};

template <class Scalar>
void add_batches(std::vector<std::unique_ptr<HostCalls>>& all, bool tiny) {
  const auto add = [&](int n, int systems, bool interleaved, bool shared) {
    all.push_back(std::make_unique<Batch<Scalar>>(n, systems, interleaved, shared, tiny));
  };
  add(4, 3, false, false);
  add(72, 70, true, false);
  add(10, 300, true, true);
  add(2100, 3, false, false);
}

}  // namespace

std::vector<std::unique_ptr<HostCalls>> every_path(bool tiny) {
  std::vector<std::unique_ptr<HostCalls>> all;
  gallery::for_each_built_scalar([&]<class Scalar>() { add_batches<Scalar>(all, tiny); });
  return all;
}

}  // namespace process
