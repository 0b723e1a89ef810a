// What the handles of trispike.h point to, and the calls that need none. The C functions and Fortran's both
// end here. Each takes the caller's name for its messages, and throws what guarded() turns into a code.
#pragma once

#include <exception>

#include "lettered_layout.hpp"
#include "lone_lines.hpp"
#include "operands.hpp"
#include "outcomes.hpp"

namespace trispike::detail::c {

/// Something that was made for one scalar type on one execution space instance, and has a status
/// for each system.
class Batch : public Counted {
 public:
  Target target() const { return target_; }
  /// The rank of x.
  int rank() const { return rank_; }
  virtual StatusSpan statuses() const = 0;

 protected:
  Batch(Target target, const Operand& x, std::unique_ptr<Reader> reader)
      : reader_(std::move(reader)), target_(target), rank_(x.rank) {}

  std::unique_ptr<Reader> reader_;

 private:
  Target target_;
  int rank_;
};

/// A plan or a factorisation.
class Solver : public Batch {
 public:
  /// `copy` may be null, and otherwise receives the statuses of the latest solve.
  Outcome wait(const char* function, const trispike_array* copy) {
    const StatusSpan own = statuses();
    if (copy != nullptr) check_statuses(function, copy, static_cast<int64_t>(own.size()));
    const Outcome outcome = failures_.wait(function, *reader_, own);
    if (copy != nullptr) write_statuses(*reader_, own, copy);
    return outcome;
  }

 protected:
  using Batch::Batch;

  template <class Enqueue>
  void recorded(const Enqueue& enqueue) {
    failures_.before_solve(*reader_, statuses());
    enqueue();
    failures_.after_solve();
  }

 private:
  FailureRecord failures_{target().on_device};
};

}  // namespace trispike::detail::c

struct trispike_plan : trispike::detail::c::Solver {
  using CallNames = trispike::detail::CallNames;
  using AnyMatrix = trispike::detail::c::AnyMatrix;
  using Vectors = trispike::detail::c::Vectors;

  /// Only a plan for the calls with a letter has this.
  std::optional<trispike::detail::c::LetteredLayout> layout;

  /// If there is a B, the right-hand side is its product with f.
  void enqueue(const CallNames& names, const trispike_matrix& A, const trispike_array* f,
               const trispike_array& x, const trispike_subset* subset, const trispike_matrix* B = nullptr) {
    if (subset == nullptr && B == nullptr && is_for_lone(x.type, x.rank) &&
        solves_lone(trispike::detail::c::lone_lines_of(A, f, x, lone_axis())))
      return;
    const AnyMatrix matrix = together(names, [&] { return AnyMatrix(names.function, A, target()); });
    const Vectors vectors = together(names, [&] { return Vectors(names, f, x, target()); });
    const auto solve_with = [&](const AnyMatrix* multiplier) {
      recorded([&] { solve(names, matrix, multiplier, vectors, trispike::detail::c::subset_of(subset)); });
    };
    if (B == nullptr) return solve_with(nullptr);
    const AnyMatrix multiplier = together(names, [&] { return AnyMatrix(names.function, *B, target()); });
    solve_with(&multiplier);
  }

  /// Whether the plan is for one system on the host, whose x has this type and rank.
  bool is_for_lone(int scalar, int rank_of_x) const {
    return lone_axis_ >= 0 && scalar == target().scalar && rank_of_x == rank();
  }
  int lone_axis() const { return lone_axis_; }
  /// Returns whether the short cut has solved the lines of such an x.
  virtual bool solves_lone(const trispike::detail::LoneLines& /*lines*/) { return false; }

  /// Takes a step that reads the arguments of a solve. If it throws on one MPI rank, the solve throws on all.
  template <class Step>
  auto together(const CallNames& names, const Step& step) -> decltype(step()) {
    try {
      return step();
    } catch (const std::invalid_argument&) {
      share_refusal(names, std::current_exception());
      throw;
    }
  }

 protected:
  using Solver::Solver;

  int lone_axis_ = -1;

 private:
  virtual void solve(const CallNames& names, const AnyMatrix& A, const AnyMatrix* B, const Vectors& vectors,
                     const trispike::Subset& subset) = 0;
  virtual void share_refusal(const CallNames& /*names*/, const std::exception_ptr& /*refusal*/) {}
};

struct trispike_factorisation : trispike::detail::c::Solver {
  void refactor(const char* function, const trispike_matrix& A) { assign({function, A, target()}); }
  void enqueue(const char* function, const trispike_array* f, const trispike_array& x,
               const trispike_subset* subset, int flags, const trispike_matrix* B = nullptr);

 protected:
  using Solver::Solver;

 private:
  virtual void assign(const trispike::detail::c::AnyMatrix& A) = 0;
  virtual void solve(const trispike::detail::c::AnyMatrix* B, const trispike::detail::c::Vectors& vectors,
                     const trispike::Selection& selection) = 0;
};

struct trispike_analysis : trispike::detail::c::Batch {
  enum class Step { estimate_condition, bound_errors, refine, solve };

  /// Where the results go. Each may be null.
  struct Results {
    const trispike_array *reciprocal_condition, *backward_error, *forward_error, *statuses;
  };

  /// Takes one step of an analysis. Step::estimate_condition reads neither f nor x.
  trispike::detail::c::Outcome take(const char* function, Step step, const trispike_matrix& A,
                                    const trispike_array* f, const trispike_array* x, int norm);
  void check(const char* function, const Results& results) const;
  void write(const char* function, const Results& results) const;

 protected:
  using Batch::Batch;

  /// In the memory of the execution space
  struct Figures {
    const void *reciprocal_condition, *backward_error, *forward_error;
  };

 private:
  virtual trispike::Report estimate_condition(const trispike::detail::c::AnyMatrix& A, int norm) = 0;
  virtual trispike::Report judge(Step step, const trispike::detail::c::AnyMatrix& A,
                                 const trispike::detail::c::Vectors& vectors, int norm) = 0;
  virtual Figures figures() const = 0;
};

namespace trispike::detail::c {

/// Returns whether the short cut has solved these lines, by the default method on the host.
bool solves_lone_once(const char* function, int scalar, const LoneLines& lines);

/// `statuses` may be null.
Outcome solve_once(const CallNames& names, const trispike_matrix& A, const trispike_array* f,
                   const trispike_array& x, const trispike_options& options, const trispike_array* statuses);
void multiply_once(const char* function, const trispike_matrix& A, const trispike_array& x,
                   const trispike_array& y, const trispike_options& options);

/// For a plan and an analysis, A may be null.
std::unique_ptr<trispike_plan> make_plan(const char* function, const trispike_matrix* A,
                                         const trispike_array& x, const trispike_options& options);
std::unique_ptr<trispike_factorisation> make_factorisation(const char* function, const trispike_matrix& A,
                                                           const trispike_array& x,
                                                           const trispike_options& options);
std::unique_ptr<trispike_analysis> make_analysis(const char* function, const trispike_matrix* A,
                                                 const trispike_array& x, const trispike_options& options);

/// The body of a C function that makes an object. The handle is null if that fails.
template <class Object, class Make>
int create(const char* function, const char* name, Object** handle, const Make& make) noexcept {
  if (handle != nullptr) *handle = nullptr;
  return while_running(function, [&] {
    Object*& result = dereferenced(function, name, handle);
    result = make().release();
    return TRISPIKE_OK;
  });
}

inline trispike_options or_defaults(const trispike_options* options) {
  return options != nullptr ? *options : trispike_options{};
}

}  // namespace trispike::detail::c
