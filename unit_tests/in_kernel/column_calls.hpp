// One team that makes an in-kernel call on columns which are stored as scalars or as SIMD packs.
#pragma once

#include <gallery/exact_data.hpp>
#include <gallery/views.hpp>
#include <support/batch.hpp>
#include <trispike/in_kernel.hpp>

namespace column_calls {

using Exec = Kokkos::DefaultExecutionSpace;
using trispike::Status;

enum class Call { thread, team, thread_overwriting, team_overwriting };
constexpr Call all_calls[] = {Call::thread, Call::team, Call::thread_overwriting, Call::team_overwriting};

struct Team {
  int threads, lanes;
};

inline std::vector<Team> teams() {
  if (std::is_same_v<Exec, Kokkos::DefaultHostExecutionSpace>)
    return {{1, 1}, {std::min(2, Exec().concurrency()), 4}};
  return {{1, 1}, {96, 1}, {128, 1}, {8, 16}, {3, 2}};
}

/// Rows by elements.
template <class Element>
using Table = Kokkos::View<Element**, Kokkos::LayoutStride>;

template <class Entry, class Element, trispike::Bits bits>
struct Kernel {
  Table<Entry> a, b, c;
  Table<Element> x;
  Kokkos::View<char*> scratch;
  trispike::Columns columns;
  Call call;
  bool is_shared;
  Status* worst;

  KOKKOS_FUNCTION void operator()(const Kokkos::TeamPolicy<>::member_type& team) const {
    constexpr trispike::Method method = trispike::Method::DiagonalPivoting;
    const auto A = trispike::tridiagonal(a, b, c);
    Status status = Status::Ok;
    if (call == Call::team && is_shared) {
      const auto only = [](const Table<Entry>& table) { return Kokkos::subview(table, Kokkos::ALL, 0); };
      status = trispike::team_solve<method, bits>(team, trispike::tridiagonal(only(a), only(b), only(c)), x,
                                                  x, scratch, columns);
    } else if (call == Call::team) {
      status = trispike::team_solve<method, bits>(team, A, x, x, scratch, columns);
    }
    if (call == Call::team_overwriting) status = trispike::team_solve_overwriting<bits>(team, A, x, columns);
    Kokkos::single(Kokkos::PerTeam(team), [&] {
      if (call == Call::thread) status = trispike::thread_solve<method, bits>(A, x, x, scratch, columns);
      if (call == Call::thread_overwriting) status = trispike::thread_solve_overwriting<bits>(A, x, columns);
      *worst = status;
    });
  }
};

struct Storage {
  bool shared = false;        ///< Whether the first system's matrix serves all
  bool rows_fastest = false;  ///< Whether an element's rows are neighbours in memory
  long used = -1;
  int scratch_times = 1;  ///< How many times the least scratch the call gets
};

struct Result {
  Status worst;
  std::vector<support::Answer> columns;
};

/// Solves the systems in place. The matrix holds Entry, and x holds Element; each is Scalar or a pack of it.
template <class Scalar, class Entry, class Element, trispike::Bits bits = trispike::Bits::Fastest>
Result solve(const std::vector<gallery::System>& systems, Call call, Team team, Storage storage = {}) {
  const long n = systems[0].size(), count = std::ssize(systems);
  std::vector<Kokkos::View<Scalar*>> memory;
  const auto place = [&](long lanes, long width, long row, long column) {
    const long element = column / lanes;
    return (storage.rows_fastest ? element * n + row : row * width + element) * lanes + column % lanes;
  };
  const auto table = [&]<class T>(const T* /*type*/, auto array, long columns) {
    const long lanes = trispike::detail::size_ratio<T, Scalar>, width = columns / lanes;
    gallery::Vector values(n * columns);
    for (long column = 0; column < columns; ++column) {
      for (long row = 0; row < n; ++row)
        values[place(lanes, width, row, column)] = (systems[column].*array)[row];
    }
    memory.push_back(gallery::to_view<Scalar>(values));
    return Table<T>(
        reinterpret_cast<T*>(memory.back().data()),
        Kokkos::LayoutStride(n, storage.rows_fastest ? 1 : width, width, storage.rows_fastest ? n : 1));
  };
  const auto diagonal = [&](auto array) {
    return table(static_cast<Entry*>(nullptr), array, storage.shared ? 1 : count);
  };
  const Kokkos::View<Status*> statuses("statuses", count + 1);
  Kokkos::deep_copy(statuses, Status::InvalidArgument);
  const Kernel<Entry, Element, bits> kernel{
      diagonal(&gallery::System::a),
      diagonal(&gallery::System::b),
      diagonal(&gallery::System::c),
      table(static_cast<Element*>(nullptr), &gallery::System::f, count),
      Kokkos::View<char*>("scratch", storage.scratch_times * trispike::team_scratch_bytes<Scalar>(n, count)),
      {.used = storage.used, .statuses = statuses.data()},
      call,
      storage.shared,
      statuses.data() + count};
  Kokkos::parallel_for("columns", Kokkos::TeamPolicy<Kokkos::LaunchBounds<128>>(1, team.threads, team.lanes),
                       kernel);

  const gallery::Vector x = gallery::to_vector(memory.back());
  const auto status = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), statuses);
  Result result{status(count), std::vector<support::Answer>(count)};
  const long lanes = trispike::detail::size_ratio<Element, Scalar>;
  for (long column = 0; column < count; ++column) {
    result.columns[column].status = status(column);
    for (long row = 0; row < n; ++row)
      result.columns[column].x.push_back(x[place(lanes, count / lanes, row, column)]);
  }
  return result;
}

inline std::vector<gallery::System> dominant_systems(long n, long count, gallery::Kind kind, bool shared) {
  std::vector<gallery::System> systems;
  for (long column = 0; column < count; ++column) {
    systems.push_back(gallery::exact_system(n, kind, shared ? 0 : 10 * column, n));
    systems.back().f = gallery::exact_vector(n, kind, 1000 + column, 0, 1);
  }
  return systems;
}

}  // namespace column_calls
