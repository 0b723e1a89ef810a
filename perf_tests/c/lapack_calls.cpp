// One small system a call, beside gtsv and gbsv; and one column through kept factors, beside gttrs and gbtrs.
// The calls go through many systems in turn, so that no branch can be learnt.
#include "lapack_calls.hpp"

#include <trispike/trispike.h>

#include <gallery/lapack.hpp>
#include <random>
#include <trispike/factorisation.hpp>
#include <trispike/solve.hpp>

#include "bursts.hpp"

extern "C" {
void dgttrf_(const int* n, double* dl, double* d, double* du, double* du2, int* pivots, int* info);
void dgttrs_(const char* transpose, const int* n, const int* columns, const double* dl, const double* d,
             const double* du, const double* du2, const int* pivots, double* b, const int* ldb, int* info,
             std::size_t transpose_length);
void dgbsv_(const int* n, const int* kl, const int* ku, const int* columns, double* ab, const int* ldab,
            int* pivots, double* b, const int* ldb, int* info);
void dgbtrf_(const int* m, const int* n, const int* kl, const int* ku, double* ab, const int* ldab,
             int* pivots, int* info);
void dgbtrs_(const char* transpose, const int* n, const int* kl, const int* ku, const int* columns,
             const double* ab, const int* ldab, const int* pivots, double* b, const int* ldb, int* info,
             std::size_t transpose_length);
}

namespace perf {
namespace {

using Host = Kokkos::DefaultHostExecutionSpace;
using Vector = Kokkos::View<double*, Kokkos::HostSpace>;

constexpr int one_column = 1;

/// The storage of gtsv: three diagonals of n rows.
struct Diagonals {
  int n, reach;

  int words() const { return 3 * n; }
  int place(int row, int column) const { return (column - row + 1) * n + row; }

  auto matrix(double* entries) const {
    return trispike::tridiagonal(Vector(entries, n), Vector(entries + n, n),
                                 Vector(entries + place(0, 1), n));
  }
  trispike_matrix description(const double* entries) const {
    const auto diagonal = [&](int distance) {
      return trispike_array{entries + place(0, distance), TRISPIKE_DOUBLE, 1, {n}, {1}};
    };
    trispike_matrix A{};
    A.dl = diagonal(-1), A.d = diagonal(0), A.du = diagonal(1);
    return A;
  }

  bool solve_from_c(const double* entries, double* x) const {
    return trispike_dgtsv(n, 1, entries + 1, entries + n, entries + place(0, 1), x, n) == TRISPIKE_OK;
  }
  bool solve_by_lapack(double* entries, int* /*pivots*/, double* x) const {
    return gallery::gtsv(n, entries, entries + n, entries + place(0, 1), x) == 0;
  }
  /// The factors take n more words.
  bool factor_by_lapack(double* entries, int* pivots) const {
    int info = 0;
    dgttrf_(&n, entries + 1, entries + n, entries + place(0, 1), entries + words(), pivots, &info);
    return info == 0;
  }
  bool substitute_by_lapack(const double* factors, const int* pivots, double* x) const {
    int info = 0;
    dgttrs_("N", &n, &one_column, factors + 1, factors + n, factors + place(0, 1), factors + words(), pivots,
            x, &n, &info, 1);
    return info == 0;
  }
};

/// The storage of gbsv, with its room for fill-in.
struct Bands {
  int n, reach;
  int ldab = 3 * reach + 1;

  int words() const { return ldab * n; }
  int place(int row, int column) const { return 2 * reach + row - column + column * ldab; }

  auto matrix(double* entries) const {
    const Kokkos::View<double**, Kokkos::LayoutLeft, Kokkos::HostSpace> all(entries, ldab, n);
    return trispike::lapack_banded(Kokkos::subview(all, std::pair(reach, ldab), Kokkos::ALL), reach, reach);
  }
  trispike_matrix description(const double* entries) const {
    trispike_matrix A{};
    A.form = TRISPIKE_LAPACK_BANDED;
    A.below = A.above = reach;
    A.d = {entries + reach, TRISPIKE_DOUBLE, 2, {ldab - reach, n}, {1, ldab}};
    return A;
  }

  bool solve_from_c(const double* entries, double* x) const {
    return trispike_dgbsv(n, reach, reach, 1, entries, ldab, x, n) == TRISPIKE_OK;
  }
  bool solve_by_lapack(double* entries, int* pivots, double* x) const {
    int info = 0;
    dgbsv_(&n, &reach, &reach, &one_column, entries, &ldab, pivots, x, &n, &info);
    return info == 0;
  }
  bool factor_by_lapack(double* entries, int* pivots) const {
    int info = 0;
    dgbtrf_(&n, &n, &reach, &reach, entries, &ldab, pivots, &info);
    return info == 0;
  }
  bool substitute_by_lapack(const double* factors, const int* pivots, double* x) const {
    int info = 0;
    dgbtrs_("N", &n, &reach, &reach, &one_column, factors, &ldab, pivots, x, &n, &info, 1);
    return info == 0;
  }
};

/// Systems with entries in (-1, 1), whose main diagonal is raised unless they are to be random.
template <class Storage>
class Systems {
 public:
  Systems(const Storage& storage, int count, bool are_random) : storage_(storage), words_(count) {
    std::mt19937_64 generator(1);
    for (std::vector<double>& words : words_) {
      words.resize(storage.words() + storage.n);
      for (double& word : words) word = std::uniform_real_distribution(-1.0, 1.0)(generator);
      for (int row = 0; !are_random && row < storage.n; ++row)
        words[storage.place(row, row)] += 2 * storage.reach + 1.5;
    }
  }

  int count() const { return static_cast<int>(words_.size()); }
  /// The matrix, and then f.
  const std::vector<double>& words(int64_t system) const { return words_[system]; }
  const double* f(int64_t system) const { return words(system).data() + storage_.words(); }

  /// Whether x has a small backward error.
  bool is_solved(int64_t system, const double* x) const {
    const int n = storage_.n, reach = storage_.reach;
    double size = 0;
    for (int row = 0; row < n; ++row) size = std::max(size, std::abs(x[row]));
    for (int row = 0; row < n; ++row) {
      double residual = f(system)[row];
      for (int column = std::max(row - reach, 0); column <= std::min(row + reach, n - 1); ++column)
        residual -= words(system)[storage_.place(row, column)] * x[column];
      if (!std::isfinite(residual) || std::abs(residual) > 1e-12 * size) return false;
    }
    return true;
  }

 private:
  Storage storage_;
  std::vector<std::vector<double>> words_;
};

/// Each contender is solve(system), and leaves its answer in x. All answers are checked before the same calls
/// are timed.
template <class Storage>
void compare_with_lapack(benchmark::State& state, const Systems<Storage>& systems, int rounds,
                         const double* x, const auto& lapack, const auto& cxx, const auto& c) {
  bool are_right = true;
  const auto checked = [&](const auto& solve) -> Burst {
    for (int system = 0; system < systems.count(); ++system)
      are_right = solve(system) && systems.is_solved(system, x) && are_right;
    return [&, rounds](int64_t /*repeats*/) {
      bool ok = true;
      for (int round = 0; round < rounds; ++round) {
        for (int system = 0; system < systems.count(); ++system) ok = solve(system) && ok;
      }
      return ok;
    };
  };
  const std::vector<std::pair<std::string, Burst>> contenders{
      {"lapack_seconds", checked(lapack)}, {"cxx_ratio", checked(cxx)}, {"c_ratio", checked(c)}};
  if (!are_right) return fail(state, "an answer is wrong");
  compare(state, contenders, int64_t{rounds} * systems.count());
}

/// LAPACK overwrites its system, so each call first copies one.
template <class Storage>
void drop_in(benchmark::State& state) {
  const Storage storage{static_cast<int>(state.range(0)), static_cast<int>(state.range(1))};
  const Systems systems(storage, std::max(20000 / (storage.n * storage.reach), 2), state.range(2) != 0);
  std::vector<double> own = systems.words(0);
  std::vector<int> pivots(storage.n);
  double *const entries = own.data(), *const x = entries + storage.words();
  const auto A = storage.matrix(entries);
  const Vector solution(x, storage.n);
  const Host exec;
  const auto after_copy = [&](const auto& solve) {
    return [&, solve](int system) {
      std::ranges::copy(systems.words(system), entries);
      return solve();
    };
  };
  compare_with_lapack(state, systems, 1, x,
                      after_copy([&] { return storage.solve_by_lapack(entries, pivots.data(), x); }),
                      after_copy([&] { return trispike::solve(exec, A, solution).ok(); }),
                      after_copy([&] { return storage.solve_from_c(entries, x); }));
}

/// Each call first copies a right-hand side, and ends with its summary.
template <class Storage>
void kept(benchmark::State& state) {
  const Storage storage{static_cast<int>(state.range(0)), static_cast<int>(state.range(1))};
  const int n = storage.n;
  const Systems systems(storage, 8, state.range(2) != 0);
  const Vector solution("x", n);
  double* const x = solution.data();
  const trispike_array output{x, TRISPIKE_DOUBLE, 1, {n}, {1}};
  const Host exec;

  struct Factors {
    std::vector<double> lapack;
    std::vector<int> pivots;
    trispike::Factorisation<Host, double> cxx;
    std::shared_ptr<trispike_factorisation> c;
  };
  std::vector<Factors> all(systems.count());
  for (int system = 0; system < systems.count(); ++system) {
    Factors& own = all[system];
    own.lapack = systems.words(system);
    own.pivots.resize(n);
    own.cxx = {exec, storage.matrix(own.lapack.data()), solution};
    const trispike_matrix A = storage.description(own.lapack.data());
    trispike_factorisation* handle = nullptr;
    if (trispike_factorisation_create(&handle, &A, &output, nullptr) != TRISPIKE_OK)
      return fail(state, trispike_last_error());
    own.c = {handle, trispike_factorisation_destroy};
    if (!storage.factor_by_lapack(own.lapack.data(), own.pivots.data())) return fail(state, "LAPACK failed");
  }

  const auto after_copy = [&](const auto& solve) {
    return [&, solve](int system) {
      std::copy_n(systems.f(system), n, x);
      return solve(all[system]);
    };
  };
  compare_with_lapack(
      state, systems, std::max(2000 / (n * storage.reach), 1), x, after_copy([&](const Factors& own) {
        return storage.substitute_by_lapack(own.lapack.data(), own.pivots.data(), x);
      }),
      after_copy([&](const Factors& own) {
        own.cxx.solve(exec, solution);
        return own.cxx.report(exec).ok();
      }),
      after_copy([&](const Factors& own) {
        return trispike_factorisation_enqueue(own.c.get(), nullptr, &output, nullptr, 0) == TRISPIKE_OK &&
               trispike_factorisation_report(own.c.get(), nullptr, nullptr) == TRISPIKE_OK;
      }));
}

template <class Storage>
void register_calls(const char* solver, const char* substitution, const std::vector<int64_t>& half_widths) {
  if constexpr (trispike::detail::has_wide || !std::is_same_v<Storage, Bands>) {
    for (const auto& [name, body] : {std::pair(solver, &drop_in<Storage>), {substitution, &kept<Storage>}}) {
      benchmark::RegisterBenchmark(name, body)
          ->ArgNames({"n", "k", "random"})
          ->ArgsProduct({{20, 90, 700}, half_widths, {0, 1}})
          ->UseRealTime();
    }
  }
}

}  // namespace

void register_lapack_calls() {
  register_calls<Diagonals>("gtsv", "gttrs", {1});
  register_calls<Bands>("gbsv", "gbtrs", {1, 2, 4, 8, 16});
}

}  // namespace perf
