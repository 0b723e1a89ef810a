#include <trispike/detail/backend/first_launch.hpp>

#include <mutex>
#include <vector>

namespace trispike::detail {
namespace {

struct Pending {
  std::mutex mutex;
  std::vector<const FirstLaunch*> files;
};

/// The first FirstLaunch to be constructed makes the list, so the list outlives every FirstLaunch.
Pending& pending() {
  static Pending list;
  return list;
}

}  // namespace

FirstLaunch::FirstLaunch(void (*copy)()) : copy_(copy) {
  const std::scoped_lock lock(pending().mutex);
  pending().files.push_back(this);
}

FirstLaunch::~FirstLaunch() {
  const std::scoped_lock lock(pending().mutex);
  std::erase(pending().files, this);
}

void FirstLaunch::prepare_all() {
  const std::scoped_lock lock(pending().mutex);
  for (const FirstLaunch* file : pending().files) file->copy_();
  pending().files.clear();
}

}  // namespace trispike::detail
