// Every way to solve a system that the climber attacks, behind an interface that needs no Kokkos.
#pragma once

#include <functional>
#include <gallery/system.hpp>
#include <string>
#include <trispike/options.hpp>
#include <trispike/status.hpp>

namespace climb {

struct Candidate {
  gallery::System system;
  gallery::Vector answer{};
  trispike::Status status = trispike::Status::InvalidArgument;
  double error = -1;  ///< The backward error in eps, or -1 unless the status is Ok
};

/// What the systems of a population have in common.
struct Shape {
  long rows, systems;
  bool interleaved;
};

/// Solves a population as one batch, and sets each candidate's answer and status.
using Solver = std::function<void(std::vector<Candidate>&)>;

struct Configuration {
  std::string call;  ///< Such as "team_solve", or "Plan<Cuda>"
  gallery::Kind kind;
  trispike::Method method;  ///< SpikeCR for the overwriting calls, which never pivot either
  bool periodic;
  Solver (*make_solver)(const Shape&, trispike::Method);
  bool m_matrices = false;  ///< Whether the climb stays among M-matrices with f >= 0

  bool is_plan() const { return call.starts_with("Plan"); }
  bool overwrites() const { return call.ends_with("overwriting"); }

  /// Such as "double/team_solve/Givens/ring".
  std::string name() const;
};

/// Each built scalar type, call and method, on chains and rings.
std::vector<Configuration> configurations();

/// Those of one scalar type, on general matrices. Each type has a translation unit of its own.
template <bool Single, bool Complex>
std::vector<Configuration> configurations_of();

}  // namespace climb
