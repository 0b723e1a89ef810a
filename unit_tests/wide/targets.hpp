// The host calls with bands or blocks, on each execution space and scalar type, behind one interface.
#pragma once

#include <trispike/options.hpp>

#include "systems.hpp"

namespace wide_test {

enum class Call { plan, factorisation, multiply };

struct Request {
  Call call = Call::plan;
  trispike::Options options{};
  int order = 0;        ///< An Order
  bool shared = false;  ///< Whether the first system's matrix serves all
  bool in_place = false;
  bool adjoint = false;        ///< Whether the adjoint is stored, and solved as conjugate_transposed()
  std::vector<long> begins{};  ///< If there are any, the batch is ragged from these rows on.
};

struct Target {
  std::string name;
  Kind kind;
  bool is_gpu;
  /// Systems of unlike length make a ragged batch. With Call::multiply, each answer is A f.
  std::vector<Answer> (*solve)(std::vector<System>, const Request&);

  friend std::ostream& operator<<(std::ostream& out, const Target& target) { return out << target.name; }
};

std::vector<Target> targets();

}  // namespace wide_test
