#include "case.hpp"

int main(int argc, char** argv) { return perf::run(argc, argv); }
