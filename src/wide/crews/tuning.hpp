// The tuned numbers of the nested dissection by crews, from an H100.
#pragma once

namespace trispike::detail::wide::crews {

/// The largest step of each kernel. Every size costs build time, so complex numbers have fewer.
inline constexpr int real_sizes[] = {4, 5, 6, 8, 10, 12, 16, 24, 33};
inline constexpr int complex_sizes[] = {4, 8, 12, 16, 24, 33};

/// A team has as many crews as fit `usual_threads`, and a line of a shared matrix as many systems.
inline constexpr int usual_threads = 128, most_threads = 256;

/// The threads that a multiprocessor should hold, given the bytes of a column. That limits their registers.
constexpr int resident_threads(int column_bytes) {
  return column_bytes <= 64 ? 768 : column_bytes <= 192 ? 512 : 256;
}

/// A run has from `shortest_run` to `longest_run` steps, chosen to give `busy_threads` threads work, or more
/// if the workspace is too small for so many runs. Where bits are fixed, it has `fixed_run` steps.
inline constexpr int shortest_run = 4, longest_run = 32, fixed_run = 8, busy_threads = 1 << 18;

}  // namespace trispike::detail::wide::crews
