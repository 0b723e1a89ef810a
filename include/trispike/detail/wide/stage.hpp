// The arguments of one kernel: a chunk of systems, at one level.
#pragma once

#include <trispike/detail/wide/layout.hpp>
#include <trispike/options.hpp>

namespace trispike::detail::wide {

template <class N>
struct Problem {
  Matrix<N> matrix;
  Vector<const N> f;
  Vector<N> x;
  Systems systems;  ///< Its rows are steps.
  Method method;
};

/// What is known of a system, or of its matrix.
struct Finding {
  enum : unsigned {
    Unstable = 1U << 0,     ///< The attempt failed its guard.
    ProbeIsHuge = 1U << 1,  ///< The attempt's probe shows a matrix that is singular to working precision.
    RotatedProbeIsHuge = 1U << 2,  ///< The fallback's does.
    ZeroPivot = 1U << 3,
    NonFiniteInput = 1U << 4,
    ScaledDown = 1U << 5  ///< x may be near overflow, so the fallback solves for a multiple of it.
  };
};

/// A probe's right-hand side has entries of size 1, and its rows are scaled to a size of at least 2. So a
/// solution this large proves a condition number of 1 / (1000 eps), even as magnitude() measures complex
/// numbers.
template <class V>
inline constexpr auto huge_probe = 1 / (700 * Limits<V>::eps);

/// Systems that are solved together, and their memory.
struct Chunk {
  Index first, live;  ///< The id of the first system, and their number, which may be less than the layout's
  char *matrix_memory, *work_memory;
  int holder = 0;  ///< This rank's place among those that have rows
};

/// The words of one run or one pack. On a GPU, those of neighbouring runs alternate.
template <class V>
struct Slab {
  V* data;
  int stride;

  TRISPIKE_INLINE V& operator[](Index word) const {
    KOKKOS_IF_ON_HOST((return data[word];))
    KOKKOS_IF_ON_DEVICE((return data[word * stride];))
  }
  TRISPIKE_INLINE Slab from(Index word) const { return {&(*this)[word], stride}; }

  /// The slab of one of `count` runs, each of which has this many words.
  TRISPIKE_INLINE static Slab of(char* memory, Index index, [[maybe_unused]] Index count,
                                 [[maybe_unused]] Index words) {
    KOKKOS_IF_ON_HOST((return {reinterpret_cast<V*>(memory) + index * words, 1};))
    KOKKOS_IF_ON_DEVICE((return {reinterpret_cast<V*>(memory) + index, static_cast<int>(count)};))
  }
};

/// to[c] += factor * from[c], for c from `first` up to `end`.
template <class V>
TRISPIKE_INLINE void add_multiple(const V factor, const Slab<V> from, const Slab<V> to, int first, int end) {
  // A GPU's thread would wait for each read that follows a write. So it reads several words first.
  KOKKOS_IF_ON_DEVICE((for (; first + 4 <= end; first += 4) {
    V sums[4];
    for (int k = 0; k < 4; ++k) sums[k] = mul_add(factor, from[first + k], to[first + k]);
    for (int k = 0; k < 4; ++k) to[first + k] = sums[k];
  }))
  for (int c = first; c < end; ++c) to[c] = mul_add(factor, from[c], to[c]);
}

/// One run of one system.
struct Run {
  Index slot;   ///< The system's place in the chunk
  Index index;  ///< The run's place in the system
  Line line;
  Index first_step;
  int steps;
};

template <class N>
struct Stage {
  Matrix<N> matrix;
  Vector<const N> f;
  Vector<N> x;
  Systems systems;
  Method method;
  ChunkShape shape;
  Chunk chunk;
  Level level, above;
  bool is_lowest;
  unsigned *matrix_flags, *flags;
  Norms* norms;
  N *candidate, *residual, *edges;

  /// `rotated` chooses the fallback's tips, and not the attempt's, as the matrix of a higher level.
  TRISPIKE_INLINE Stage(const Problem<N>& problem, const Layout& layout, const Chunk& given, int index,
                        bool rotated)
      : matrix(problem.matrix),
        f(problem.f),
        x(problem.x),
        systems(problem.systems),
        method(problem.method),
        shape(layout.shape),
        chunk(given),
        level(layout.levels[index]),
        above(layout.levels[index + 1]),
        is_lowest(index == 0),
        matrix_flags(reinterpret_cast<unsigned*>(chunk.matrix_memory + layout.matrix_flags)),
        flags(in_work<unsigned>(layout.flags)),
        norms(in_work<Norms>(layout.norms)),
        candidate(in_work<N>(layout.candidate)),
        residual(in_work<N>(layout.residual)),
        edges(in_work<N>(layout.edges)) {
    if (is_lowest) return;
    const Index words = rotated ? level.rotated_tip_words() : level.tip_words();
    matrix = Matrix<N>::of_rows(level.stairs,
                                {rotated ? rotated_tip(level, 0, 0) : tip(level, 0, 0),
                                 words * (rotated ? shape.lines : shape.matrix_lines),
                                 {words, 0, 0}},
                                1);
    bool is_whole = shape.holders == 1;
    for (int below = 0; below <= index; ++below) is_whole = is_whole || layout.levels[below].spans_ranks;
    matrix.is_ring = is_whole && shape.is_ring;
    matrix.open_before = is_whole ? shape.is_ring : problem.matrix.open_before;
    matrix.open_after = is_whole ? shape.is_ring : problem.matrix.open_after;
    x = {{rhs(level, 0, 0), shape.lines * level.stairs.rows, {level.stairs.rows, 0, 0}}, 1};
    f = {{x.array.data, x.array.row, {x.array.axis[0], 0, 0}}, 1};
  }

  template <class T>
  TRISPIKE_INLINE T* in_work(std::size_t offset) const {
    return reinterpret_cast<T*>(chunk.work_memory + offset);
  }

  // A level's step, for the system in a slot. All systems' steps from one rank are together, as MPI sends
  // them. The solutions have a step more at each end, for the unknowns beyond it.
  TRISPIKE_INLINE N* tip(const Level& of, Index step, Index slot) const {
    return reinterpret_cast<N*>(chunk.matrix_memory + of.tips) +
           (step * shape.matrix_lines + slot) * of.tip_words();
  }
  TRISPIKE_INLINE N* rhs(const Level& of, Index step, Index slot) const {
    return in_work<N>(of.rhs) + ((step + 1) * shape.lines + slot) * of.stairs.rows;
  }
  TRISPIKE_INLINE N* rotated_tip(const Level& of, Index step, Index slot) const {
    return in_work<N>(of.rotated_tips) + ((step + 1) * shape.lines + slot) * of.rotated_tip_words();
  }

  /// The step of the level above that is a run's tip, or the one `offset` from it. A closed ring has one
  /// step, which is its own neighbour.
  TRISPIKE_INLINE Index step_above(const Run& run, int offset = 0) const {
    if (shape.is_ring && !above.is_open) return 0;
    return (above.spans_ranks ? chunk.holder : run.index) + offset;
  }

  /// The runs of `lines` systems are counted with the system fastest. Slots beyond the chunk's systems repeat
  /// its last.
  TRISPIKE_INLINE Run run_of(Index item, Index lines) const {
    const Index index = level.runs == 1 ? 0 : item / lines, slot = item - index * lines;
    Line line{{{slot, 0, 0}}, level.steps};
    if (is_lowest) {
      line.at = systems.coordinates(chunk.first + Kokkos::min(slot, chunk.live - 1));
      line.steps = Kokkos::max(systems.length(line.at.dot(systems.number_stride)), Index{0});
    }
    const Index first = index * level.run_steps;
    return {slot, index, line, first,
            static_cast<int>(Kokkos::clamp(line.steps - first, Index{0}, Index{level.run_steps}))};
  }

  /// Whether a run of a higher level lies at its start (side 0) or its end (1).
  TRISPIKE_INLINE bool touches_end(const Run& run, int side) const {
    return !is_lowest && run.index == (side == 0 ? 0 : level.runs - 1);
  }
  TRISPIKE_INLINE Index step_beyond(int side) const { return side == 0 ? -1 : level.steps; }

  TRISPIKE_INLINE unsigned matrix_findings(Index slot) const {
    return method == Method::Givens ? unsigned{Finding::Unstable}
                                    : matrix_flags[shape.matrix_lines == 1 ? 0 : slot];
  }
  TRISPIKE_INLINE unsigned findings(Index slot) const { return flags[slot] | matrix_findings(slot); }

  /// Whether a system's x is accepted by its residual. Otherwise the attempt's guard has vouched for it.
  TRISPIKE_INLINE bool needs_residual(Index slot) const {
    return slot < chunk.live && (method == Method::Monotone || (findings(slot) & Finding::Unstable) != 0);
  }

  /// The fallback's x, before it is accepted.
  TRISPIKE_INLINE Slab<N> candidate_of(Index slot) const {
    return Slab<N>::of(reinterpret_cast<char*>(candidate), slot, shape.lines,
                       shape.steps * shape.stairs.rows);
  }
  TRISPIKE_INLINE Slab<N> residual_of(Index slot) const {
    return Slab<N>::of(reinterpret_cast<char*>(residual), slot, shape.lines, shape.steps * shape.stairs.rows);
  }
};

/// Several runs of a system may report at once.
TRISPIKE_INLINE void report(unsigned* flags, unsigned finding) {
  if (finding != 0) Kokkos::atomic_or(flags, finding);
}

}  // namespace trispike::detail::wide
