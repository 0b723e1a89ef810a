# The test matrices and the judge of answers, shared by the tests and the benchmarks. No Kokkos here.
find_package(LAPACK REQUIRED)
find_library(TMGLIB_LIBRARY tmglib REQUIRED)

add_library(trispike_gallery STATIC families.cpp judge.cpp m_matrices.cpp)
target_include_directories(trispike_gallery PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_compile_features(trispike_gallery PUBLIC cxx_std_20)
target_link_libraries(trispike_gallery PUBLIC ${TMGLIB_LIBRARY} LAPACK::LAPACK)
