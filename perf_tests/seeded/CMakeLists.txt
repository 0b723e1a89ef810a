trispike_add_benchmark(bench_seeded c_calls.cpp calls.cpp case.cpp check.cpp draw.cpp floor.cpp functor_calls.cpp main.cpp
                                    measure.cpp workload.cpp)
target_link_libraries(bench_seeded PRIVATE TriSpike::c)
