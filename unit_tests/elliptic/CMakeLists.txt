trispike_add_test(test_elliptic evaluate.cpp test_coil.cpp test_incomplete.cpp test_loop.cpp test_traps.cpp
                  test_values.cpp test_views.cpp test_winding.cpp test_wires.cpp)
# Exceptions and rounding are judged in the code that users get. Clang otherwise evaluates both sides of a branch,
# exceptions and all.
trispike_optimise_fully(evaluate.cpp test_traps.cpp OPTIONS $<$<CXX_COMPILER_ID:Clang,AppleClang,IntelLLVM>:-ftrapping-math>)

# Under fast math a call is refused with one message, and the #include before it is not.
add_library(elliptic_fast_math OBJECT EXCLUDE_FROM_ALL fast_math.cpp)
target_link_libraries(elliptic_fast_math PRIVATE TriSpike::trispike)
target_compile_options(elliptic_fast_math PRIVATE -ffast-math)
target_compile_definitions(elliptic_fast_math PRIVATE WITH_REFUSED_CALLS)
set_target_properties(elliptic_fast_math PROPERTIES EXPORT_COMPILE_COMMANDS OFF DISABLE_PRECOMPILE_HEADERS ON)
set(refusal "trispike: the elliptic integrals and coil fields cannot")
add_test(NAME elliptic_fast_math COMMAND ${CMAKE_COMMAND} --build ${CMAKE_BINARY_DIR} --target elliptic_fast_math)
set_tests_properties(elliptic_fast_math PROPERTIES LABELS types RESOURCE_LOCK build_tree
                     PASS_REGULAR_EXPRESSION "first_call.*${refusal};${refusal}.*first_call"
                     FAIL_REGULAR_EXPRESSION "error: .*error: ")
