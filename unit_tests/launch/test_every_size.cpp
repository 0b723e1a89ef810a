// Launches every size up to 5000 in each form, layout and scalar type, and checks the answers on the device.
// Without a GPU it takes a few of the sizes, and small batches.
#include <gtest/gtest.h>

#include <gallery/built_scalars.hpp>
#include <gallery/views.hpp>
#include <random>
#include <trispike/plan.hpp>

namespace every_size {

using namespace trispike::detail;
using Exec = Kokkos::DefaultExecutionSpace;
using trispike::Status;

constexpr int max_rows = 5000;
constexpr bool without_gpu = std::is_same_v<Exec, Kokkos::DefaultHostExecutionSpace>;

/// Enough systems for full teams
constexpr int systems_of_a_batch = without_gpu ? 9 : 264;
constexpr int max_entries = systems_of_a_batch * max_rows;

enum class Kind { plain, ring, constants, diffusion };

template <class T>
using Columns = Kokkos::View<const T**, Kokkos::LayoutStride>;

/// Counts the wrong rows and statuses. The matrices are strongly dominant, so that |A| |x| + |f| is about 10.
template <class Scalar>
struct Check {
  using Real = RealOf<Scalar>;

  Kind kind;
  bool shared, interleaved;
  Columns<Scalar> dl, d, du, f, x;
  Columns<Real> G, H;
  Kokkos::View<Status*> status;
  Kokkos::View<int*> faults;
  Real tolerance = 100 * std::numeric_limits<Real>::epsilon();

  KOKKOS_FUNCTION void operator()(int entry) const {
    const int rows = x.extent_int(0), systems = x.extent_int(1);
    const int i = interleaved ? entry / systems : entry % rows,
              j = interleaved ? entry % systems : entry / rows;
    const int matrix = shared ? 0 : j;
    const bool first = i == 0 && kind != Kind::ring, last = i + 1 == rows && kind != Kind::ring;
    const Scalar own = x(i, j), before = first ? Scalar(0) : x(i > 0 ? i - 1 : rows - 1, j),
                 after = last ? Scalar(0) : x(i + 1 < rows ? i + 1 : 0, j);
    Scalar product;
    if (kind == Kind::diffusion) {
      product = H(i, matrix) * own;
      if (!first) product += G(i - 1, matrix) * (own - before);
      if (!last) product += G(i, matrix) * (own - after);
    } else if (kind == Kind::constants) {
      product = d(i, matrix) * own - before - after;
    } else {
      product = dl(i, matrix) * before + d(i, matrix) * own + du(i, matrix) * after;
    }
    const Scalar residual = f(i, j) - product;
    bool right = Kokkos::abs(Kokkos::real(residual)) + Kokkos::abs(Kokkos::imag(residual)) <= tolerance;
    if (i == 0) {
      right = right && status(j) == Status::Ok;
      status(j) = Status::InvalidArgument;
    }
    if (!right) Kokkos::atomic_add(&faults(rows), 1);
  }
};

template <class Scalar>
class EverySize : public testing::Test {
 protected:
  void expect_solved(Kind kind, bool shared) {
    for (const bool interleaved : {false, true}) {
      const Kokkos::View<int*> faults("faults", max_rows + 1);
      for (int rows = 1; rows <= max_rows; rows += without_gpu && rows > 20 ? 311 : 1)
        ASSERT_NO_THROW(solve_and_check(kind, shared, interleaved, rows, faults)) << rows << " rows";
      const auto counts = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), faults);
      for (int rows = 1; rows <= max_rows; ++rows)
        ASSERT_EQ(counts(rows), 0) << rows << (interleaved ? " rows, interleaved" : " rows, contiguous");
    }
  }

 private:
  using Real = RealOf<Scalar>;

  template <class T>
  Kokkos::View<T*> random_array(double low, double high) {
    std::uniform_real_distribution<double> real(low, high), imaginary(-0.25, 0.25);
    gallery::Vector values(max_entries + 2);
    for (gallery::Number& value : values) value = {real(engine_), imaginary(engine_)};
    return gallery::to_view<T>(values);
  }

  void solve_and_check(Kind kind, bool shared, bool interleaved, int rows, const Kokkos::View<int*>& faults) {
    constexpr int systems = systems_of_a_batch;
    const Kokkos::LayoutStride layout(rows, interleaved ? systems : 1, systems, interleaved ? 1 : rows);
    const Kokkos::LayoutStride matrix_layout = shared ? Kokkos::LayoutStride(rows, 1, 1, rows) : layout;
    const Kokkos::View<Scalar**, Kokkos::LayoutStride> x(x_.data(), layout);
    // f moves from one size to the next, so that the last answer is wrong in every row.
    const Check<Scalar> check{kind,
                              shared,
                              interleaved,
                              Columns<Scalar>(dl_.data(), matrix_layout),
                              Columns<Scalar>(d_.data(), matrix_layout),
                              Columns<Scalar>(du_.data(), matrix_layout),
                              Columns<Scalar>(f_.data() + rows % 3, layout),
                              x,
                              Columns<Real>(G_.data(), matrix_layout),
                              Columns<Real>(H_.data(), matrix_layout),
                              status_,
                              faults};
    const auto solve = [&](const auto& A) { enqueue(A, check.f, x); };
    if (kind == Kind::plain) solve(trispike::tridiagonal(check.dl, check.d, check.du));
    if (kind == Kind::ring) solve(trispike::periodic(check.dl, check.d, check.du));
    if (kind == Kind::constants) solve(trispike::tridiagonal(Real(-1), check.d, Real(-1)));
    if (kind == Kind::diffusion) solve(trispike::diffusion(check.G, check.H));
    Kokkos::parallel_for(
        "check",
        with_lightweight_hint(Kokkos::RangePolicy<Exec, Kokkos::IndexType<int>>(exec_, 0, rows * systems)),
        check);
  }

  /// A Plan for each size would spend most of the time allocating, so one state is reshaped instead.
  template <class Matrix, class X>
  void enqueue(const Matrix& A, const Columns<Scalar>& f, const X& x) {
    PlanState<Exec, Scalar> plan;
    plan.shape = checked_shape({"EverySize"}, operands_of<Scalar>(A), operand_of(x), {});
    const std::size_t bytes = Engine<Exec, Scalar>::workspace_bytes(plan.shape.rows(), plan.shape.systems(),
                                                                    host_threads(exec_), false);
    if (workspace_.size() < bytes) workspace_ = Kokkos::View<char*>("workspace", 2 * bytes);
    plan.workspace = Kokkos::subview(workspace_, std::pair<std::size_t, std::size_t>(0, bytes));
    plan.status = status_;
    plan.solve({"EverySize"}, exec_, A, operand_of(f), operand_of(x));
  }

  void SetUp() override { TeamScratch<Exec>::reserve(exec_); }

  Exec exec_;
  std::mt19937_64 engine_;
  Kokkos::View<Scalar*> dl_ = random_array<Scalar>(-1, 1), d_ = random_array<Scalar>(4, 5),
                        du_ = random_array<Scalar>(-1, 1), f_ = random_array<Scalar>(-2, 2),
                        x_{"x", max_entries};
  Kokkos::View<Real*> G_ = random_array<Real>(0, 1), H_ = random_array<Real>(2, 3);
  Kokkos::View<Status*> status_{"status", max_entries};
  Kokkos::View<char*> workspace_;
};

using Scalars = gallery::BuiltScalars<testing::Types>;
TYPED_TEST_SUITE(EverySize, Scalars, );

TYPED_TEST(EverySize, IsSolvedInEachForm) {
  for (const auto& [kind, shared] : {std::pair{Kind::plain, false},
                                     {Kind::ring, false},
                                     {Kind::constants, false},
                                     {Kind::diffusion, false},
                                     {Kind::plain, true},
                                     {Kind::ring, true}}) {
    SCOPED_TRACE(testing::Message() << "kind " << static_cast<int>(kind) << (shared ? ", shared" : ""));
    this->expect_solved(kind, shared);
  }
}

}  // namespace every_size
