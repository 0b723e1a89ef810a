# The files for pkg-config, with which a C or Fortran compiler can link the library without CMake.

# Appends to `flags` what the linker needs for these items, and for all that they link to.
function(trispike_append_link_flags)
  foreach(item IN LISTS ARGN)
    string(REGEX REPLACE "^\\$<LINK_ONLY:(.*)>$" "\\1" item "${item}")
    if(TARGET "${item}")
      get_target_property(type ${item} TYPE)
      get_target_property(is_imported ${item} IMPORTED)
      if(type STREQUAL INTERFACE_LIBRARY)
        get_target_property(file ${item} IMPORTED_LIBNAME)
      elseif(is_imported)
        get_target_property(file ${item} LOCATION)
      else()
        # A subproject is installed beside TriSpike.
        set(file "-l$<TARGET_LINKER_FILE_BASE_NAME:${item}>")
      endif()
      get_target_property(libraries ${item} INTERFACE_LINK_LIBRARIES)
      trispike_append_link_flags(${file} ${libraries})
    elseif(IS_ABSOLUTE "${item}")
      list(APPEND flags "\"${item}\"")
      cmake_path(GET item PARENT_PATH folder)
      if(NOT item MATCHES "\\.a$|/stubs/" AND NOT folder IN_LIST CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES)
        list(APPEND flags "\"-Wl,-rpath,${folder}\"")
      endif()
    elseif(item MATCHES "^-")
      list(APPEND flags "${item}")
    elseif(item AND item MATCHES "^[A-Za-z0-9_+.-]+$")
      list(APPEND flags -l${item})
    endif()
  endforeach()
  set(flags ${flags} PARENT_SCOPE)
endfunction()

function(trispike_add_pkg_config target description include_folder)
  if(NOT TARGET ${target})
    return()
  endif()
  set(flags "")
  set(runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
  list(REMOVE_ITEM runtime c gcc gcc_s)
  trispike_append_link_flags(${target} ${runtime})
  # A static library must come before all that it needs, so the last of each flag stays.
  list(REVERSE flags)
  list(REMOVE_DUPLICATES flags)
  list(REVERSE flags)
  list(JOIN flags " " flags)

  set(prefix_from_here ${CMAKE_INSTALL_PREFIX})
  cmake_path(RELATIVE_PATH prefix_from_here BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
  set(includedir "\${prefix}")
  cmake_path(APPEND includedir ${CMAKE_INSTALL_INCLUDEDIR})
  string(REPLACE _ - name ${target})
  file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/pkgconfig/$<CONFIG>/${name}.pc CONTENT "prefix=\${pcfiledir}/${prefix_from_here}
libdir=\${pcfiledir}/..
includedir=${includedir}

Name: ${name}
Description: ${PROJECT_DESCRIPTION}, ${description}
Version: ${PROJECT_VERSION}
Cflags: -I\${includedir}${include_folder}
Libs: -L\${libdir} ${flags}
")
  install(FILES ${PROJECT_BINARY_DIR}/pkgconfig/$<CONFIG>/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

trispike_add_pkg_config(trispike_c "from C" "")
trispike_add_pkg_config(trispike_c_mpi "from C over MPI ranks" "")
trispike_add_pkg_config(trispike_fortran "from Fortran" /trispike/fortran)
trispike_add_pkg_config(trispike_fortran_mpi "from Fortran over MPI ranks" /trispike/fortran)
