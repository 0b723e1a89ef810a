// How accurate is each solver on the gallery? Prints a Markdown table of backward errors in eps.
//
// Usage: accuracy_table [rows] [float]
#include <gallery/families.hpp>
#include <gallery/judge.hpp>
#include <gallery/views.hpp>
#include <iomanip>
#include <iostream>
#include <support/context.hpp>
#include <support/peers.hpp>
#include <trispike/solve.hpp>

namespace {

using Exec = Kokkos::DefaultExecutionSpace;

/// Gives whether TriSpike was ever Ok and outside its bound.
template <class Scalar>
bool print_table(long n) {
  constexpr gallery::Kind kind = gallery::kind_of<Scalar>();
  const perf::Workload<Exec, Scalar> work({.rows = n});
  const std::vector<perf::Contender> peers = perf::peers_of(work);
  std::cout << std::setprecision(2) << "| matrix | condition | TriSpike | Givens |";
  for (const perf::Contender& peer : peers) std::cout << " " << peer.name << " |";
  const bool lacks_lapack = peers.back().name != "LAPACK";
  std::cout << (lacks_lapack ? " LAPACK |\n|" : "\n|");
  for (std::size_t column = 0; column < peers.size() + (lacks_lapack ? 5 : 4); ++column) std::cout << "---|";

  bool silently_wrong = false;
  for (const gallery::Family& family : gallery::families()) {
    gallery::System system = gallery::make_system(family, n, kind);
    system.a.front() = system.c.back() = 0;
    Kokkos::deep_copy(work.a, gallery::to_view<Scalar>(system.a));
    Kokkos::deep_copy(work.b, gallery::to_view<Scalar>(system.b));
    Kokkos::deep_copy(work.c, gallery::to_view<Scalar>(system.c));
    Kokkos::deep_copy(work.f, gallery::to_view<Scalar>(system.f));
    const auto error = [&] { return gallery::backward_error(system, gallery::to_vector(work.x), kind); };
    std::cout << "\n| " << family.name << " | " << gallery::scaled_condition(system) << " |";
    for (const auto method : {trispike::Method::DiagonalPivoting, trispike::Method::Givens}) {
      const auto report = trispike::solve(Exec{}, trispike::tridiagonal(work.a, work.b, work.c), work.f,
                                          work.x, {.method = method});
      std::cout << " " << error() << (report.ok() ? " |" : " (reported) |");
      silently_wrong = silently_wrong || (report.ok() && error() > 30);
    }
    for (const perf::Contender& peer : peers) {
      peer.prepare();
      peer.run();
      std::cout << " " << error() << " |";
    }
    if (!lacks_lapack) continue;
    const auto x = gallery::lapack_solve(system, kind);
    std::cout << " " << (x ? gallery::backward_error(system, *x, kind) : INFINITY)
              << (x ? " |" : " (reported) |");
  }
  std::cout << "\n";
  return silently_wrong;
}

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  char* rest = nullptr;
  const long n = argc > 1 ? std::strtol(argv[1], &rest, 10) : 65536;
  const bool single = argc > 2 && std::string(argv[2]) == "float";
  if ((rest != nullptr && *rest != '\0') || n < 3 || n > 1 << 24 || argc > (single ? 3 : 2)) {
    std::cerr << "usage: accuracy_table [rows, from 3 to 2^24] [float]\n";
    return 2;
  }
  for (const auto& [key, value] : perf::context()) std::cerr << key << ": " << value << "\n";
  try {
    if (!single) return print_table<double>(n) ? 1 : 0;
#if TRISPIKE_HAS_FLOAT
    return print_table<float>(n) ? 1 : 0;
#else
    std::cerr << "accuracy_table: float is not in TriSpike_SCALARS\n";
    return 2;
#endif
  } catch (const perf::DoesNotFit& reason) {
    std::cerr << "accuracy_table: " << reason.what() << "\n";
    return 2;
  }
}
