// The product B u over ranks. Each rank multiplies its own rows as a chain, and then adds the terms that
// cross to its neighbours. Such a term is computed by the rank that stores its entry of B.
#pragma once

#include <trispike/detail/mpi/agreement.hpp>
#include <trispike/detail/plan/product.hpp>
#include <trispike/detail/reduction/message_buffer.hpp>

namespace trispike::detail {

/// What a rank tells one neighbour of one system. Both arrays start at the seam.
template <class Scalar>
struct Halo {
  Scalar unknowns[widest_stencil];  ///< The sender's
  Scalar
      sums[widest_stencil];  ///< For the receiver's rows, of the entries that are stored with their columns
};

template <class Scalar>
struct HaloKernel {
  Stencil<Scalar> stencil;
  Strided<const Scalar> u;
  Strided<Scalar> y;
  Systems systems;
  Halo<Scalar>* halos;  ///< The halos to the previous and the next rank, and then the halos from them
  Index planned_systems;
  bool has_neighbour[2];
  bool receives = false;

  KOKKOS_FUNCTION void operator()(Index id) const {
    const Coordinates system = systems.coordinates(id);
    for (int side = 0; side < 2; ++side) {
      Halo<Scalar>& halo =
          halos[((receives ? 2 : 0) + side) * planned_systems + system.dot(systems.number_stride)];
      const int outward = side == 0 ? -1 : 1;
      const auto row_at = [&](int depth) { return side == 0 ? depth : systems.rows - 1 - depth; };
      // A term joins the row at this depth on one side to the unknown at the other depth on the other side.
      for (int depth = 0; has_neighbour[side] && depth < stencil.reach(); ++depth) {
        Scalar sum = receives ? halo.sums[depth] : Scalar(0);
        for (int other = 0; depth + other < stencil.reach(); ++other) {
          const int distance = (receives ? outward : -outward) * (depth + other + 1);
          if (distance < -stencil.below || distance > stencil.above ||
              receives != (stencil[distance].offset == 0))
            continue;
          const Index row = row_at(receives ? depth : other);
          sum = mul_add(stencil[distance].read(system, row),
                        receives ? halo.unknowns[other] : load_entry(u.at(system.index, row)), sum);
        }
        if (receives) {
          Scalar* const product = y.at(system.index, row_at(depth));
          store_entry(product, Scalar(load_entry(product) + sum));
        } else {
          halo.unknowns[depth] = load_entry(u.at(system.index, row_at(depth))), halo.sums[depth] = sum;
        }
      }
    }
  }
};

/// HaloKernel as the library has compiled it.
template <class Exec, class Scalar>
struct CompiledHalos {
  static void enqueue(const Exec& exec, const HaloKernel<Scalar>& kernel);
};

template <class Exec, class Scalar>
class HaloProduct {
 public:
  explicit HaloProduct(bool staged) : staged_(staged) {}

  std::size_t bytes() const { return halos_.bytes(); }

  /// Checks a product on all ranks. The first call allocates.
  template <class Matrix>
  void agree(const CallNames& names, const Exec& exec, Ranks& ranks, const Shape& shape,
             const Product<Matrix>& product, const Operand& x) {
    const auto B = operands_of<Scalar>(product.B);
    agree_on_product(ranks, names, shape, B, product.u, x, [&] {
      if (halos_.bytes() == 0) halos_ = {exec, 4 * shape.systems() * sizeof(Halo<Scalar>), staged_};
      return stencil_of<Scalar>(Indexing(shape, x), B, true).has_value();
    });
  }

  /// Stores B u in x. This rank has rows.
  template <class Matrix>
  void multiply(const Exec& exec, Ranks& ranks, const Indexing& indexing, const Product<Matrix>& product,
                const Operand& x) const {
    const Index count = ranks.systems();
    Stencil<Scalar> stencil =
        stencil_of<Scalar>(indexing, operands_of<Scalar>(product.B), true).value_or(Stencil<Scalar>{});
    const bool is_ring = std::exchange(stencil.is_ring, false);
    HaloKernel<Scalar> kernel{stencil,
                              indexing.strided<const Scalar>(product.u),
                              indexing.strided<Scalar>(x),
                              indexing.systems({}, nullptr),
                              halos_.template for_kernels<Halo<Scalar>>(),
                              count,
                              {ranks.has_previous(is_ring), ranks.has_next(is_ring)}};
    CompiledProduct<Exec, Scalar>::enqueue(exec, kernel.systems, indexing.rows_fastest(), stencil, kernel.u,
                                           kernel.y);
    if (stencil.reach() == 0) return;
    CompiledHalos<Exec, Scalar>::enqueue(exec, kernel);
    halos_.template hand_to_mpi<Halo<Scalar>>(exec, 2 * count);
    auto* const messages = reinterpret_cast<Halo<Scalar>*>(halos_.for_mpi());
    ranks.pass_on(messages + count, messages + 2 * count, sizeof(Halo<Scalar>), 1, is_ring);
    ranks.pass_on(messages, messages + 3 * count, sizeof(Halo<Scalar>), -1, is_ring);
    halos_.template take_from_mpi<Halo<Scalar>>(exec, 4 * count);
    kernel.receives = true;
    CompiledHalos<Exec, Scalar>::enqueue(exec, kernel);
  }

 private:
  bool staged_;
  MessageBuffer<Exec> halos_;
};

}  // namespace trispike::detail
