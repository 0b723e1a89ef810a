// Takes one band through the engine's first rounds. The engine's own Verdict decides what follows each.
#include <trispike/detail/wide/lone_band.hpp>

// A device compiler's pass cannot hold SIMD vectors.
#if !defined(__CUDA_ARCH__) && !defined(__HIP_DEVICE_COMPILE__) && !defined(__SYCL_DEVICE_ONLY__)
#include <trispike/detail/backend/float_modes.hpp>
#include <trispike/detail/core/workspace.hpp>

#include "factors.hpp"
#include "scaled_rows.hpp"

namespace trispike::detail::wide {
namespace lone {
namespace {

/// A band that needs more memory than this goes to the wide engine, which keeps less than half as much.
constexpr std::size_t most_bytes = std::size_t{16} << 20;

/// See suits_engine().
constexpr int longest_narrow_band = 192, sampled_rows = 24;

constexpr Method method = Method::DiagonalPivoting;
constexpr int first_round_of(Way way) {
  int index = 0;
  while (round_at(method, index).way != way) ++index;
  return index;
}

/// The solver of one band. It lies at the start of a block of memory, and its arrays follow it.
template <class R>
class Solver {
  using V = Pack<R>;
  using Vector = GroupedVector<R>;
  static constexpr int width = Groups<R>::width;

 public:
  template <class Allocator>
  Solver(Allocator& allocator, const LoneBand<R>& matrix)
      : rows_(static_cast<int>(matrix.rows)),
        row_width_(stairs_of(matrix.below, matrix.above, 0, rows_).width()),
        factors_(allocator, rows_, inside(matrix.below), inside(matrix.above)),
        scaled_(allocator, rows_, inside(matrix.below), inside(matrix.above)),
        f_{allocator.template allocate<V>(groups())},
        x_{allocator.template allocate<V>(groups())},
        change_{allocator.template allocate<V>(groups())} {}

  static Solver& make_in(char* memory, const LoneBand<R>& matrix) {
    BumpAllocator allocator(memory);
    auto* const place = allocator.allocate<Solver>(1);
    return *new (place) Solver(allocator, matrix);
  }

  /// A null f is zero.
  void load(const R* f) const {
    for (int group = 0; group < groups(); ++group)
      f_[group] = f != nullptr ? window(group).load(f + group * width) : V(0);
  }

  /// Attempts the diagonal way, and tells whether that gives up.
  bool needs_exchanges(const LoneBand<R>& matrix) {
    attempt<Way::diagonal>(matrix);
    return is_hopeless(findings_);
  }

  /// Factors the matrix and finds a candidate for the f that was loaded. Returns whether the factors
  /// are of use.
  bool factor(const LoneBand<R>& matrix) {
    if (needs_exchanges(matrix)) attempt<Way::exchanges>(matrix);
    if ((findings_ & (Finding::Doubt | Finding::Immoderate)) != 0) return false;
    if (!is_certified(first_round(), findings_)) scaled_.assign(matrix);
    return true;
  }

  /// Finds a candidate for the f that was loaded, and returns whether it is of use.
  bool substitute() const {
    for (int group = 0; group < groups(); ++group)
      x_[group] = way_ == Way::diagonal ? factors_.scale(group).scaled(f_[group]) : f_[group];
    return sweep(x_);
  }

  /// Stores the candidate if the engine would, with at most one refinement.
  bool deliver(R* x) const {
    for (int group = 0; group < groups(); ++group) x_[group] = x_[group] + V(0);
    if (!is_certified(first_round(), findings_) && !is_accepted()) return false;
    for (int group = 0; group < groups(); ++group) window(group).store(x + group * width, x_[group]);
    return true;
  }

 private:
  int inside(int diagonals) const { return std::min(diagonals, rows_ - 1); }
  int groups() const { return Groups<R>::count(rows_); }
  LaneWindow<R> window(int group) const { return LaneWindow<R>({0, rows_ - group * width}); }
  Round first_round() const { return round_at(method, first_round_of(way_)); }

  template <Way way>
  void attempt(const LoneBand<R>& matrix) {
    std::copy_n(f_.packs, groups(), x_.packs);
    way_ = way;
    findings_ = factors_.template factor<way>(matrix, x_);
  }

  bool sweep(Vector vector) const {
    return (way_ == Way::diagonal ? factors_.template substitute<Way::diagonal>(vector)
                                  : factors_.template substitute<Way::exchanges>(vector)) == 0;
  }

  bool is_accepted() const {
    Progress progress{};
    Status status = Status::Ok;
    const auto decide = [&](Round round, const Norms& norms) {
      Verdict<Strict<R>>{method, round, row_width_, findings_, norms, progress, status}.reach();
      return progress.round == Progress::to_deliver && status == Status::Ok;
    };
    if (decide(first_round(), scaled_.measure(way_, f_, x_, change_))) return true;
    if (progress.round < 0 || progress.f_scaling != 0) return false;
    const Round next = round_at(method, progress.round);
    if (next.task != Task::refine || next.way != way_ || !sweep(change_)) return false;
    for (int group = 0; group < groups(); ++group) {
      change_[group] = as_correction<V>(change_[group] + V(0));
      x_[group] = x_[group] + change_[group];
    }
    const double changed_terms = scaled_.terms(change_);
    Norms norms = scaled_.measure(way_, f_, x_, change_);
    norms.terms = scaled_.terms(x_);
    norms.changed_terms = changed_terms;
    return decide(next, norms);
  }

  int rows_, row_width_;
  Factors<R> factors_;
  ScaledRows<R> scaled_;
  Vector f_, x_, change_;
  Way way_ = Way::diagonal;
  unsigned findings_ = 0;
};

/// The engine's unrolled code takes a narrow band through the diagonal way in half the time, which in a long
/// band makes up for its set-up. The first rows show whether that way is likely to hold.
template <class R>
bool suits_engine(LoneBand<R> matrix, char* memory) {
  if (std::max(matrix.below, matrix.above) > widest_unrolled_band || matrix.rows <= longest_narrow_band)
    return false;
  matrix.rows = sampled_rows;
  Solver<R>& sample = Solver<R>::make_in(memory, matrix);
  sample.load(nullptr);
  return !sample.needs_exchanges(matrix);
}

}  // namespace
}  // namespace lone

template <class Real>
std::size_t LoneBand<Real>::bytes() const {
  // The engine cuts longer bands, and so rounds differently.
  if (rows < 2 || rows > host_whole_unknowns) return 0;
  ByteCounter counter;
  counter.allocate<lone::Solver<Real>>(1);
  lone::Solver<Real>(counter, *this);
  return counter.used() <= lone::most_bytes ? counter.used() : 0;
}

template <class Real>
bool LoneBand<Real>::solve(const Real* f, Real* x, char* memory) const {
  const DefaultFloatModes modes(*this, f);
  if (lone::suits_engine(*this, memory)) return false;
  auto& solver = lone::Solver<Real>::make_in(memory, *this);
  solver.load(f);
  return modes.computed_here(solver.factor(*this) && solver.deliver(x));
}

template <class Real>
bool LoneBand<Real>::factor(char* memory) const {
  const DefaultFloatModes modes(*this);
  auto& solver = lone::Solver<Real>::make_in(memory, *this);
  solver.load(nullptr);
  return modes.computed_here(solver.factor(*this));
}

template <class Real>
bool LoneBand<Real>::solve_kept(const Real* f, Real* x, char* memory) {
  const DefaultFloatModes modes(f, memory);
  const auto& solver = *std::launder(reinterpret_cast<lone::Solver<Real>*>(memory));
  solver.load(f);
  return modes.computed_here(solver.substitute() && solver.deliver(x));
}

template struct LoneBand<float>;
template struct LoneBand<double>;

}  // namespace trispike::detail::wide
#endif
