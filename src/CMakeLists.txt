add_library(trispike argument_checks.cpp overlap.cpp problem.cpp report.cpp schedule.cpp team_scratch.cpp)
add_library(TriSpike::trispike ALIAS trispike)
target_include_directories(trispike PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(trispike PUBLIC cxx_std_20)
target_link_libraries(trispike PUBLIC Kokkos::kokkos)
set_target_properties(trispike PROPERTIES POSITION_INDEPENDENT_CODE ON VERSION ${PROJECT_VERSION}
                                          SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_include_directories(trispike PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
if(TriSpike_TUNING_FILE)
  target_compile_definitions(trispike PRIVATE TRISPIKE_TUNING_FILE="${TriSpike_TUNING_FILE}")
endif()

# A translation unit for each engine and scalar type, so that they compile in parallel.
foreach(scalar Float Double ComplexFloat ComplexDouble)
  foreach(engine host device)
    set(unit ${CMAKE_CURRENT_BINARY_DIR}/${engine}_engine_${scalar}.cpp)
    file(CONFIGURE OUTPUT ${unit} CONTENT "#define TRISPIKE_SCALAR ${scalar}\n#include \"${engine}_engine.hpp\"\n")
    target_sources(trispike PRIVATE ${unit})
  endforeach()
endforeach()
