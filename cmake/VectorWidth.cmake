# Warns if the CPU's kernels will get only the 16-byte vectors of x86's baseline.
block()
  # A test compile does not see the flags of Kokkos's architecture or of a parent directory.
  get_target_property(kokkos_options Kokkos::kokkoscore INTERFACE_COMPILE_OPTIONS)
  get_directory_property(own_options COMPILE_OPTIONS)
  if(NOT "${kokkos_options};${own_options}" MATCHES "-march=|-mavx|-xCORE|-xHost")
    set(CMAKE_TRY_COMPILE_CONFIGURATION ${CMAKE_BUILD_TYPE})
    set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
    list(GET CMAKE_${trispike_language}_SOURCE_FILE_EXTENSIONS 0 extension)
    try_compile(has_wide_vectors SOURCE_FROM_CONTENT vectors.${extension}
                "#if defined(__SSE2__) && !defined(__AVX2__)\n#error narrow\n#endif\nint vectors();\n" NO_CACHE)
    if(NOT has_wide_vectors)
      message(WARNING "TriSpike's solves on the CPU will use only the 16-byte vectors of SSE2. For AVX2 or AVX-512, "
                      "add -march=native or -march=x86-64-v3 to CMAKE_${trispike_language}_FLAGS.")
    endif()
  endif()
endblock()
