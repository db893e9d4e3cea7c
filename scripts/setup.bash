# SPDX-License-Identifier: BSD-3-Clause
# What the other scripts share. They source it.
set -euo pipefail
root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
cd "$root"

export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
# A clone in another folder shares ccache's results. A machine with another processor must not, but
# ccache does not look at what -march=native means.
CCACHE_NAMESPACE=upsweep-$(sed -n '/^\(flags\|Features\)/{p;q}' /proc/cpuinfo | cksum | tr -d ' ')
export CCACHE_NAMESPACE CCACHE_BASEDIR=$root CCACHE_NOHASHDIR=1

on_debian() { grep -qsx 'ID=debian' /etc/os-release; }

# Installs the Debian packages that are missing. Elsewhere, CMake will say what it cannot find.
install_packages() {
  on_debian || return 0
  local package answer missing=() sudo=()
  for package; do
    [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>&1) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || sudo=(sudo)
  echo "Packages are missing. This installs them:" >&2
  echo " " "${sudo[@]}" apt-get install --no-install-recommends "${missing[@]}" >&2
  if [[ -t 0 ]]; then
    read -rp 'Run that now? [y/N] ' answer
    [[ $answer == [yY]* ]] || { echo 'Nothing was installed.' >&2 && exit 1; }
  fi
  "${sudo[@]}" apt-get -qq update
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends \
    "${missing[@]}" >/dev/null
}

# Unpacks one of Debian's two builds of Kokkos, and exports Kokkos_ROOT.
use_debian_kokkos() {
  [[ -e build/kokkos-$1/complete ]] || {
    echo "Unpacking Debian's Kokkos into build/kokkos-$1"
    # A container may have packages, but no lists of them.
    ((EUID != 0)) || apt-get -qq update
    scripts/debian-kokkos "$1" "build/kokkos-$1"
  }
  export Kokkos_ROOT=$root/build/kokkos-$1/usr
}

# kokkos_overlay FOLDER BACKEND Backend MACRO...: writes the headers that, ahead of those of Debian's
# Kokkos, make it a build for a GPU. Each macro gets the prefix KOKKOS_.
kokkos_overlay() {
  local overlay=$1 backend=$2 headers=$Kokkos_ROOT/include/kokkos
  mkdir -p "$overlay/desul/atomics"
  {
    grep -v KOKKOS_ENABLE_OPENMP "$headers/KokkosCore_config.h"
    printf '#define KOKKOS_%s\n' ENABLE_SERIAL "ENABLE_$backend" "${@:4}"
  } >"$overlay/KokkosCore_config.h"
  {
    cat "$headers/desul/atomics/Config.hpp"
    echo "#define DESUL_ATOMICS_ENABLE_$backend"
  } >"$overlay/desul/atomics/Config.hpp"
  list() { printf "#include <$2>\n" "${@:3}" >"$overlay/KokkosCore_Config_$1Backend.hpp"; }
  list Setup setup/Kokkos_Setup_%s.hpp "$3"
  list Fwd fwd/Kokkos_Fwd_%s.hpp SERIAL "$backend"
  list Declare decl/Kokkos_Declare_%s.hpp SERIAL "$backend"
}

# Keeps the Kokkos that Kokkos_ROOT names or that CMake finds. Without one, gets Debian's.
find_kokkos() {
  [[ ${Kokkos_ROOT:-} ]] && return
  cmake -S scripts/find-kokkos -B build/find-kokkos >/dev/null 2>&1 && return
  rm -rf build/find-kokkos
  on_debian || {
    echo "Install Kokkos 4.5 or newer, and set Kokkos_ROOT to its folder." >&2
    exit 1
  }
  use_debian_kokkos openmp
}

# configure FOLDER [CMake arguments]: sets up a build for this processor, with MPI.
configure() {
  local folder=$1 packages=(g++ cmake make ccache)
  shift
  command -v mpicxx >/dev/null || packages+=(libopenmpi-dev openmpi-bin)
  install_packages "${packages[@]}"
  find_kokkos
  # CMake would keep the Kokkos that it found first.
  [[ $(cat "$folder/kokkos" 2>/dev/null) == "${Kokkos_ROOT:-}" ]] || rm -rf "$folder"
  cmake -S . -B "$folder" --log-level=WARNING -DUpsweep_ENABLE_MPI=ON \
    -DCMAKE_CXX_COMPILER_LAUNCHER="$(command -v ccache)" \
    -DCMAKE_CXX_FLAGS="${CXXFLAGS:--march=native}" "$@"
  echo "${Kokkos_ROOT:-}" >"$folder/kokkos"
}

configure_benchmarks() {
  install_packages libbenchmark-dev libtbb-dev libhwy-dev libips4o-dev
  configure build/bench -DUpsweep_ENABLE_BENCHMARKS=ON "$@" >&2
}
