// Loops over items that do not depend on one another. On a CPU they run in the default floating-point modes,
// and inside a parallel region on the calling thread.
#pragma once

#include <trispike/detail/backend/first_launch.hpp>
#include <trispike/detail/backend/host_threads.hpp>

#include <string>

namespace trispike::detail {

/// Without this hint, Kokkos passes a large kernel through constant memory, and so must wait for
/// the previous launch.
template <class Policy>
auto with_lightweight_hint(const Policy& policy) {
  return Kokkos::Experimental::require(policy, Kokkos::Experimental::WorkItemProperty::HintLightWeight);
}

template <class Exec>
using ItemRange = Kokkos::RangePolicy<Exec, Kokkos::IndexType<Index>>;

template <class Exec, class Body>
void for_each_item(const std::string& label, const Exec& exec, Index count, const Body& body) {
  if constexpr (runs_on_host<Exec>) {
    parallel_for_shares(label, exec, count, host_threads(exec),
                        [body](Index item, Index /*share*/) { body(item); });
  } else {
    Kokkos::parallel_for(label, with_lightweight_hint(ItemRange<Exec>(exec, 0, count)), body);
  }
}

template <class Test>
struct ItemCount {
  Test test;

  KOKKOS_FUNCTION void operator()(Index item, Index& sum) const {
    const DefaultFloatModes modes(test);
    sum += modes.computed_here(test(item)) ? 1 : 0;
  }
};

/// Returns how many items pass the test. It waits for `exec`.
template <class Exec, class Test>
Index count_items(const std::string& label, const Exec& exec, Index count, const Test& test) {
  const ItemCount<Test> counter{test};
  Index sum = 0;
  if (runs_on_calling_thread<Exec>()) {
    for (Index item = 0; item < count; ++item) counter(item, sum);
  } else {
    Kokkos::parallel_reduce(label, ItemRange<Exec>(exec, 0, count), counter, sum);
  }
  return sum;
}

template <class Exec, class View>
void fill_items(const Exec& exec, const View& view, const typename View::value_type& value) {
  if (loops_on_calling_thread<Exec>(static_cast<Index>(view.size()))) {
    std::fill_n(view.data(), view.size(), value);
  } else {
    Kokkos::deep_copy(exec, view, value);
  }
}

/// A View of rank 1 whose items are zero, or what their type's initialisers make them.
template <class T, class Exec>
Kokkos::View<T*, typename Exec::memory_space> zeroed_items(const std::string& label, const Exec& exec,
                                                           Index count) {
  using View = Kokkos::View<T*, typename Exec::memory_space>;
  if (!loops_on_calling_thread<Exec>(count)) return View(Kokkos::view_alloc(exec, label), count);
  View view(Kokkos::view_alloc(Kokkos::WithoutInitializing, label), count);
  std::fill_n(view.data(), count, T{});
  return view;
}

}  // namespace trispike::detail
