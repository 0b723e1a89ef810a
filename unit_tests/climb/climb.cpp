#include "climb.hpp"

#include <algorithm>
#include <gallery/judge.hpp>
#include <ostream>

namespace climb {
namespace {

bool is_worse(const Candidate& first, const Candidate& second) { return first.error > second.error; }

/// The same call by rotations alone, if the configuration's guard falls back on them.
Solver fallback_of(const Configuration& configuration, const Shape& shape) {
  if (configuration.method != trispike::Method::DiagonalPivoting) return {};
  static const std::vector<Configuration> all = configurations();
  Configuration rotating = configuration;
  rotating.method = trispike::Method::Givens;
  const auto found = std::find_if(all.begin(), all.end(),
                                  [&](const Configuration& one) { return one.name() == rotating.name(); });
  return found->make_solver(shape, found->method);
}

/// Long systems are slow to judge.
int population_for(long rows) { return rows < 100 ? 128 : 32; }
int roundings_for(long rows) { return rows < 100 ? 8 : 4; }

/// An error is growth times luck in rounding, and a climber that keeps its best system stalls on the first
/// lucky one. So at first each child is tried with several roundings and judged by their sum, and no parent
/// survives: selection then favours growth. In the last steps the best system stays, and gathers luck.
class Evolution {
 public:
  Evolution(const Configuration& configuration, long rows, const Finding& start, Random& random)
      : configuration_(configuration),
        random_(random),
        mutator_(configuration, rows, start.window, random),
        shape_{rows, population_for(rows), start.interleaved},
        solver_(configuration.make_solver(shape_, configuration.method)),
        fallback_(fallback_of(configuration, shape_)),
        population_(shape_.systems),
        finding_(start),
        best_(start.worst) {
    if (start.worst.system.size() > 0) parents_.push_back(start.worst);
  }

  Finding run(int steps) {
    for (int step = 0; step < steps; ++step) {
      const bool gathers_luck = step >= steps - steps / 5;
      if (gathers_luck && best_.error >= 0) parents_.assign(1, best_);
      const int roundings = gathers_luck || parents_.empty() ? 1 : roundings_for(shape_.rows);
      breed(roundings);
      judge(solver_, configuration_.kind, population_);
      keep_worst(finding_.worst);
      if (fallback_) demote_rotated();
      keep_worst(best_);
      if (!gathers_luck) select(roundings);
    }
    return finding_;
  }

 private:
  /// The roundings of one child are neighbours in the population.
  void breed(int roundings) {
    for (long i = 0; i < shape_.systems; ++i) {
      gallery::System& child = population_[i].system;
      if (parents_.empty()) {
        child = mutator_.make();
      } else if (i % roundings > 0) {
        child = population_[i - 1].system;
      } else {
        const Candidate& parent = parents_[random_.below(static_cast<long>(parents_.size()))];
        child = parent.system;
        if (!configuration_.m_matrices && parent.error >= 0) child.x = parent.answer;
        mutator_.mutate(child);
      }
      if (roundings > 1) mutator_.jitter(child);
    }
  }

  void keep_worst(Candidate& kept) const {
    const Candidate& worst = *std::min_element(population_.begin(), population_.end(), is_worse);
    if (worst.error >= std::max(kept.error, 0.0)) kept = worst;
  }

  /// Rotations leave more noise than mild growth does, so a climb would settle among systems that take the
  /// fallback and never probe the guard. Rotations have climbs of their own; here an answer with their bits
  /// counts for little.
  void demote_rotated() {
    rotated_ = population_;
    fallback_(rotated_);
    for (long i = 0; i < shape_.systems; ++i) {
      if (population_[i].answer == rotated_[i].answer) population_[i].error /= 16;
    }
  }

  /// The two children with the largest sums become the parents, if they were solved.
  void select(int roundings) {
    std::vector<std::pair<double, long>> ranking;
    for (long first = 0; first < shape_.systems; first += roundings) {
      double sum = 0;
      for (long i = first; i < first + roundings; ++i) sum += population_[i].error;
      if (population_[first].error >= 0) ranking.emplace_back(-sum, first);
    }
    if (ranking.empty()) return;
    std::sort(ranking.begin(), ranking.end());
    parents_.resize(std::min<std::size_t>(2, ranking.size()));
    for (std::size_t i = 0; i < parents_.size(); ++i) parents_[i] = population_[ranking[i].second];
  }

  const Configuration& configuration_;
  Random& random_;
  Mutator mutator_;
  Shape shape_;
  Solver solver_, fallback_;
  std::vector<Candidate> population_, parents_, rotated_;
  Finding finding_;
  Candidate best_;  ///< The worst that was not demoted
};

/// Short windows climb fastest, and long ones have more merges.
long any_window_rows(Random& random) { return 2 + random.below(random.one_in(3) ? 69 : 23); }

}  // namespace

void judge(const Solver& solver, gallery::Kind kind, std::vector<Candidate>& population) {
  solver(population);
  for (Candidate& candidate : population) {
    candidate.error = candidate.status == trispike::Status::Ok
                          ? gallery::backward_error(candidate.system, candidate.answer, kind)
                          : -1;
  }
}

Finding climb_short(const Configuration& configuration, Random& random, int steps) {
  const long rows = any_window_rows(random);
  return Evolution(configuration, rows, {{}, {0, rows}, random.one_in(2)}, random).run(steps);
}

Finding climb_at_seam(const Configuration& configuration, Random& random, int steps) {
  // These sizes are cut into tiles of 2^k rows, so the middle is a seam. So is the corner of a ring.
  const long rows = random.one_in(2) ? 2048 : 4096;
  const long seam = configuration.periodic && random.one_in(2) ? rows : rows / 2;
  const long window_rows = any_window_rows(random);
  const Window window{seam - 1 - random.below(window_rows - 1), window_rows};
  return Evolution(configuration, rows, {{}, window, random.one_in(2)}, random).run(steps);
}

Finding climb_from(const Finding& start, const Configuration& configuration, Random& random, int steps) {
  return Evolution(configuration, start.worst.system.size(), start, random).run(steps);
}

std::ostream& operator<<(std::ostream& out, const Finding& finding) {
  const gallery::System& system = finding.worst.system;
  const long rows = system.size(), shown = std::min(rows, finding.window.rows + 2);
  const long first = shown < rows ? finding.window.first - 1 : 0;
  out << "# " << finding.worst.error << " eps: a " << (system.periodic ? "ring" : "chain") << " of " << rows
      << " rows, " << (finding.interleaved ? "interleaved" : "contiguous") << " in a batch of "
      << population_for(rows) << ".\n"
      << std::hexfloat;
  if (shown < rows)
    out << "# From row " << first << ". The others are (-1/4, 1, -1/4) with f = " << padding_f << ".\n";
  out << "# A line is a, b, c and f, each as real and imaginary part.\n";
  for (long k = first; k < first + shown; ++k) {
    for (const gallery::Vector* values : {&system.a, &system.b, &system.c, &system.f})
      out << (*values)[k % rows].real() << ' ' << (*values)[k % rows].imag()
          << (values == &system.f ? '\n' : ' ');
  }
  return out << std::defaultfloat;
}

}  // namespace climb
