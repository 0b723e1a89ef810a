import os
import re
from itertools import combinations
from pathlib import Path

from spack.package import (
    Executable,
    conflicts,
    depends_on,
    install_test_root,
    install_tree,
    license,
    requires,
    run_after,
    variant,
    version,
)
from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage
from spack_repo.builtin.build_systems.rocm import ROCmPackage

SCALARS = ("float", "double", "complex_float", "complex_double")
# The clone or the unpacked archive that holds this recipe
SOURCE = Path(__file__).resolve().parents[5]


class Trispike(CMakePackage, CudaPackage, ROCmPackage):
    """Stable tridiagonal solvers for GPUs and CPUs, on Kokkos."""

    # There is nothing to fetch: CMake reads the source where it is.
    has_code = False
    root_cmakelists_dir = str(SOURCE)
    test_requires_compiler = True

    license("BSD-3-Clause")

    version(re.findall(r"project\(TriSpike VERSION (\S+)", (SOURCE / "CMakeLists.txt").read_text())[0])

    variant("fortran", default=False, description="Build the Fortran module")
    variant("kokkos-kernels", default=False, description="Build the line preconditioner")
    variant("mpi", default=False, description="Build the solver for systems that span ranks")
    variant("openmp", default=False, description="Solve on the host with OpenMP")
    variant("perf_tests", default=False, description="Install the benchmarks")
    variant(
        "scalars",
        default=",".join(SCALARS),
        values=SCALARS,
        multi=True,
        description="The scalar types that the solver's kernels are compiled for",
    )
    variant("shared", default=True, description="Build shared libraries")
    variant("sycl", default=False, description="Solve on Intel GPUs with SYCL")
    variant("wide", default=True, description="Build the solver for bands and blocks")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("fortran", type="build", when="+fortran")
    depends_on("cmake@3.25:", type="build")

    depends_on("kokkos@4.5: ~cmake_lang")
    conflicts("^kokkos~shared~pic", when="+shared", msg="A shared TriSpike needs kokkos+shared or kokkos+pic")
    depends_on("kokkos+openmp", when="+openmp")

    # The library holds kernels for whichever device Kokkos has, so the two must agree both ways.
    for device in ("cuda", "rocm", "sycl"):
        depends_on(f"kokkos+{device}", when=f"+{device}")
        depends_on(f"kokkos~{device}", when=f"~{device}")
    for first, second in combinations(("cuda", "rocm", "sycl"), 2):
        conflicts(f"+{first}", when=f"+{second}", msg="Kokkos takes only one of +cuda, +rocm and +sycl")
    for backend in ("cuda", "hip", "sycl"):
        conflicts(
            f"^kokkos+{backend}_relocatable_device_code",
            when="+shared",
            msg="Relocatable device code needs trispike~shared",
        )

    depends_on("kokkos+wrapper", when="+cuda %cxx=gcc")
    for arch in CudaPackage.cuda_arch_values:
        depends_on(f"kokkos cuda_arch={arch}", when=f"+cuda cuda_arch={arch}")
        depends_on(f"kokkos-kernels+cuda cuda_arch={arch}", when=f"+kokkos-kernels+cuda cuda_arch={arch}")
    conflicts("cuda_arch=none", when="+cuda", msg="Name the GPU's architecture, such as cuda_arch=90")
    depends_on("cuda@12:", when="+cuda")  # for C++20

    for arch in ROCmPackage.amdgpu_targets:
        depends_on(f"kokkos amdgpu_target={arch}", when=f"+rocm amdgpu_target={arch}")
    depends_on("hip@6.2:", when="+rocm")  # Kokkos's own minimum for C++20

    requires("%cxx=oneapi@2025:", when="+sycl", msg="+sycl needs Intel's icpx, from oneAPI 2025")
    depends_on("kokkos %cxx=oneapi", when="+sycl")

    depends_on("kokkos-kernels", when="+kokkos-kernels")
    depends_on("mpi", when="+mpi")

    requires("scalars=double", when="+perf_tests", msg="The benchmarks need double")
    depends_on("benchmark@1.7:", when="+perf_tests")
    depends_on("netlib-lapack+lapacke", when="+perf_tests")  # That variant brings tmglib.
    depends_on("python@3.10:", type="run", when="+perf_tests")

    def compiler_args(self) -> list[str]:
        """Chooses the compiler that understands the flags of Kokkos's device."""
        if self.spec.satisfies("+rocm") and not self.spec.satisfies("%cxx=llvm-amdgpu"):
            return [self.define("CMAKE_CXX_COMPILER", self.spec["hip"].hipcc)]
        # Not kokkos_cxx, which fails for an external Kokkos: that has no kokkos-nvcc-wrapper below it.
        kokkos = self.spec["kokkos"]
        if not kokkos.satisfies("+wrapper"):
            return []
        return [
            self.define("CMAKE_CXX_COMPILER", kokkos.prefix.bin.nvcc_wrapper),
            self.define("CMAKE_CXX_FLAGS", f"-ccbin {os.environ['CXX']}"),
        ]

    def cmake_args(self) -> list[str]:
        args = [
            *self.compiler_args(),
            self.define_from_variant("BUILD_SHARED_LIBS", "shared"),
            self.define_from_variant("TriSpike_ENABLE_FORTRAN", "fortran"),
            self.define_from_variant("TriSpike_ENABLE_PERF_TESTS", "perf_tests"),
            self.define_from_variant("TriSpike_ENABLE_WIDE", "wide"),
            self.define_from_variant("TriSpike_SCALARS", "scalars"),
        ]
        for name, package in [("mpi", "MPI"), ("kokkos-kernels", "KokkosKernels")]:
            choice = "REQUIRE" if self.spec.satisfies(f"+{name}") else "DISABLE"
            args.append(self.define(f"CMAKE_{choice}_FIND_PACKAGE_{package}", True))
        return args

    @run_after("install")
    def keep_examples(self) -> None:
        install_tree(
            str(SOURCE / "docs" / "examples"), str(Path(install_test_root(self), "docs", "examples"))
        )

    def test_examples(self) -> None:
        """Build the examples against the installed library, and run them."""
        source = Path(self.test_suite.current_test_cache_dir, "docs", "examples")
        cmake = Executable(self.spec["cmake"].prefix.bin.cmake)
        ctest = Executable(self.spec["cmake"].prefix.bin.ctest)
        cmake(
            "-S", str(source), "-B", "build", *self.compiler_args(), self.define("TriSpike_ROOT", self.prefix)
        )
        cmake("--build", "build")
        ctest("--test-dir", "build", "--output-on-failure", "--no-tests=error")
