# These come after CMAKE_CXX_FLAGS, and so undo any fast math there. icpx's default model is fast math too.
set(precise_model $<$<COMPILE_LANG_AND_ID:CXX,IntelLLVM>:-fp-model=precise>)
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU,Clang,AppleClang,CrayClang>:-fno-fast-math> ${precise_model}
                    $<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-Xcompiler=-fno-fast-math>
                    $<$<OR:$<COMPILE_LANG_AND_ID:CUDA,Clang>,$<COMPILE_LANG_AND_ID:HIP,Clang>>:-fno-fast-math>)

add_library(trispike arguments/checks.cpp arguments/indexing.cpp arguments/wide_checks.cpp
                     backend/first_launch.cpp backend/host_threads.cpp backend/report.cpp
                     backend/schedule.cpp backend/team_scratch.cpp reduction/level_stack.cpp tridiagonal/route.cpp
                     tridiagonal/lone_chain.cpp
                     tridiagonal/panels.cpp)
add_library(TriSpike::trispike ALIAS trispike)
target_include_directories(trispike PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
string(TOLOWER ${trispike_language} language)
target_compile_features(trispike PUBLIC cxx_std_20 ${language}_std_20)
target_compile_options(trispike INTERFACE ${precise_model})
target_link_libraries(trispike PUBLIC Kokkos::kokkos)
# A C or Fortran program does not link Kokkos itself, so the installed libraries must know where that is.
set(library_properties POSITION_INDEPENDENT_CODE ON INSTALL_RPATH_USE_LINK_PATH ON VERSION ${PROJECT_VERSION}
                       SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
# With the same definitions, the libraries can share a precompiled header.
list(APPEND library_properties DEFINE_SYMBOL trispike_EXPORTS)
set_target_properties(trispike PROPERTIES ${library_properties})
# The libraries find one another wherever the prefix is moved.
list(APPEND CMAKE_INSTALL_RPATH ${trispike_origin})
target_include_directories(trispike PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})

# The headers that depend on the options
set(generated ${CMAKE_CURRENT_BINARY_DIR}/include)
target_include_directories(trispike PUBLIC $<BUILD_INTERFACE:${generated}>)
install(DIRECTORY ${generated}/ TYPE INCLUDE)
foreach(scalar IN LISTS all_scalars)
  set(has_${scalar} true)
  if(scalar IN_LIST missing_scalars)
    set(has_${scalar} false)
  endif()
endforeach()
set(has_wide false)
if(TriSpike_ENABLE_WIDE)
  set(has_wide true)
endif()
configure_file(config.hpp.in ${generated}/trispike/detail/core/config.hpp)
# Without a tuning file its header is empty, so that a change of the option rebuilds the kernels.
set(tuning "")
if(TriSpike_TUNING_FILE)
  include(${PROJECT_SOURCE_DIR}/cmake/MigrateTuning.cmake)
  cmake_path(ABSOLUTE_PATH TriSpike_TUNING_FILE OUTPUT_VARIABLE tuning_file)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${tuning_file})
  trispike_migrate_tuning(${tuning_file} tuning)
endif()
file(CONFIGURE OUTPUT ${generated}/trispike/detail/dispatch/tuning_file.hpp CONTENT "@tuning@" @ONLY)

# A translation unit for each group of kernels and each scalar type, so that they compile in parallel.
set(kernel_groups tridiagonal/host_engine tridiagonal/reproducible_engine one_matrix/engine rowwise
                  tridiagonal/real_parts)
if(trispike_has_gpu)
  list(PREPEND kernel_groups tridiagonal/device_engine tridiagonal/fused_product)
endif()
if(TriSpike_ENABLE_WIDE)
  list(APPEND kernel_groups wide/host_kernels wide/engine)
  if(trispike_has_gpu)
    list(APPEND kernel_groups wide/dissection_kernels)
  endif()
  target_sources(trispike PRIVATE wide/host/grouped_chain.cpp wide/lone/solver.cpp wide/routes.cpp wide/schedule.cpp)
endif()
foreach(kernels IN LISTS kernel_groups)
  foreach(scalar IN LISTS all_scalars)
    string(REPLACE "complex_" "" real ${scalar})
    if(kernels MATCHES "real_parts" AND (scalar STREQUAL real OR NOT has_${real}))
      continue()
    endif()
    if(has_${scalar})
      set(unit ${CMAKE_CURRENT_BINARY_DIR}/${kernels}_${scalar}.cpp)
      file(CONFIGURE OUTPUT ${unit} CONTENT "#define TRISPIKE_SCALAR scalars::${scalar}_type\n#include \"${kernels}.hpp\"\n")
      target_sources(trispike PRIVATE ${unit})
      # The fallback on complex packs is so large that inlining all of it triples the time to compile, for no speed.
      if(kernels MATCHES "host_engine" AND scalar MATCHES "^complex")
        set_source_files_properties(${unit} PROPERTIES COMPILE_DEFINITIONS TRISPIKE_NO_FORCED_INLINING)
      endif()
    endif()
  endforeach()
endforeach()

add_subdirectory(c)
if(TriSpike_ENABLE_FORTRAN)
  add_subdirectory(fortran)
endif()

if(trispike_has_mpi)
  add_library(trispike_mpi mpi/agreement.cpp mpi/edges.cpp mpi/halos.cpp reduction/ranks.cpp)
  add_library(TriSpike::mpi ALIAS trispike_mpi)
  target_include_directories(trispike_mpi PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(trispike_mpi PUBLIC trispike MPI::MPI_CXX)
  set_target_properties(trispike_mpi PROPERTIES ${library_properties} EXPORT_NAME mpi)
endif()

if(trispike_has_kokkos_kernels)
  add_library(trispike_kokkos_kernels INTERFACE)
  add_library(TriSpike::kokkos_kernels ALIAS trispike_kokkos_kernels)
  target_link_libraries(trispike_kokkos_kernels INTERFACE trispike KokkosKernels::all_libs)
  set_target_properties(trispike_kokkos_kernels PROPERTIES EXPORT_NAME kokkos_kernels)
endif()
