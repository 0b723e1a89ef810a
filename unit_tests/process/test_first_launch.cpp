// The list of files whose first launch a plan prepares.
#include <gtest/gtest.h>

#include <trispike/detail/backend/first_launch.hpp>

namespace {

using trispike::detail::FirstLaunch;

int copies = 0;

TEST(FirstLaunch, IsPreparedOnceForEachFileThatIsStillLoaded) {
  const FirstLaunch loaded([] { copies += 1; });
  {
    const FirstLaunch unloaded([] { copies += 100; });
  }
  FirstLaunch::prepare_all();
  EXPECT_EQ(copies, 1);

  const FirstLaunch loaded_later([] { copies += 10; });
  FirstLaunch::prepare_all();
  EXPECT_EQ(copies, 11);
}

}  // namespace
