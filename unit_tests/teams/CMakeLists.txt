# These kernels need no speed, and compile much faster unoptimised.
trispike_add_test(test_teams test_first_stages.cpp test_lean_columns.cpp test_teams.cpp test_warp_reduction.cpp
                  ../support/fiber_team.cpp)
target_include_directories(test_teams PRIVATE ${PROJECT_SOURCE_DIR}/src)
foreach(scalar IN LISTS TriSpike_SCALARS)
  set(unit ${CMAKE_CURRENT_BINARY_DIR}/fiber_target_${scalar}.cpp)
  file(CONFIGURE OUTPUT ${unit} CONTENT "#define TRISPIKE_SCALAR scalars::${scalar}_type\n#include <teams/fiber_target.hpp>\n")
  target_sources(test_teams PRIVATE ${unit})
  set_source_files_properties(${unit} PROPERTIES COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)
endforeach()
