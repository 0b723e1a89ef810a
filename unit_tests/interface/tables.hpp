// A batch of systems as Views of rows by systems.
#pragma once

#include <gallery/views.hpp>
#include <support/forms.hpp>
#include <trispike/matrix.hpp>

namespace support {

template <class Scalar, class Layout = Kokkos::LayoutLeft>
struct Tables {
  using Table = Kokkos::View<Scalar**, Layout>;
  Table a, b, c, f, x;

  explicit Tables(const std::vector<gallery::System>& systems)
      : a(gather(systems, &gallery::System::a)),
        b(gather(systems, &gallery::System::b)),
        c(gather(systems, &gallery::System::c)),
        f(gather(systems, &gallery::System::f)),
        x("x", f.extent(0), f.extent(1)) {}

  auto matrix() const { return trispike::tridiagonal(a, b, c); }

  std::vector<gallery::Vector> answers() const {
    const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), x);
    std::vector<gallery::Vector> all(host.extent(1));
    for (std::size_t j = 0; j < all.size(); ++j) {
      for (std::size_t i = 0; i < host.extent(0); ++i) all[j].push_back(gallery::widen(host(i, j)));
    }
    return all;
  }

 private:
  static Table gather(const std::vector<gallery::System>& systems, gallery::Vector gallery::System::*array) {
    Table table("table", systems[0].size(), systems.size());
    const auto host = Kokkos::create_mirror_view(table);
    for (std::size_t j = 0; j < systems.size(); ++j) {
      for (std::size_t i = 0; i < host.extent(0); ++i)
        host(i, j) = gallery::narrow<Scalar>((systems[j].*array)[i]);
    }
    Kokkos::deep_copy(table, host);
    return table;
  }
};

template <class View>
auto on_host(const View& view) {
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
}

/// What the form makes of each system, with the same f.
inline std::vector<gallery::System> meanings(const std::vector<gallery::System>& given, const Form& form,
                                             gallery::Kind kind, const gallery::Vector& shifts = {}) {
  std::vector<gallery::System> meant;
  for (const gallery::System& system : given) {
    const auto number = static_cast<long>(meant.size());
    meant.push_back(meaning_of(system, form, shifts.empty() ? 0 : shifts[number], number, kind));
    meant.back().f = system.f;
    if (form.is(Trait::Pinned) && (form.pinned_system < 0 || form.pinned_system == number))
      meant.back().f[form.pinned_row] = 0;
  }
  return meant;
}

}  // namespace support
