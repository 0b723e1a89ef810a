#include "workload.hpp"

#include <utility>

#include "entries.hpp"

namespace perf::seeded {
namespace {

constexpr Index alignment = 256;

Index aligned(Index bytes) { return (bytes + alignment - 1) / alignment * alignment; }

/// An array that has no memory yet, and how many bytes into that its first element is.
struct Layout {
  Array array;
  Index first = 0;
};

/// The layout of f and x, or of the matrix. The matrix has the same halo unless it is shared.
Layout lay_out(const Case& drawn, bool is_matrix) {
  const bool is_shared = is_matrix && drawn.shared;
  const Index inner = is_shared ? 1 : drawn.inner, outer = is_shared ? 1 : drawn.outer;
  const Index halo = is_shared ? 0 : drawn.halo, diagonals = is_matrix ? drawn.stored_diagonals() : 1;
  Array array{.scalar = is_matrix ? drawn.matrix_scalar() : drawn.scalar};
  const Index element = array.scalar.bytes();
  Index count = 1, first = 0;
  const auto add_axis = [&](Index& stride, Index extent, Index margin = 0) {
    stride = count;
    first += margin * stride;
    count *= extent + 2 * margin;
  };

  // The fastest axis comes first.
  auto& stride = array.stride;
  const bool is_interleaved = outer == 1 && inner > 1, is_lapack = drawn.form == Form::lapack_bands;
  const Index columns = is_matrix ? drawn.block : 1;
  if (is_lapack) add_axis(stride.diagonal, diagonals);
  if (is_interleaved) add_axis(stride.inner, inner, halo);
  if (!drawn.is_from_c()) add_axis(stride.column, columns);
  add_axis(stride.component, drawn.block);
  if (drawn.is_from_c()) add_axis(stride.column, columns);
  if (!is_interleaved) add_axis(stride.inner, inner, inner > 1 ? halo : 0);
  add_axis(stride.row, drawn.rows, halo);
  add_axis(stride.outer, outer);
  if (!is_lapack) {
    // Bands are one View. Any other diagonal is a View of its own, and is aligned as one.
    if (drawn.form != Form::bands) count = aligned(count * element) / element;
    add_axis(stride.diagonal, diagonals);
  }
  array.bytes = aligned(count * element);
  return {array, first * element};
}

/// One word at a time, so that each page is first touched by a thread that will use it.
void set_to_zero(const Array& array) {
  auto* const words = reinterpret_cast<std::uint64_t*>(array.memory);
  Kokkos::parallel_for(
      "zero", Range(0, array.bytes / 8), KOKKOS_LAMBDA(Index i) { words[i] = 0; });
}

void fill(const Case& drawn, const Arrays& arrays) {
  const Entries entries(drawn);
  const int diagonals = drawn.stored_diagonals();
  Kokkos::parallel_for(
      "fill", Range(0, entries.unknowns()), KOKKOS_LAMBDA(Index unknown) {
        const Place at = entries.place(unknown);
        Number f = 0;
        entries.for_each_term(at, [&](Number entry, const Place& of) { f += entry * entries.solution(of); });
        store(arrays.f, offset_in(arrays.f, at), f);
        if (at.row == 0 && drawn.change == Change::shifted)
          store(arrays.shifts, at.system, entries.shift(at.system));
        if (at.row == 0 && drawn.change == Change::ragged)
          arrays.lengths[at.system] = static_cast<std::int32_t>(entries.length(at.system));
        if (drawn.shared && at.system > 0) return;
        const Array& matrix = arrays.matrix;
        for (int diagonal = 0; diagonal < diagonals; ++diagonal) {
          for (int column = 0; column < drawn.block; ++column) {
            store(matrix,
                  offset_in(matrix, at) + diagonal * matrix.stride.diagonal + column * matrix.stride.column,
                  entries.stored(at, diagonal, column));
          }
        }
      });
}

}  // namespace

bool runs_on_host() { return Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible; }

Workload::Workload(const Case& given) : drawn_(given) {
  const auto for_each_system = [&](Change change, gallery::Kind scalar) {
    const Index bytes = given.change == change ? given.systems() * scalar.bytes() : 0;
    return Layout{{.bytes = aligned(bytes), .scalar = scalar}};
  };
  const Layout matrix = lay_out(given, true), vector = lay_out(given, false);
  const Layout shifts = for_each_system(Change::shifted, given.scalar);
  const Layout lengths = for_each_system(Change::ragged, {.single = true, .complex = false});
  const Index bytes = matrix.array.bytes + shifts.array.bytes + lengths.array.bytes + 2 * vector.array.bytes;
  // The workspace, a Factorisation's copy and the check take several times as much as the arrays.
  require_memory(runs_on_host(), (is_wide(given.form) ? 6.0 : 4.0) * static_cast<double>(bytes));

  memory_.reset(Kokkos::kokkos_malloc("workload", bytes), [](void* memory) { Kokkos::kokkos_free(memory); });
  char* next = static_cast<char*>(memory_.get());
  const auto take = [&](const Layout& layout) {
    Array array = layout.array;
    array.memory = std::exchange(next, next + array.bytes);
    array.data = array.memory + layout.first;
    set_to_zero(array);
    return array;
  };
  arrays_ = {take(matrix), take(shifts), reinterpret_cast<std::int32_t*>(take(lengths).data), take(vector),
             take(vector)};
  fill(drawn_, arrays_);
}

void Workload::restore_input() const {
  if (!drawn_.in_place) return;
  using Bytes = Kokkos::View<char*, Kokkos::MemoryUnmanaged>;
  Kokkos::deep_copy(Bytes(arrays_.x.memory, arrays_.x.bytes), Bytes(arrays_.f.memory, arrays_.f.bytes));
}

}  // namespace perf::seeded
