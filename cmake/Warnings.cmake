# For this directory and those below it; a parent project keeps its own flags.
if(TriSpike_ENABLE_WARNINGS)
  add_compile_options("$<$<NOT:$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>>:-Wall;-Wextra;-Wshadow;-Werror>")
  if(Kokkos_ENABLE_CUDA)
    # Kokkos's launcher sends only the targets that use Kokkos to nvcc.
    add_compile_options("$<$<IN_LIST:KOKKOS_DEPENDENCE,$<TARGET_PROPERTY:COMPILE_DEFINITIONS>>:SHELL:-Werror all-warnings>")
  else()
    add_compile_options(-Wpedantic)
  endif()
endif()
