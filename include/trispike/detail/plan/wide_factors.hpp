// What a Factorisation keeps of bands or blocks: their factors, and a copy of the matrix. The copy serves the
// systems that the factors do not certify, and the solves of a transpose or a subset.
#pragma once

#include <trispike/detail/plan/plan_state.hpp>
#include <trispike/detail/rowwise/matrix_copy.hpp>

namespace trispike::detail {

template <class Exec, class Scalar>
class WideFactors {
  using N = StrictOf<Scalar>;
  using Engine = wide::Engine<Exec, Scalar>;
  using Plan = PlanState<Exec, Scalar>;

 public:
  WideFactors() = default;

  /// Makes room for this matrix. Systems are ordered as in `lines`.
  WideFactors(const Exec& exec, const Shape& shape, const WideOperands& matrix, const Operand& lines)
      : order_(lines), threads_(host_threads(exec)) {
    if (!runs_on_host<Exec>) check_device_widths(shape);
    memory_ = decltype(memory_)(Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, "trispike::factors"),
                                bytes_for(shape, matrix, true));
  }

  explicit operator bool() const { return order_.rank > 0; }
  std::size_t bytes() const { return memory_.size() + computed_.bytes(); }
  bool is_shared() const { return kept_.is_shared; }
  const Bounds<Operand>& bounds() const { return kept_.bounds; }

  /// Enqueues the copy of a matrix. If its factors do not fit beside it, each solve will factor it.
  template <class Matrix>
  void assign(const CallNames& names, const Exec& exec, const Shape& shape, const Matrix& A) {
    const WideOperands given = operands_of<Scalar>(A);
    check_matrix(names, given, shape);
    check_room(names, bytes_for(shape, given, false), memory_.size());
    WorkspaceAllocator allocator(memory_.data(), memory_.size());
    kept_ = lay_out(allocator, shape, given, bytes_for(shape, given, true) <= memory_.size());
    if (shape.empty()) return;

    const Indexing indexing(shape, order_);
    auto problem =
        wide_problem<Scalar>(indexing, computed_.evaluate(exec, shape, order_, A), {}, {}, nullptr);
    if (kept_.is_shared) std::fill_n(problem.systems.extent, system_axes, 1);
    Engine::copy(exec, problem, kept_.stairs, indexing.rows_fastest(), indexing.strided<N>(kept_.rows),
                 kept_.entry_stride);
    copy_bounds(exec, bounds_of(given), kept_.bounds);
  }

  /// Enqueues the factorisation of that copy, for solves by this plan.
  void factor(const Exec& exec, const Shape& shape, const Plan& plan) {
    has_factors_ = !shape.empty() && kept_.factors != nullptr;
    if (!has_factors_) return;
    const Indexing indexing(shape, order_);
    Engine::factor(exec, wide_problem(indexing, matrix_in(indexing), kept_.bounds, {}, {}, nullptr),
                   plan.wide_settings(), plan.room(), kept_.factors);
  }
  void forget_factors() { has_factors_ = false; }

  std::optional<Stencil<Scalar>> shared_stencil(const Shape& shape, bool is_transposed) const {
    if (kept_.bounds.ends.rank > 0) return std::nullopt;
    wide::Matrix<N> matrix = matrix_in(Indexing(shape, order_));
    if (is_transposed) matrix.transpose();
    auto stencil = stencil_of(matrix, shape.rows());
    if (!stencil || !stencil->is_shared()) return std::nullopt;
    stencil->is_known_real = kept_.is_real;
    return stencil;
  }

  /// The copy, if it is one band without corners or a pin.
  std::optional<wide::LoneBand<Scalar>> lone_band(const Shape& shape) const {
    if (shape.empty() || shape.block > 0 || !kept_.is_shared || kept_.is_ring || kept_.pin.row >= 0)
      return std::nullopt;
    const wide::Stairs& stairs = kept_.stairs;
    return wide::LoneBand<Scalar>{
        shape.rows(),       stairs.below,
        stairs.above,       static_cast<const Scalar*>(kept_.rows.data) + stairs.below,
        stairs.width() - 1, 1};
  }

  /// The array whose order the systems of a solve follow.
  Operand lines_for(const Shape& shape, const Operand& x) const {
    return kept_.is_shared ? lines_of(shape, x) : order_;
  }

  void solve(const Exec& exec, const Plan& plan, const Indexing& indexing, const Operand& f, const Operand& x,
             Transpose transpose, const Leftovers& leftovers) const {
    wide::Matrix<N> matrix = matrix_in(indexing);
    if (transpose != Transpose::No) matrix.transpose();
    matrix.conjugated = transpose == Transpose::Conjugate;
    const bool replays =
        has_factors_ && transpose == Transpose::No && (kept_.is_shared || indexing.takes_all());
    plan.enqueue_wide(exec, wide_problem(indexing, matrix, kept_.bounds, f, x, plan.status.data()),
                      replays ? kept_.factors : nullptr, leftovers);
  }

 private:
  struct Kept {
    wide::Stairs stairs;
    bool is_ring, is_shared, is_real;
    Pin pin;
    Operand rows;
    Bounds<Operand> bounds;
    Index entry_stride;
    char* factors;
  };

  static bool is_one_for_all(const WideOperands& matrix, int axis) {
    bool shared = !matrix.is_ragged() && operand_of_array(matrix.shift).size() == 1 &&
                  ((matrix.traits & Trait::Pinned) == 0 || matrix.pin.system < 0);
    for (int part = 0; part <= 2 * WideOperands::centre; ++part) {
      const Operand lines = operand_of_array(matrix.lines_of_part(part));
      shared = shared && matrix.parts[part].kind != SourceKind::computed &&
               lines.size() == lines.extent[lines.own_axis(axis)];
    }
    return shared;
  }

  static bool has_real_entries(const WideOperands& matrix) {
    const auto is_real = [](const WideArray& part) {
      return part.kind != SourceKind::stored && part.kind != SourceKind::computed && part.imaginary == 0;
    };
    return is_real(matrix.shift) && std::ranges::all_of(matrix.parts, is_real);
  }

  /// Places the factors and the copy. The entries of a step lie together, except for bands on a GPU, where a
  /// team reads each diagonal by itself.
  template <class Allocator>
  Kept lay_out(Allocator& allocator, const Shape& shape, const WideOperands& matrix,
               bool with_factors) const {
    const bool is_ring = (matrix.traits & Trait::Periodic) != 0,
               is_transposed = (matrix.traits & Trait::Transposed) != 0;
    const wide::Stairs stairs = wide::stairs_of(static_cast<int>(is_transposed ? matrix.above : matrix.below),
                                                static_cast<int>(is_transposed ? matrix.below : matrix.above),
                                                shape.block, shape.rows());
    Kept kept{is_ring ? stairs.symmetric() : stairs,
              is_ring,
              is_one_for_all(matrix, shape.options.axis),
              has_real_entries(matrix),
              (matrix.traits & Trait::Pinned) != 0 ? matrix.pin : Pin{-1, -1},
              {},
              {},
              1,
              nullptr};
    if (shape.empty()) return kept;
    // The engine treats the matrix of a batch of one system as shared.
    const bool is_ragged = matrix.is_ragged();
    const bool has_one_matrix = kept.is_shared || (shape.systems() == 1 && !is_ragged && kept.pin.system < 0);
    const auto kept_bytes = [&](Index systems) {
      return Engine::kept_bytes({kept.stairs, shape.rows(), is_ring, is_ragged, has_one_matrix},
                                {systems, shape.options.reproducible, threads_});
    };
    // A GPU cuts a long matrix only for few columns, and a later x may have any number.
    if (with_factors)
      kept.factors = allocator.template allocate<char>(
          std::max(kept_bytes(shape.systems()), has_one_matrix ? kept_bytes(INT32_MAX) : 0));
    kept.rows = kept.is_shared ? Operand{nullptr, sizeof(N), 1, {shape.rows(), 1, 1, 1}, {1}}
                               : dense_like({nullptr, sizeof(N), shape.rank, shape.extent}, order_);
    const Index entries = Index{kept.stairs.rows} * kept.stairs.width();
    kept.rows.data = allocator.template allocate<N>(kept.rows.size() * entries);
    if (runs_on_host<Exec> || kept.stairs.rows > 1) {
      for (Index& stride : kept.rows.stride) stride *= entries;
    } else {
      kept.entry_stride = kept.rows.size();
    }
    kept.bounds = bounds_of(matrix);
    for (Operand* bound : {&kept.bounds.begins, &kept.bounds.ends}) {
      if (bound->rank == 0) continue;
      *bound = dense_like(*bound, *bound);
      // A later matrix may have wider integers, or share fewer of them.
      bound->data = allocator.template allocate<Index>(shape.systems());
    }
    return kept;
  }

  std::size_t bytes_for(const Shape& shape, const WideOperands& matrix, bool with_factors) const {
    ByteCounter counter;
    lay_out(counter, shape, matrix, with_factors);
    return counter.used();
  }

  wide::Matrix<N> matrix_in(const Indexing& indexing) const {
    auto matrix = wide::Matrix<N>::of_rows(kept_.stairs, indexing.address(kept_.rows), kept_.entry_stride);
    matrix.open_before = matrix.open_after = matrix.is_ring = kept_.is_ring;
    matrix.pin = kept_.pin;
    return matrix;
  }

  Operand order_;  ///< Only its extents and strides are used
  int threads_ = 0;
  Kept kept_{};
  bool has_factors_ = false;
  ComputedDiagonals<Exec, Scalar> computed_;
  Kokkos::View<char*, typename Exec::memory_space> memory_;
};

}  // namespace trispike::detail
