// What a figure was measured with: the device, versions, commit and tuning.
#pragma once

#include <map>
#include <string>

namespace perf {

std::map<std::string, std::string> context();

}  // namespace perf
