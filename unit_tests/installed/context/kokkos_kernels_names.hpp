#pragma once

#include <KokkosKernels_Handle.hpp>
#include <KokkosSparse_gmres.hpp>

using Exec = Kokkos::DefaultExecutionSpace;
using Memory = Exec::memory_space;
using Device = Kokkos::Device<Exec, Memory>;

extern Exec exec;
extern KokkosSparse::CrsMatrix<double, int, Device, void, int> crs;
extern Kokkos::View<double*, Kokkos::LayoutLeft, Device> f, x;
extern KokkosKernels::Experimental::KokkosKernelsHandle<int, int, double, Exec, Memory, Memory> handle;
extern int stride;
