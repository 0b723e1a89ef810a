set(header ${PROJECT_SOURCE_DIR}/include/trispike/trispike.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
file(READ ${header} text)
string(REGEX MATCHALL "TRISPIKE_[A-Z_]+ = -?[0-9]+( << [0-9]+)?" constants "${text}")
list(TRANSFORM constants REPLACE "([0-9]+) << ([0-9]+)" "shiftl(\\1, \\2)")
list(TRANSFORM constants PREPEND "integer(c_int), parameter, public :: ")
list(JOIN constants "\n" constants)
file(CONFIGURE OUTPUT trispike_constants.inc CONTENT "${constants}\n")

add_library(trispike_fortran trispike.f90)
add_library(TriSpike::fortran ALIAS trispike_fortran)
set(modules ${CMAKE_CURRENT_BINARY_DIR}/modules)
set(installed_modules ${CMAKE_INSTALL_INCLUDEDIR}/trispike/fortran)
target_include_directories(trispike_fortran PRIVATE ${CMAKE_CURRENT_BINARY_DIR}
                           INTERFACE $<BUILD_INTERFACE:${modules}> $<INSTALL_INTERFACE:${installed_modules}>)
target_link_libraries(trispike_fortran PUBLIC trispike_c)
set_target_properties(trispike_fortran PROPERTIES ${library_properties} EXPORT_NAME fortran
                                                  Fortran_MODULE_DIRECTORY ${modules})
install(DIRECTORY ${modules}/ DESTINATION ${installed_modules})
