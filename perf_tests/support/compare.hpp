// Times Plan::solve on a case, beside the memory floor and the peers.
#pragma once

#include "case.hpp"

namespace perf {

enum class Type { Double, Float, ComplexDouble, ComplexFloat };
inline constexpr Type all_types[] = {Type::Double, Type::Float, Type::ComplexDouble, Type::ComplexFloat};

enum class Where {
  DefaultSpace,
  DefaultSpaceBesideLapack,  ///< Also on a GPU, where it is otherwise left out as slow
  Host
};

/// Registers the benchmark GROUP/TYPE/CASE. Its counters are x_floor (time over the floor's), vs_PEER,
/// error (backward, in eps), failed (systems that are not Ok) and words (of workspace a row). Its label
/// names the peers whose answer was wrong. A type that is not in TriSpike_SCALARS gets no benchmark.
void compare(const std::string& group, Type type, const Case& shape, Where where = Where::DefaultSpace);

}  // namespace perf
