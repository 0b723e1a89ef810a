#include "band_peers.hpp"

#include <KokkosBatched_Pbtrf.hpp>
#include <KokkosBatched_Pbtrs.hpp>

#if __has_include(<KokkosBatched_Gbtrs.hpp>)
#include <KokkosBatched_Gbtrf.hpp>
#include <KokkosBatched_Gbtrs.hpp>
#define TRISPIKE_HAVE_GBTRS
#endif

namespace perf {

using Kokkos::ALL;
using Kokkos::subview;
using namespace KokkosBatched;

/// Layout is the workload's own.
template <class Layout>
struct BandPeers {
  using Bands = Kokkos::View<double***, Layout>;
  using Table = Kokkos::View<double**, Layout>;

  /// LAPACK's storage, with the diagonal in this row. Rows beyond the band are zero.
  template <class View>
  static void store(const WideWorkload& work, const View& bands, int diagonal_row) {
    Kokkos::parallel_for(
        "store", WideWorkload::Range(0, work.rows * work.matrices), KOKKOS_LAMBDA(std::int64_t item) {
          const std::int64_t j = item / work.matrices, matrix = item % work.matrices;
          for (int row = 0; row < bands.extent_int(0); ++row) {
            const int below = row - diagonal_row;
            const bool exists = below >= -work.reach && j + below >= 0 && j + below < work.rows;
            bands(row, j, matrix) = exists ? work.entries(work.reach - below, j + below, matrix, 0, 0) : 0;
          }
        });
  }

  static Contender pbtrs(const WideWorkload& work) {
    // Pbtrf takes the entries of a column to be together.
    const Kokkos::View<double***, Kokkos::LayoutLeft> bands("bands", work.reach + 1, work.rows, 1);
    const Table x(work.x_memory.data(), work.rows, work.systems);
    store(work, bands, 0);
    Kokkos::parallel_for(
        "pbtrf", 1, KOKKOS_LAMBDA(int j) {
          SerialPbtrf<Uplo::Lower, Algo::Pbtrf::Unblocked>::invoke(subview(bands, ALL, ALL, j));
        });
    const auto solve = KOKKOS_LAMBDA(int j) {
      SerialPbtrs<Uplo::Lower, Algo::Pbtrs::Unblocked>::invoke(subview(bands, ALL, ALL, 0),
                                                               subview(x, ALL, j));
    };
    return {"Pbtrs", [=] { Kokkos::parallel_for("pbtrs", x.extent(1), solve); },
            [&work] { Kokkos::deep_copy(work.x_memory, work.f_memory); }};
  }

#ifdef TRISPIKE_HAVE_GBTRS
  static Contender gbtrs(const WideWorkload& work, bool times_factoring) {
    const int k = work.reach;
    const Bands bands("bands", 3 * k + 1, work.rows, work.matrices);
    const Kokkos::View<int**, Layout> pivots("pivots", work.rows, work.matrices);
    const Table x(work.x_memory.data(), work.rows, work.systems);
    const auto factor = KOKKOS_LAMBDA(int j) {
      SerialGbtrf<Algo::Gbtrf::Unblocked>::invoke(subview(bands, ALL, ALL, j), subview(pivots, ALL, j), k, k);
    };
    const auto solve = KOKKOS_LAMBDA(int j) {
      const int own = bands.extent(2) > 1 ? j : 0;
      SerialGbtrs<Trans::NoTranspose, Algo::Gbtrs::Unblocked>::invoke(
          subview(bands, ALL, ALL, own), subview(pivots, ALL, own), subview(x, ALL, j), k, k);
    };
    const auto run = [=] {
      if (times_factoring) Kokkos::parallel_for("gbtrf", bands.extent(2), factor);
      Kokkos::parallel_for("gbtrs", x.extent(1), solve);
    };
    const auto prepare = [=, &work] {
      Kokkos::deep_copy(work.x_memory, work.f_memory);
      store(work, bands, 2 * k);
      if (!times_factoring) Kokkos::parallel_for("gbtrf", bands.extent(2), factor);
    };
    return {times_factoring ? "Gbtrf_Gbtrs" : "Gbtrs", run, prepare};
  }
#endif

  static std::vector<Contender> of(const WideCase& shape, const WideWorkload& work) {
    std::vector<Contender> peers;
    if (shape.shared && shape.factored) peers.push_back(pbtrs(work));
#ifdef TRISPIKE_HAVE_GBTRS
    peers.push_back(gbtrs(work, !shape.factored));
#endif
    return peers;
  }
};

std::vector<Contender> kokkos_kernels_peers(const WideCase& shape, const WideWorkload& work) {
  return shape.interleaved ? BandPeers<Kokkos::LayoutRight>::of(shape, work)
                           : BandPeers<Kokkos::LayoutLeft>::of(shape, work);
}

}  // namespace perf
