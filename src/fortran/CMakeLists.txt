include(Generate.cmake)

# A descriptor's layout belongs to the Fortran compiler. Only this header is taken from its folder, whose other
# headers would not suit a C++ compiler from another maker.
cmake_path(GET CMAKE_Fortran_COMPILER PARENT_PATH compiler_folder)
find_file(TriSpike_FORTRAN_BINDING_HEADER ISO_Fortran_binding.h REQUIRED NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH
          PATHS ${CMAKE_Fortran_IMPLICIT_INCLUDE_DIRECTORIES} ${compiler_folder}/../include/flang ${compiler_folder}/../include
          DOC "The Fortran compiler's own ISO_Fortran_binding.h")
set(binding ${CMAKE_CURRENT_BINARY_DIR}/binding)
configure_file(${TriSpike_FORTRAN_BINDING_HEADER} ${binding}/ISO_Fortran_binding.h COPYONLY)

set(modules ${CMAKE_CURRENT_BINARY_DIR}/modules)
set(installed_modules ${CMAKE_INSTALL_INCLUDEDIR}/trispike/fortran)
install(DIRECTORY ${modules}/ DESTINATION ${installed_modules})

function(trispike_add_fortran_library name)
  add_library(trispike_${name} ${ARGN})
  add_library(TriSpike::${name} ALIAS trispike_${name})
  target_compile_features(trispike_${name} PRIVATE cxx_std_20 ${language}_std_20)
  target_include_directories(trispike_${name} SYSTEM PRIVATE ${binding})
  target_include_directories(trispike_${name} PRIVATE ${CMAKE_CURRENT_BINARY_DIR} ${PROJECT_SOURCE_DIR}/src
                             INTERFACE $<BUILD_INTERFACE:${modules}> $<INSTALL_INTERFACE:${installed_modules}>)
  set_target_properties(trispike_${name} PROPERTIES ${library_properties} EXPORT_NAME ${name}
                                                    Fortran_MODULE_DIRECTORY ${modules})
endfunction()

trispike_add_fortran_library(fortran trispike.F90 trispike_elliptic.F90 arguments.cpp calls.cpp descriptors.cpp
                             lettered_calls.cpp sections.cpp ${CMAKE_CURRENT_BINARY_DIR}/elliptic_calls.cpp)
target_link_libraries(trispike_fortran PUBLIC trispike_c)

if(trispike_has_mpi)
  trispike_add_fortran_library(fortran_mpi trispike_mpi.F90 mpi_plan.cpp)
  target_link_libraries(trispike_fortran_mpi PUBLIC trispike_fortran PRIVATE trispike_c_mpi)
endif()
