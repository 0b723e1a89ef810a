// A plan's state on an execution space instance, both chosen at run time.
#pragma once

#include <memory>
#include <trispike/detail/arguments/wide_checks.hpp>
#include <trispike/status.hpp>

namespace trispike::detail::c {

/// Whether the library was built for a GPU.
extern const bool has_device;

class Solver {
 public:
  virtual ~Solver() = default;
  /// The operands have been checked, and are not empty.
  virtual void enqueue(const MatrixOperands& matrix, const Operand& f, const Operand& x) const = 0;
  virtual void enqueue(const WideOperands& matrix, const Operand& f, const Operand& x) const = 0;
  virtual Report wait(int* statuses) const = 0;

  Shape shape;
};

std::unique_ptr<Solver> make_solver(const char* function, int scalar, const Shape& shape, bool on_device,
                                    void* stream);

}  // namespace trispike::detail::c
