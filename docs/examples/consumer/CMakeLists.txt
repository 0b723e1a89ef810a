# An application that uses TriSpike in one of three ways. Copy this folder, and keep the way that you want.
cmake_minimum_required(VERSION 3.25)
project(Consumer LANGUAGES CXX)
set(CMAKE_CXX_EXTENSIONS OFF)  # for Kokkos's nvcc_wrapper

find_package(Kokkos REQUIRED)

if(TRISPIKE_FOLDER)
  add_subdirectory(${TRISPIKE_FOLDER} _deps/trispike-build)
elseif(TRISPIKE_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(TriSpike GIT_REPOSITORY ${TRISPIKE_GIT_URL} GIT_TAG ${TRISPIKE_COMMIT})
  FetchContent_MakeAvailable(TriSpike)
else()
  find_package(TriSpike REQUIRED COMPONENTS ${TRISPIKE_COMPONENTS})
endif()

add_executable(app app.cpp)
target_link_libraries(app PRIVATE TriSpike::trispike)
