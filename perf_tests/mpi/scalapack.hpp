// ScaLAPACK's solvers of one system, of which every rank holds the same rows.
#pragma once

#include <mpi.h>

#include <support/case.hpp>

#include <span>
#include <vector>

extern "C" {
int Csys2blacs_handle(MPI_Comm communicator);
void Cfree_blacs_system_handle(int handle);
void Cblacs_gridinit(int* context, const char* order, int rows, int columns);
void Cblacs_gridexit(int context);
void pddtsv_(const int* n, const int* columns, double* dl, double* d, double* du, const int* first_column,
             const int* of_matrix, double* b, const int* first_row, const int* of_b, double* work,
             const int* work_size, int* info);
void pdgbsv_(const int* n, const int* below, const int* above, const int* columns, double* band,
             const int* first_column, const int* of_matrix, int* pivots, double* b, const int* first_row,
             const int* of_b, double* work, const int* work_size, int* info);
}

namespace perf {

class Scalapack {
 public:
  using Array = std::span<const double>;

  Scalapack(MPI_Comm communicator, Array a, Array b, Array c, Array f, double* x)
      : a_(a),
        b_(b),
        c_(c),
        f_(f),
        x_(x),
        rows_(static_cast<int>(b.size())),
        handle_(Csys2blacs_handle(communicator)),
        context_(handle_) {
    int ranks = 0;
    MPI_Comm_size(communicator, &ranks);
    Cblacs_gridinit(&context_, "R", 1, ranks);
    total_ = rows_ * ranks;
    matrix_.resize(band_rows * b.size());
    work_.resize(3 * b.size() + 22 * ranks + 100);
    pivots_.resize(b.size() + 10);
  }
  Scalapack(const Scalapack&) = delete;
  Scalapack& operator=(const Scalapack&) = delete;
  ~Scalapack() {
    Cblacs_gridexit(context_);
    Cfree_blacs_system_handle(handle_);
  }

  /// A failure shows in the check of x.
  std::vector<Contender> contenders() {
    return {{"pddtsv", [this] { solve(false); }, [this] { lay_out(false); }},
            {"pdgbsv", [this] { solve(true); }, [this] { lay_out(true); }}};
  }

 private:
  static constexpr int band_rows = 5;

  void lay_out(bool banded) {
    for (std::size_t i = 0, n = b_.size(); i < n; ++i) {
      x_[i] = f_[i];
      if (banded) {
        const double column[band_rows] = {0, 0, c_[(i + n - 1) % n], b_[i], a_[(i + 1) % n]};
        std::copy_n(column, band_rows, &matrix_[band_rows * i]);
      } else {
        matrix_[i] = a_[i];
        matrix_[n + i] = b_[i];
        matrix_[2 * n + i] = c_[i];
      }
    }
  }

  void solve(bool banded) {
    const int one = 1, work_size = static_cast<int>(work_.size());
    const int of_matrix[] = {501, context_, total_, rows_, 0, band_rows, 0},
              of_x[] = {502, context_, total_, rows_, 0, rows_, 0};
    double* const matrix = matrix_.data();
    int info = 0;
    banded ? pdgbsv_(&total_, &one, &one, &one, matrix, &one, of_matrix, pivots_.data(), x_, &one, of_x,
                     work_.data(), &work_size, &info)
           : pddtsv_(&total_, &one, matrix, matrix + rows_, matrix + 2 * rows_, &one, of_matrix, x_, &one,
                     of_x, work_.data(), &work_size, &info);
  }

  Array a_, b_, c_, f_;
  double* x_;
  int rows_, total_ = 0, handle_, context_;
  std::vector<double> matrix_, work_;
  std::vector<int> pivots_;
};

}  // namespace perf
