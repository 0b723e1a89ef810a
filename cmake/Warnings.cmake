# For this directory and those below it; a parent project keeps its own flags.
if(TriSpike_ENABLE_WARNINGS)
  add_compile_options(-Wall -Wextra -Wshadow -Werror)
  if(Kokkos_ENABLE_CUDA)
    add_compile_options("SHELL:-Werror all-warnings")
  else()
    add_compile_options(-Wpedantic)
  endif()
endif()
