# SPDX-License-Identifier: BSD-3-Clause
from pathlib import Path

from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage
from spack_repo.builtin.build_systems.rocm import ROCmPackage

from spack.package import *


class Upsweep(CMakePackage, CudaPackage, ROCmPackage):
    """Prefix scans, and all that is built from them, for Kokkos applications: in a team, across a
    device and across MPI ranks."""

    # The checkout that holds this recipe.
    git = Path(__file__).resolve().parents[5].as_uri()

    license("BSD-3-Clause")

    version("main", branch="main")

    variant("mpi", default=True, description="Provide the calls across MPI ranks")
    variant("kokkos_kernels", default=False, description="Provide the calls on sparse matrices")
    variant("openmp", default=False, description="Use Kokkos's OpenMP backend")
    variant("sycl", default=False, description="Use Kokkos's SYCL backend")
    variant("tests", default=False, description="Build the unit tests")

    depends_on("cxx", type="build")
    depends_on("cmake@3.22:", type="build")
    depends_on("kokkos@4.5:5.2")
    depends_on("mpi", when="+mpi")
    depends_on("kokkos-kernels", when="+kokkos_kernels")
    depends_on("googletest", type="build", when="+tests")
    depends_on("git", type="build", when="+tests")

    for backend in ("openmp", "cuda", "rocm", "sycl"):
        depends_on(f"kokkos+{backend}", when=f"+{backend}")
    for arch in CudaPackage.cuda_arch_values:
        depends_on(f"kokkos cuda_arch={arch}", when=f"+cuda cuda_arch={arch}")
    for arch in ROCmPackage.amdgpu_targets:
        depends_on(f"kokkos amdgpu_target={arch}", when=f"+rocm amdgpu_target={arch}")
    depends_on("cuda@12.2:", when="+cuda")
    depends_on("rocprim", when="+rocm")
    # Kokkos's recipe would accept GCC with no way to reach nvcc, and then fail to build.
    requires(
        "^kokkos+cmake_lang",
        "^kokkos+wrapper",
        policy="any_of",
        when="+cuda %gcc",
        msg="with GCC, Kokkos needs CUDA as a CMake language, or nvcc_wrapper",
    )
    depends_on("cmake@3.25.2:", type="build", when="+cuda ^kokkos+cmake_lang")
    requires("%oneapi", when="+sycl", msg="SYCL needs Intel's compiler")
    requires("^kokkos+cuda_lambda", when="+cuda ^kokkos@:4")
    conflicts("cuda_arch=none", when="+cuda", msg="Kokkos needs a cuda_arch")
    conflicts("amdgpu_target=none", when="+rocm", msg="Kokkos needs an amdgpu_target")
    for both in ("+cuda+rocm", "+cuda+sycl", "+rocm+sycl"):
        conflicts(both, msg="Kokkos has one GPU backend at a time")

    test_requires_compiler = True
    user_project = join_path("unit_tests", "package")

    def compiler_arguments(self):
        """Kokkos's CMake package turns to nvcc by itself, but not to hipcc."""
        if self.spec.satisfies("+rocm"):
            return [self.define("CMAKE_CXX_COMPILER", self.spec["hip"].hipcc)]
        return []

    def cmake_args(self):
        return [
            *self.compiler_arguments(),
            self.define_from_variant("Upsweep_ENABLE_MPI", "mpi"),
            self.define_from_variant("Upsweep_ENABLE_KOKKOSKERNELS", "kokkos_kernels"),
            self.define_from_variant("Upsweep_ENABLE_TESTS", "tests"),
        ]

    @run_after("install")
    def keep_user_project(self):
        cache_extra_test_sources(self, self.user_project)

    def test_user_project(self):
        """build a project against the installed package, and run its scan"""
        source = join_path(self.test_suite.current_test_cache_dir, self.user_project)
        programs = self.spec["cmake"].prefix.bin
        cmake = Executable(programs.cmake)
        root = self.define("Upsweep_ROOT", self.prefix)
        cmake("-S", source, "-B", "user", root, *self.compiler_arguments())
        cmake("--build", "user")
        Executable(programs.ctest)("--test-dir", "user", "--verbose", "--no-tests=error")
