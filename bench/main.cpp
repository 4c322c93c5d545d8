#include "harness.hpp"

int main(int argc, char** argv) { return bench::has_gpu() ? bench::run(bench::all_rows(), argc, argv) : 77; }
