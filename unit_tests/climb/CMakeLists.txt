add_library(trispike_climb STATIC climb.cpp configuration.cpp mutator.cpp)
target_link_libraries(trispike_climb PUBLIC TriSpike::trispike trispike_gallery)

# A unit for each scalar type, so that they compile in parallel. One of them is enough for the linter.
foreach(scalar IN LISTS TriSpike_SCALARS)
  set(unit trispike_climb_${scalar})
  add_library(${unit} OBJECT solvers.cpp)
  target_link_libraries(${unit} PRIVATE TriSpike::trispike trispike_gallery)
  target_compile_definitions(${unit} PRIVATE CLIMB_SCALAR=${scalar}_type)
  target_include_directories(${unit} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  if(NOT scalar STREQUAL complex_float)
    set_target_properties(${unit} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  endif()
  target_sources(trispike_climb PRIVATE $<TARGET_OBJECTS:${unit}>)
endforeach()

trispike_add_test(test_climb test_climb.cpp)
target_link_libraries(test_climb PRIVATE trispike_climb)

add_executable(hill_climb main.cpp)
target_link_libraries(hill_climb PRIVATE trispike_climb)
