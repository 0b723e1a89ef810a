// What a View overload accepts, at compile time and at run time.
#pragma once

#include <trispike/detail/arguments/overlap.hpp>
#include <trispike/detail/elliptic/real.hpp>

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>

namespace trispike::detail::elliptic {

/// A View or a number, with its name for messages.
template <class T>
struct Argument {
  const char* name;
  const T& value;
};

template <class T>
Argument<T> named(const char* name, const T& value) {
  return {name, value};
}

template <class T, bool = Kokkos::is_view_v<T>>
struct ElementOf {
  using type = T;
};

template <class View>
struct ElementOf<View, true> {
  using type = typename View::non_const_value_type;
};

template <class T>
using Element = typename ElementOf<T>::type;

template <class Exec, class Result>
constexpr bool is_result() {
  if constexpr (Kokkos::is_execution_space_v<Exec> && Kokkos::is_view_v<Result>) {
    return is_real<typename Result::value_type> &&
           Kokkos::SpaceAccessibility<Exec, typename Result::memory_space>::accessible;
  } else {
    return false;
  }
}

template <class Exec, class Result, class Input>
constexpr bool is_input() {
  if constexpr (is_result<Exec, Result>() && Kokkos::is_view_v<Input>) {
    return is_number<Element<Input>> && Input::rank() == Result::rank() &&
           Kokkos::SpaceAccessibility<Exec, typename Input::memory_space>::accessible;
  } else {
    return is_result<Exec, Result>() && is_number<Input>;
  }
}

/// Whether the call is well formed; if not, the one error that the compiler reports.
template <bool WellFormed>
constexpr bool require_signature() {
  static_assert(WellFormed,
                "trispike: an elliptic integral over Views takes an execution space, then inputs (numbers, "
                "or Views of float, double or integers), then results (Views of non-const float or double). "
                "All Views must have the same rank and be accessible from the execution space.");
  return WellFormed;
}

template <class View>
std::string extents_text(const View& view) {
  std::string text = "(";
  for (std::size_t axis = 0; axis != View::rank(); ++axis) {
    text += axis == 0 ? "" : ", ";
    text += std::to_string(view.extent(axis));
  }
  return text + ")";
}

template <class A, class B>
bool same_extents(const A& a, const B& b) {
  for (std::size_t axis = 0; axis != A::rank(); ++axis) {
    if (a.extent(axis) != b.extent(axis)) return false;
  }
  return true;
}

template <class A, class B>
bool same_strides(const A& a, const B& b) {
  for (std::size_t axis = 0; axis != A::rank(); ++axis) {
    if (a.extent(axis) > 1 && a.stride(axis) != b.stride(axis)) return false;
  }
  return true;
}

/// Whether the View's elements have no gaps between them. Some versions of Kokkos answer span_is_contiguous()
/// from the layout's type alone.
template <class View>
bool is_dense(const View& view) {
  return view.span() == view.size();
}

/// A View of any rank, as share_memory() takes it.
struct ViewMemory {
  const void* data;
  int element_bytes;
  std::array<Index, 8> extent{1, 1, 1, 1, 1, 1, 1, 1}, stride{};

  template <class View>
  explicit ViewMemory(const View& view) : data(view.data()), element_bytes(sizeof(*view.data())) {
    for (std::size_t axis = 0; axis != View::rank(); ++axis) {
      extent[axis] = static_cast<Index>(view.extent(axis));
      stride[axis] = static_cast<Index>(view.stride(axis));
    }
  }
};

/// Throws if `other` and `result` share an element.
template <class Other, class Result>
void check_apart(const char* function, Argument<Other> other, Argument<Result> result) {
  if constexpr (Kokkos::is_view_v<Other>) {
    const Other& a = other.value;
    const Result& b = result.value;
    if (share_memory(ViewMemory(a), ViewMemory(b))) {
      const auto distance =
          reinterpret_cast<std::intptr_t>(b.data()) - reinterpret_cast<std::intptr_t>(a.data());
      const std::string extents = extents_text(b);
      throw std::invalid_argument(std::string(function) + ": " + other.name + " overlaps " + result.name +
                                  ", which starts " + std::to_string(distance) + " bytes after it" +
                                  (extents_text(a) == extents ? "; both have extents " + extents : ""));
    }
  }
}

/// Throws unless `other` has the extents of `result` and does not overlap it. An input may be
/// the result itself.
template <class Other, class Result>
void check_against(const char* function, Argument<Other> other, Argument<Result> result, bool is_an_input) {
  if constexpr (Kokkos::is_view_v<Other>) {
    const Other& a = other.value;
    const Result& b = result.value;
    if (!same_extents(a, b)) {
      throw std::invalid_argument(std::string(function) + ": " + other.name + " has extents " +
                                  extents_text(a) + " but " + result.name + " has " + extents_text(b));
    }
    const bool same_elements = static_cast<const void*>(a.data()) == b.data() &&
                               sizeof(*a.data()) == sizeof(*b.data()) && same_strides(a, b);
    if (!(is_an_input && same_elements)) check_apart(function, other, result);
  }
}

}  // namespace trispike::detail::elliptic
