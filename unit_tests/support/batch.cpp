#include "batch.hpp"

#include <algorithm>
#include <cstring>
#include <gallery/judge.hpp>
#include <trispike/detail/views/matrix_traits.hpp>

namespace support {
namespace {

using gallery::Number;
using gallery::System;
using trispike::Status;

Array allocate(const Arrangement& arrangement, const Extents& extent, const std::array<int, 4>& order,
               gallery::Kind kind) {
  Array array{{}, extent, {}, arrangement.offset};
  long span = arrangement.step;
  for (const int axis : order) {
    array.stride[axis] = span;
    span *= extent[axis] + (extent[axis] > 1 ? arrangement.halo : 0);
  }
  array.memory.assign(array.offset + span + 1, kind.round({NAN, NAN}));
  return array;
}

Call lay_out(const Arrangement& arrangement, const std::vector<System>& systems, gallery::Kind kind) {
  const int axis = arrangement.options.axis;
  const long missing = arrangement.short_off_diagonals && arrangement.rows() > 0 ? 1 : 0;
  Extents diagonal = arrangement.extent;
  for (int other = 0; other < 4; ++other) diagonal[other] = arrangement.shared[other] ? 1 : diagonal[other];
  Extents off_diagonal = diagonal;
  off_diagonal[axis] -= missing;

  const Array column = allocate(arrangement, arrangement.extent, arrangement.order, kind);
  const Array off = allocate(arrangement, off_diagonal, arrangement.matrix_order, kind);
  Call call{off,
            allocate(arrangement, diagonal, arrangement.matrix_order, kind),
            off,
            column,
            column,
            arrangement.in_place,
            arrangement.lengths,
            arrangement.options,
            arrangement.form,
            arrangement.shifts};
  call.teams = arrangement.teams;
  call.begins = arrangement.begins;
  const bool periodic = arrangement.form.is(trispike::detail::Trait::Periodic);
  if (!arrangement.shifts.empty()) call.constants[3] = arrangement.shifts[0];
  for (long number = 0; number < arrangement.systems(); ++number) {
    const System& system = systems[number];
    Extents index = arrangement.index_of(number);
    for (long i = 0; i < system.size(); ++i) {
      index[axis] = arrangement.begin_of(number) + i;
      Extents lower = index;
      lower[axis] -= missing;
      if (i > 0 || periodic) call.dl[lower] = system.a[i];
      if (i + 1 < system.size() || periodic) call.du[index] = system.c[i];
      call.d[index] = system.b[i];
      call.constants = {system.a[i], system.b[i], system.c[i], call.constants[3]};
      (call.in_place ? call.x : call.f)[index] = system.f[i];
    }
  }
  return call;
}

}  // namespace

long Arrangement::systems() const {
  long count = 1;
  for (int axis = 0; axis < 4; ++axis) count *= axis == options.axis ? 1 : extent[axis];
  return count;
}

Extents Arrangement::index_of(long system) const {
  Extents index{};
  for (int axis = 3; axis >= 0; --axis) {
    if (axis == options.axis) continue;
    index[axis] = system % extent[axis];
    system /= extent[axis];
  }
  return index;
}

long Arrangement::matrix_of(long system) const {
  const Extents index = index_of(system);
  long number = 0;
  for (int axis = 0; axis < 4; ++axis) {
    if (axis != options.axis) number = number * extent[axis] + (shared[axis] ? 0 : index[axis]);
  }
  return number;
}

std::ostream& operator<<(std::ostream& out, const Arrangement& arrangement) {
  using testing::PrintToString;
  return out << "extents " << PrintToString(arrangement.extent) << ", axis " << arrangement.options.axis
             << ", method " << static_cast<int>(arrangement.options.method) << ", order "
             << PrintToString(arrangement.order) << " and " << PrintToString(arrangement.matrix_order)
             << ", halo " << arrangement.halo << ", step " << arrangement.step << ", offset "
             << arrangement.offset << ", shared " << PrintToString(arrangement.shared)
             << (arrangement.short_off_diagonals ? ", short" : "")
             << (arrangement.in_place ? ", in place" : "") << (arrangement.lengths.empty() ? "" : ", ragged")
             << (arrangement.begins.empty() ? "" : " with begins") << ", traits " << arrangement.form.traits
             << ", given " << PrintToString(arrangement.form.given) << ", pin " << arrangement.form.pinned_row
             << " of " << arrangement.form.pinned_system;
}

Arrangement random_arrangement(std::mt19937_64& random) {
  const auto below = [&](long end) { return static_cast<long>(random() % end); };
  Arrangement arrangement{.options = {static_cast<int>(below(4)), all_methods[below(3)]},
                          .halo = below(2) * below(4),
                          .step = below(4) == 0 ? 2 + below(2) : 1,
                          .offset = below(4),
                          .short_off_diagonals = below(3) == 0,
                          .in_place = below(2) == 0};
  std::shuffle(arrangement.order.begin(), arrangement.order.end(), random);
  if (below(4) != 0) arrangement.matrix_order = arrangement.order;
  const long n = below(2L << below(14));
  const bool ragged = below(4) == 0;
  long room = 20000 / (n + 4);
  for (const int axis : arrangement.order) {
    if (axis == arrangement.options.axis) continue;
    arrangement.extent[axis] = below(3) == 0 ? 1 : 1 + below(std::clamp(room, 1L, 70L));
    arrangement.shared[axis] = !ragged && below(4) == 0;
    room /= arrangement.extent[axis];
  }
  arrangement.extent[arrangement.options.axis] = n;
  if (ragged)
    std::generate_n(std::back_inserter(arrangement.lengths), arrangement.systems(),
                    [&] { return below(n + 1); });
  return arrangement;
}

std::vector<System> make_batch(const gallery::Family& family, const Arrangement& arrangement,
                               gallery::Kind kind, std::uint64_t seed) {
  std::vector<System> systems;
  for (long number = 0; number < arrangement.systems(); ++number) {
    const long first = arrangement.matrix_of(number);
    const long n = arrangement.lengths.empty() ? arrangement.rows() : arrangement.lengths[number];
    systems.push_back(first == number ? gallery::make_system(family, n, kind, seed + number)
                                      : systems[first]);
    if (first != number)
      gallery::set_solution(systems.back(), gallery::random_vector(n, kind, seed + number), kind);
  }
  return systems;
}

bool same_bits(const gallery::Vector& one, const gallery::Vector& other) {
  return one.size() == other.size() &&
         (one.empty() || std::memcmp(one.data(), other.data(), one.size() * sizeof(Number)) == 0);
}

std::vector<Answer> solve(const Target& target, const Arrangement& arrangement,
                          const std::vector<System>& systems) {
  Call before = lay_out(arrangement, systems, target.kind);
  Call call = before;
  const std::vector<Status> status = target.solve(call);
  std::vector<Answer> answers;
  for (long number = 0; number < arrangement.systems(); ++number) {
    answers.push_back({gallery::Vector(systems[number].size()), status.at(number)});
    Extents index = arrangement.index_of(number);
    for (long i = 0; i < systems[number].size(); ++i) {
      index[arrangement.options.axis] = arrangement.begin_of(number) + i;
      answers.back().x[i] = std::exchange(call.x[index], before.x[index]);
    }
  }
  for (const auto array : {&Call::dl, &Call::d, &Call::du, &Call::f, &Call::x}) {
    EXPECT_TRUE(same_bits((call.*array).memory, (before.*array).memory))
        << "memory outside x changed: " << arrangement;
  }
  return answers;
}

Answer solve(const Target& target, const System& system, trispike::Method method, bool in_place) {
  return solve(target,
               {.extent = {system.size(), 1, 1, 1},
                .options = {.method = method},
                .in_place = in_place,
                .form = {system.periodic ? unsigned{trispike::detail::Trait::Periodic} : 0U}},
               {system})[0];
}

testing::AssertionResult is_solved(const System& system, const Answer& answer, gallery::Kind kind) {
  const double error = gallery::backward_error(system, answer.x, kind);
  if (answer.status == Status::Ok && error <= 8) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "n = " << system.size() << ": " << to_string(answer.status)
                                     << ", with a backward error of " << error << " eps";
}

testing::AssertionResult keeps_contract(const System& system, const Answer& answer, gallery::Kind kind) {
  if (answer.status == Status::Ok) return is_solved(system, answer, kind);
  const double least = 1 / (1000 * kind.eps()), condition = gallery::scaled_condition(system, least);
  const bool blames_matrix = answer.status == Status::NearlySingular || answer.status == Status::Singular ||
                             answer.status == Status::Overflow;
  if (blames_matrix && condition >= least) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "n = " << system.size() << ": " << to_string(answer.status)
                                     << ", with a condition number of " << condition;
}

testing::AssertionResult solves(const Target& target, const gallery::Family& family,
                                const Arrangement& arrangement, std::uint64_t seed) {
  const std::vector<System> systems = make_batch(family, arrangement, target.kind, seed);
  const std::vector<Answer> answers = solve(target, arrangement, systems);
  for (std::size_t number = 0; number < systems.size(); ++number) {
    const auto& [x, status] = answers[number];
    testing::AssertionResult result = keeps_contract(systems[number], answers[number], target.kind);
    if (result && (family.traits & gallery::singular) != 0 && status == Status::Ok && !x.empty()) {
      result = testing::AssertionFailure() << "a singular matrix is not reported";
    }
    if (result && (family.traits & gallery::dominant) != 0) {
      const double error = gallery::forward_error(x, systems[number].x) / target.kind.eps();
      if (!(error <= 30)) result = testing::AssertionFailure() << "the forward error is " << error << " eps";
    }
    if (!result) return result << "; system " << number << " of " << family.name << ", " << arrangement;
  }
  return testing::AssertionSuccess();
}

}  // namespace support
