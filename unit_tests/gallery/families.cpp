#include "families.hpp"

#include <algorithm>
#include <numbers>
#include <sstream>
#include <stdexcept>

#include "judge.hpp"

extern "C" void dlatms_(const int* m, const int* n, const char* distribution, int* seed, const char* symmetry,
                        double* d, const int* mode, const double* condition, const double* largest,
                        const int* below, const int* above, const char* packing, double* a, const int* lda,
                        double* work, int* info, std::size_t, std::size_t, std::size_t);

namespace gallery {
namespace {

using Formula = std::function<Rows(const Draw&)>;

/// i runs from 1 to n.
Formula by_row(const std::function<Row(const Draw&, double i)>& row) {
  return [row](const Draw& draw) {
    Rows rows(draw.n);
    for (long i = 0; i < draw.n; ++i) rows[i] = row(draw, static_cast<double>(i + 1));
    return rows;
  };
}

Formula constant(Row row) {
  return [row](const Draw& draw) { return Rows(draw.n, row); };
}

Formula random_beside(double b) {
  return by_row([b](const Draw& draw, double) { return Row{draw.u(), b, draw.u()}; });
}

Formula changed(const Formula& formula, const std::function<void(const Draw&, Rows&)>& change) {
  return [=](const Draw& draw) {
    Rows rows = formula(draw);
    if (!rows.empty()) change(draw, rows);
    return rows;
  };
}

Formula scaled(const Formula& formula, const std::function<double(const Draw&)>& factor_of_row) {
  return changed(formula, [=](const Draw& draw, Rows& rows) {
    for (Row& row : rows) {
      const double factor = factor_of_row(draw);
      row = {row.a * factor, row.b * factor, row.c * factor};
    }
  });
}

/// Columns [first, last) times n, rounded so that there is at least one, become zero.
Formula with_zero_columns(const Formula& formula, double first, double last) {
  return changed(formula, [=](const Draw& draw, Rows& rows) {
    const long begin = std::min(draw.n - 1, static_cast<long>(first * static_cast<double>(draw.n)));
    for (long j = begin; j < std::max(begin + 1, static_cast<long>(last * static_cast<double>(draw.n)));
         ++j) {
      rows[j].b = 0;
      if (j > 0) rows[j - 1].c = 0;
      if (j + 1 < draw.n) rows[j + 1].a = 0;
    }
  });
}

/// Given singular values, by LAPACK's generator. Its cost is quadratic, so a long matrix repeats a block,
/// but for the literature's own size.
Formula with_spectrum(int mode, const std::function<double(Kind)>& condition, int bandwidth = 1) {
  return [=](const Draw& draw) {
    Rows rows(draw.n);
    const int block = draw.n == 512 ? 512 : 100;
    for (long first = 0; first < draw.n; first += block) {
      const int n = static_cast<int>(std::min<long>(block, draw.n - first)),
                width = std::min(bandwidth, n - 1), lda = 3;
      if (first > 0 && n == block) {
        std::copy_n(rows.begin(), block, rows.begin() + first);
        continue;
      }
      int seed[] = {static_cast<int>(draw.random() % 4096), 2, 3, 5}, info = 0;
      std::vector<double> values(n), band(3 * n + 1), work(3 * n);
      const double ratio = condition(draw.kind), largest = 1;
      dlatms_(&n, &n, "S", seed, "N", values.data(), &mode, &ratio, &largest, &width, &width, "Z",
              band.data() + 1 - width, &lda, work.data(), &info, 1, 1, 1);
      if (info != 0) throw std::runtime_error("dlatms failed with " + std::to_string(info));
      for (int i = 0; i < n; ++i)
        rows[first + i] = {i > 0 ? band[3 * i - 1] : 0, band[3 * i + 1], i + 1 < n ? band[3 * i + 3] : 0};
    }
    return rows;
  };
}

Row dorr(const Draw& draw, double i) {
  const double h = 1.0 / static_cast<double>(draw.n + 1), t = 1e-4 / (h * h), s = (0.5 - i * h) / h;
  const bool first_half = 2 * static_cast<long>(i) <= draw.n + 1;
  const double a = first_half ? -t : -t + s, c = first_half ? -t - s : -t;
  return {a, -(a + c), c};
}

const Formula random = by_row([](const Draw& draw, double) { return Row{draw.u(), draw.u(), draw.u()}; });
const Formula dominant_rows = by_row([](const Draw& draw, double) {
  return Row{draw.u(), 3.5 + draw.u() / 2, draw.u()};
});

/// The 20 of Klein and Strzodka (ICPP 2021), and Clement's.
std::vector<Family> literature() {
  const auto ill = [](Kind) { return 1e15; };
  return {
      {"random", plain, random},
      {"huge diagonal", dominant, random_beside(1e8)},
      {"lesp", dominant, by_row([](const Draw&, double i) {
         return Row{1 / i, -(2 * i + 3), i + 1};
       })},
      {"one tiny a", plain,
       changed(random, [](const Draw& draw, Rows& rows) { rows[draw.n / 2].a *= draw.extreme(1e-50); })},
      {"half zeros", plain, by_row([](const Draw& draw, double) {
         return Row{draw.u() < 0 ? 0 : draw.u(), draw.u(), draw.u() < 0 ? 0 : draw.u()};
       })},
      {"diagonal 64", dominant, random_beside(64)},
      {"inverse KMS", dominant,
       changed(constant({-2. / 3, 5. / 3, -2. / 3}),
               [](const Draw&, Rows& rows) { rows.front().b = rows.back().b = 4. / 3; })},
      {"one small singular value", plain, with_spectrum(2, ill)},
      {"geometric singular values", plain, with_spectrum(3, ill)},
      {"one large singular value", plain, with_spectrum(1, ill)},
      {"arithmetic singular values", plain, with_spectrum(4, ill)},
      {"tiny a", plain,
       changed(random,
               [](const Draw& draw, Rows& rows) {
                 for (Row& row : rows) row.a *= draw.extreme(1e-50);
               })},
      {"Dorr", weakly_dominant, by_row(dorr)},
      {"tiny diagonal", plain, random_beside(1e-8)},
      {"zero diagonal", plain, random_beside(0)},
      {"(1, 1e-8, 1)", plain, constant({1, 1e-8, 1})},
      {"(1, 1e8, 1)", dominant, constant({1, 1e8, 1})},
      {"(-1, 4, -1)", dominant, constant({-1, 4, -1})},
      {"(-1, 4, 1)", dominant, constant({-1, 4, 1})},
      {"(-1, 4, U)", dominant, by_row([](const Draw& draw, double) {
         return Row{-1, 4, draw.u()};
       })},
      {"Clement", plain, by_row([](const Draw& draw, double i) {
         return Row{static_cast<double>(draw.n) - i + 1, 0, i};
       })},
  };
}

/// The types of LAPACK's tests of gtsv; its random one is above.
std::vector<Family> lapack_types() {
  const auto two = [](Kind) { return 2.0; };
  const auto small = [](const Draw& draw) { return 0.25 * draw.kind.min() / draw.kind.eps(); };
  const auto large = [=](const Draw& draw) { return 1 / small(draw); };
  return {
      {"diagonal", dominant, with_spectrum(3, two, 0)},
      {"condition 2", plain, with_spectrum(3, two)},
      {"condition sqrt(0.1/eps)", plain,
       with_spectrum(3, [](Kind kind) { return std::sqrt(0.1 / kind.eps()); })},
      {"condition 0.1/eps", plain, with_spectrum(3, [](Kind kind) { return 0.1 / kind.eps(); })},
      {"condition 2 near underflow", plain, scaled(with_spectrum(3, two), small)},
      {"condition 2 near overflow", plain, scaled(with_spectrum(3, two), large)},
      {"first column zero", singular, with_zero_columns(random, 0, 0)},
      {"last column zero", singular, with_zero_columns(random, 1, 1)},
      {"half the columns zero", singular, with_zero_columns(random, 0.5, 1)},
      {"random near underflow", plain, scaled(random, small)},
      {"random near overflow", plain, scaled(random, large)},
  };
}

Formula resonant(int block) { return constant({-1, 2 * std::cos(std::numbers::pi / (block + 1)), -1}); }

std::vector<Family> partition_breakers() {
  const Formula poisson = constant({-1, 2, -1});
  const Formula swaps = changed(by_row([](const Draw&, double i) {
                                  const bool opens_pair = static_cast<long>(i) % 2 == 0;
                                  return Row{opens_pair ? 0. : 1., 0, opens_pair ? 1. : 0.};
                                }),
                                [](const Draw& draw, Rows& rows) {
                                  rows.front().b = 1;
                                  if (draw.n % 2 == 0) rows.back().b = 1;
                                });
  std::vector<Family> all{
      {"dominant", dominant, dominant_rows},
      {"Poisson", weakly_dominant, poisson},
      {"(1, 1, 1)", plain, constant({1, 1, 1})},
      {"(1, 0, 1)", plain, constant({1, 0, 1})},
      {"swaps across seams", plain, swaps},
      {"(-0.93, 0.93, 0.95)", plain, constant({-0.93, 0.93, 0.95})},
      {"(-0.56, 0.553, 0.569)", plain, constant({-0.56, 0.553, 0.569})},
      {"random constants", plain,
       [](const Draw& draw) {
         return Rows(draw.n, Row{draw.u(), draw.u(), draw.u()});
       }},
      {"Poisson with Dirichlet rows", weakly_dominant,
       changed(scaled(poisson, [](const Draw& draw) { return std::pow(static_cast<double>(draw.n), 2); }),
               [](const Draw&, Rows& rows) {
                 rows.front() = rows.back() = {0, 1, 0};
               })},
  };
  for (const int block : {4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048}) {
    all.push_back({"resonant " + std::to_string(block), plain, resonant(block)});
  }
  for (const Family& base : {all[0], Family{"(1, 1e-8, 1)", plain, constant({1, 1e-8, 1})}}) {
    all.push_back({base.name + ", rows scaled", base.traits,
                   scaled(base.rows, [](const Draw& draw) { return std::pow(10, 12 * draw.u()); })});
    all.push_back({base.name + ", huge", base.traits,
                   scaled(base.rows, [](const Draw& draw) { return draw.extreme(1e200); })});
    all.push_back({base.name + ", tiny", base.traits,
                   scaled(base.rows, [](const Draw& draw) { return draw.extreme(1e-200); })});
  }
  for (const Family& weak : {all[1], all[2], all[4], Family{"random", plain, random},
                             Family{"resonant 16", plain, resonant(16)}}) {
    all.push_back({"dominant with a stretch of " + weak.name, plain,
                   changed(dominant_rows, [weak](const Draw& draw, Rows& rows) {
                     const Rows stretch = weak.rows({std::min(draw.n / 3, 1500L), draw.kind, draw.random});
                     std::copy(stretch.begin(), stretch.end(), rows.begin() + draw.n / 2);
                   })});
  }
  return all;
}

}  // namespace

const std::vector<Family>& families() {
  static const std::vector<Family> all = [] {
    std::vector<Family> joined;
    for (const auto& set : {literature(), lapack_types(), partition_breakers()})
      joined.insert(joined.end(), set.begin(), set.end());
    return joined;
  }();
  return all;
}

const Family& family(const std::string& name) {
  for (const Family& candidate : families()) {
    if (candidate.name == name) return candidate;
  }
  throw std::invalid_argument("no family is named " + name);
}

Family constant_family(Row row) {
  std::ostringstream name;
  name << "(" << row.a << ", " << row.b << ", " << row.c << ")";
  return {name.str(), plain, constant(row)};
}

Vector random_vector(long n, Kind kind, std::uint64_t seed) {
  std::mt19937_64 generator(seed);
  const Draw draw{n, kind, generator};
  Vector x(n);
  for (Number& value : x) value = kind.round({draw.u(), kind.complex ? draw.u() : 0});
  return x;
}

void set_solution(System& system, Vector x, Kind kind) {
  system.x = std::move(x);
  system.f.resize(system.size());
  for (long i = 0; i < system.size(); ++i) system.f[i] = kind.round(Number(row_times(system, system.x, i)));
}

System make_system(const Family& family, long n, Kind kind, std::uint64_t seed) {
  std::mt19937_64 generator(seed * 7919 + n);
  const Draw draw{n, kind, generator};
  const Rows rows = family.rows(draw);
  const auto phase = [&] {
    const double t = kind.complex ? 2 * draw.u() : 0;
    return Number(1 - t * t, 2 * t) / (1 + t * t);
  };
  System system{Vector(n), Vector(n), Vector(n), {}, {}};
  Number previous = phase(), own = phase();
  for (long i = 0; i < n; ++i) {
    const Number of_row = phase(), next = phase();
    system.a[i] = kind.round(rows[i].a * (of_row * previous));
    system.b[i] = kind.round(rows[i].b * (of_row * own));
    system.c[i] = kind.round(rows[i].c * (of_row * next));
    previous = own;
    own = next;
  }
  set_solution(system, random_vector(n, kind, generator()), kind);
  return system;
}

}  // namespace gallery
