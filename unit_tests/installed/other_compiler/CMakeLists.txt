# A user whose compiler is not the library's gets the flags that its own compiler needs, and no others.
cmake_minimum_required(VERSION 3.25)
project(TriSpikeOtherCompiler LANGUAGES CXX)
set(CMAKE_CXX_EXTENSIONS OFF)
find_package(TriSpike REQUIRED)
link_libraries(TriSpike::trispike)
add_compile_options(-Werror)

add_executable(app ../../../docs/examples/consumer/app.cpp)

add_executable(constants ../../process/constants.cpp)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_compile_options(constants PRIVATE -O2 -march=native -mtune=skylake-avx512)
endif()
