// The library's public calls as solvers of a population, for the scalar type CLIMB_SCALAR.
#include <gallery/scalars.hpp>
#include <memory>
#include <spaces.hpp>
#include <trispike/in_kernel.hpp>
#include <trispike/plan.hpp>

#include "configuration.hpp"

namespace climb {

namespace {

using Scalar = trispike::detail::scalars::CLIMB_SCALAR;
using Device = Kokkos::DefaultExecutionSpace;
using Host = Kokkos::DefaultHostExecutionSpace;
using trispike::Method;
using trispike::Status;
constexpr gallery::Kind kind = gallery::kind_of<Scalar>();

/// The three diagonals and f of a population, in one allocation so that one copy moves them.
template <class Exec>
class Arrays {
 public:
  using Table = Kokkos::View<Scalar**, Kokkos::LayoutStride, typename Exec::memory_space>;

  explicit Arrays(const Shape& shape)
      : layout_(shape.rows, shape.interleaved ? shape.systems : 1, shape.systems,
                shape.interleaved ? 1 : shape.rows),
        memory_("population", 4, shape.rows * shape.systems),
        mirror_(Kokkos::create_mirror_view(memory_)) {}

  /// Rows by systems: 0 to 2 are the diagonals, and 3 holds f and then x.
  Table table(int index) const { return Table(memory_.data() + index * memory_.extent(1), layout_); }

  void upload(const std::vector<Candidate>& population) const {
    for (std::size_t j = 0; j < population.size(); ++j) {
      const gallery::System& system = population[j].system;
      Scalar* table = mirror_.data() + j * layout_.stride[1];
      for (const gallery::Vector* values : {&system.a, &system.b, &system.c, &system.f}) {
        for (long i = 0; i < system.size(); ++i)
          table[i * layout_.stride[0]] = gallery::narrow<Scalar>((*values)[i]);
        table += mirror_.extent(1);
      }
    }
    Kokkos::deep_copy(Exec(), memory_, mirror_);
  }

  template <class Statuses>
  void download(const Statuses& statuses, std::vector<Candidate>& population) const {
    const auto x = Kokkos::subview(mirror_, 3, Kokkos::ALL);
    Kokkos::deep_copy(x, Kokkos::subview(memory_, 3, Kokkos::ALL));
    const auto status = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), statuses);
    for (std::size_t j = 0; j < population.size(); ++j) {
      Candidate& candidate = population[j];
      candidate.status = status(j);
      candidate.answer.resize(candidate.system.size());
      for (long i = 0; i < candidate.system.size(); ++i)
        candidate.answer[i] = gallery::widen(x.data()[i * layout_.stride[0] + j * layout_.stride[1]]);
    }
  }

 private:
  Kokkos::LayoutStride layout_;
  Kokkos::View<Scalar**, Kokkos::LayoutRight, typename Exec::memory_space> memory_;
  Kokkos::View<Scalar**, Kokkos::LayoutRight, Kokkos::HostSpace> mirror_;
};

template <bool Periodic, class View>
KOKKOS_FUNCTION auto matrix_of(const View& dl, const View& d, const View& du) {
  if constexpr (Periodic) {
    return trispike::periodic(dl, d, du);
  } else {
    return trispike::tridiagonal(dl, d, du);
  }
}

template <class Exec, bool Periodic>
Solver plan_solver(const Shape& shape, Method method) {
  const Arrays<Exec> arrays(shape);
  const auto A = matrix_of<Periodic>(arrays.table(0), arrays.table(1), arrays.table(2));
  const auto x = arrays.table(3);
  const auto plan =
      std::make_shared<trispike::Plan<Exec, Scalar>>(Exec(), A, x, trispike::Options{.method = method});
  return [=](std::vector<Candidate>& population) {
    arrays.upload(population);
    plan->solve(Exec(), A, x);
    arrays.download(plan->status(), population);
  };
}

enum class Call { thread, team, thread_overwriting, team_overwriting };

/// On a CPU only a reproducible call runs the algorithms of a GPU's teams. The calls by a thread cover the
/// CPU's own.
constexpr trispike::Bits team_bits =
    std::is_same_v<Device, Host> ? trispike::Bits::Reproducible : trispike::Bits::Fastest;

/// A team takes one system. The calls by one thread get teams of one.
template <Call call, Method method, bool Periodic>
struct Kernel {
  Arrays<Device>::Table dl, d, du, x;
  Kokkos::View<char**, Kokkos::LayoutRight> scratch;
  Kokkos::View<Status*> status;

  KOKKOS_FUNCTION void operator()(const Kokkos::TeamPolicy<>::member_type& team) const {
    const int system = team.league_rank();
    const auto A =
        matrix_of<Periodic>(Kokkos::subview(dl, Kokkos::ALL, system), Kokkos::subview(d, Kokkos::ALL, system),
                            Kokkos::subview(du, Kokkos::ALL, system));
    const auto y = Kokkos::subview(x, Kokkos::ALL, system);
    [[maybe_unused]] const auto room = Kokkos::subview(scratch, system, Kokkos::ALL);
    Status result;
    if constexpr (call == Call::thread) {
      result = trispike::thread_solve<method>(A, y, y, room);
    } else if constexpr (call == Call::team) {
      result = trispike::team_solve<method, team_bits>(team, A, y, y, room);
    } else if constexpr (call == Call::thread_overwriting) {
      result = trispike::thread_solve_overwriting(A, y);
    } else {
      result = trispike::team_solve_overwriting<team_bits>(team, A, y);
    }
    if (team.team_rank() == 0) status(system) = result;
  }
};

template <Call call, Method method, bool Periodic>
Solver kernel_solver(const Shape& shape, Method /*method*/) {
  constexpr bool by_team = call == Call::team || call == Call::team_overwriting;
  constexpr int threads = by_team && !std::is_same_v<Device, Host> ? 32 : 1;
  const std::size_t bytes = by_team ? trispike::team_scratch_bytes<Scalar>(shape.rows)
                                    : trispike::thread_scratch_bytes<Scalar>(shape.rows);
  const Arrays<Device> arrays(shape);
  const Kernel<call, method, Periodic> kernel{
      arrays.table(0),
      arrays.table(1),
      arrays.table(2),
      arrays.table(3),
      Kokkos::View<char**, Kokkos::LayoutRight>("scratch", shape.systems, bytes),
      Kokkos::View<Status*>("status", shape.systems)};
  return [=](std::vector<Candidate>& population) {
    arrays.upload(population);
    Kokkos::parallel_for("climb", Kokkos::TeamPolicy<>(static_cast<int>(shape.systems), threads), kernel);
    arrays.download(kernel.status, population);
  };
}

template <Method method, bool Periodic>
void add_calls(std::vector<Configuration>& all) {
  const auto plan_on = [](const std::string& space) { return "Plan<" + space + ">"; };
  all.push_back({plan_on(Host::name()), kind, method, Periodic, plan_solver<Host, Periodic>});
  if (!std::is_same_v<Device, Host>)
    all.push_back({plan_on(Device::name()), kind, method, Periodic, plan_solver<Device, Periodic>});
  all.push_back({"thread_solve", kind, method, Periodic, kernel_solver<Call::thread, method, Periodic>});
  all.push_back({"team_solve", kind, method, Periodic, kernel_solver<Call::team, method, Periodic>});
}

template <Method... methods>
std::vector<Configuration> with_methods() {
  constexpr Method unpivoted = Method::SpikeCR;
  std::vector<Configuration> all{{"thread_solve_overwriting", kind, unpivoted, false,
                                  kernel_solver<Call::thread_overwriting, unpivoted, false>},
                                 {"team_solve_overwriting", kind, unpivoted, false,
                                  kernel_solver<Call::team_overwriting, unpivoted, false>}};
  ((add_calls<methods, false>(all), add_calls<methods, true>(all)), ...);
  return all;
}

}  // namespace

template <bool Single, bool Complex>
std::vector<Configuration> configurations_of() {
  return with_methods<Method::DiagonalPivoting, Method::Givens, Method::SpikeCR, Method::Monotone>();
}
template std::vector<Configuration> configurations_of<kind.single, kind.complex>();

}  // namespace climb
