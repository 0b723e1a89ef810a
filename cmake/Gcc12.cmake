# With AVX-512, or when it tunes for such a CPU, GCC 12 stores a constant such as {1, 1, 0, 0} as {1, 1, 1, 1}, unless
# it moves 128 bits at a time. The headers hold such constants, so the compiler of each user's file decides, and not
# the library's. Tools such as clang-tidy and clangd refuse GCC's flags for that, but pass over a file of specs.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|amd64)$")
  block()
    set(is_gcc_12 "$<AND:$<CXX_COMPILER_ID:GNU>,$<VERSION_GREATER_EQUAL:$<CXX_COMPILER_VERSION>,12>,$<VERSION_LESS:$<CXX_COMPILER_VERSION>,13>>")
    set(specs "$<BUILD_INTERFACE:${CMAKE_CURRENT_LIST_DIR}>$<INSTALL_INTERFACE:$<INSTALL_PREFIX>/${trispike_package_dir}>/gcc-12.specs")
    target_compile_options(trispike PUBLIC
                           "$<$<AND:${is_gcc_12},$<COMPILE_LANGUAGE:CXX>>:-specs=${specs};-Wno-unused-command-line-argument>"
                           "$<$<AND:${is_gcc_12},$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>>:-Xcompiler=-specs=${specs}>")
  endblock()
  install(FILES ${CMAKE_CURRENT_LIST_DIR}/gcc-12.specs DESTINATION ${trispike_package_dir})
endif()
