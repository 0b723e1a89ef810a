# A script for every build, so that the commit is never stale. Naming the repository keeps git from finding
# one around an unpacked archive.
execute_process(COMMAND git --git-dir=.git describe --always --dirty --abbrev=12 --exclude=*
                WORKING_DIRECTORY ${source} OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(commit STREQUAL "")
  set(commit unknown)
endif()
file(CONFIGURE OUTPUT commit.hpp CONTENT "namespace perf::build {\ninline constexpr char commit[] = \"${commit}\";\n}\n")
