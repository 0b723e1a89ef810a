trispike_add_test(test_elliptic test_values.cpp test_views.cpp)
