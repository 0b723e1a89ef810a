trispike_add_benchmark(bench_elliptic bench_coil.cpp bench_elliptic.cpp bench_incomplete.cpp bench_wires.cpp)

# Boost.Math runs on CUDA from 1.87. Only its headers are needed.
find_package(Boost 1.87 QUIET)
if(Boost_FOUND)
  target_link_libraries(bench_elliptic PRIVATE Boost::headers)
  target_compile_definitions(bench_elliptic PRIVATE TRISPIKE_HAVE_BOOST_MATH)
endif()
