// The two attempts of a CPU's engine at a whole chain, for one system and without its panels.
#include <trispike/detail/algebra/exchanging_sweep.hpp>
#include <trispike/detail/core/entries.hpp>
#include <trispike/detail/plan/lone_chain.hpp>

namespace trispike::detail {
namespace {

/// Calls step(k, a, b, c, f) for each row, until it returns false. Returns whether it took all rows.
template <class Scalar, class Step>
[[gnu::always_inline]] inline bool for_each_row(const LoneChain<Scalar>& chain, const Step& step) {
  for (int k = 0; k < chain.rows; ++k) {
    const Scalar a = k > 0 ? load_entry(chain.below + (k - 1)) : Scalar(0),
                 c = k + 1 < chain.rows ? load_entry(chain.above + k) : Scalar(0);
    if (!step(k, a, load_entry(chain.diagonal + k), c, load_entry(chain.f + k))) return false;
  }
  return true;
}

template <class Scalar>
bool solve_in_order(const LoneChain<Scalar> chain, SweptRow<Scalar>* swept) {
  Certificate<Scalar> certificate;
  Scalar upper(0), y(0);
  RealOf<Scalar> size(0);
  const auto eliminate = [&](int k, const Scalar& a, const Scalar& b, const Scalar& c, const Scalar& f) {
    const ThomasRow<Scalar> row(a, b, c, upper);
    certificate.see(row);
    forward_step(row.inverse, row.lower, f, y, size);
    swept[k].y = y, swept[k].next = upper = row.upper;
    return k % 4 != 3 || certificate.holds();
  };
  if (!for_each_row(chain, eliminate) || !certificate.holds() || !(size <= Limits<Scalar>::max / 4))
    return false;
  Scalar x(0);
  for (int k = chain.rows - 1; k >= 0; --k)
    store_entry(chain.x + k, x = mul_add(Scalar(-swept[k].next), x, swept[k].y));
  return true;
}

template <class Scalar>
bool solve_with_exchanges(const LoneChain<Scalar> chain, SweptRow<Scalar>* swept) {
  ExchangingSweep<Scalar> sweep;
  for_each_row(chain, [&](int k, const auto&... row) TRISPIKE_INLINE_LAMBDA {
    swept[k] = sweep.step(row...);
    return true;
  });
  Scalar x = sweep.finish(), after(0);
  if (!sweep.holds()) return false;
  for (int k = chain.rows - 1; k >= 0; --k) {
    store_entry(chain.x + k, Scalar(x + Scalar(0)));
    swept[k].substitute(x, after);
  }
  return true;
}

}  // namespace

template <class Scalar>
bool LoneChain<Scalar>::solve() const {
  const DefaultFloatModes modes(*this);
  // An array of complex numbers would be set to zero.
  alignas(SweptRow<Scalar>) std::byte memory[most_rows * sizeof(SweptRow<Scalar>)];
  auto* const swept = reinterpret_cast<SweptRow<Scalar>*>(memory);
  return modes.computed_here(solve_in_order(*this, swept) || solve_with_exchanges(*this, swept));
}

template struct LoneChain<float>;
template struct LoneChain<double>;
template struct LoneChain<Kokkos::complex<float>>;
template struct LoneChain<Kokkos::complex<double>>;

}  // namespace trispike::detail
