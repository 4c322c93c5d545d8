# Shared by the scripts: installing what is missing, and configuring the build.
# shellcheck shell=bash
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${PSORT_BUILD_DIR:-$root/build}
# nproc would report OMP_NUM_THREADS.
# shellcheck disable=SC2034 # for the scripts that source this
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(env -u OMP_NUM_THREADS -u OMP_THREAD_LIMIT nproc)}
read -r -a cmake_options <<<"${PSORT_CMAKE_OPTIONS:-}"
package_lists_updated=false

# install_package WHAT PACKAGE...: installs the first of the packages that the system has, or fails.
install_package() {
  local what=$1 package
  local -a as_root=()
  shift
  if ! command -v apt-get >/dev/null; then
    echo "psort: $what is missing, and this system has no apt-get to install it with" >&2
    return 1
  fi
  if [ "$(id -u)" -ne 0 ]; then as_root=(sudo); fi
  if ! $package_lists_updated; then
    "${as_root[@]}" apt-get update -qq || true
    package_lists_updated=true
  fi
  for package in "$@"; do
    if apt-get install --simulate "$package" >/dev/null 2>&1; then
      echo "psort: installing $what (the package $package)"
      "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$package" >/dev/null && return
    fi
  done
  echo "psort: could not install $what" >&2
  return 1
}

need_command() {
  command -v "$1" >/dev/null || install_package "$1" "$2"
}

cmake_finds() {
  local folder status=0
  folder=$(mktemp -d)
  printf 'cmake_minimum_required(VERSION 3.22)\nproject(probe CXX)\nfind_package(%s CONFIG REQUIRED)\n' "$1" >"$folder/CMakeLists.txt"
  cmake -S "$folder" -B "$folder/build" "${cmake_options[@]}" >/dev/null 2>&1 || status=1
  rm -rf "$folder"
  return $status
}

# need_cmake_package NAME PACKAGE...: keeps the one that CMake finds, if it finds one.
need_cmake_package() {
  cmake_finds "$1" || install_package "$@"
}

has_gpu() {
  nvidia-smi -L 2>/dev/null | grep -q '^GPU'
}

has_nvcc() {
  [ -n "${CUDACXX:-}" ] || command -v nvcc >/dev/null || [ -x "${CUDA_HOME:-/usr/local/cuda}/bin/nvcc" ]
}

need_build_tools() {
  [ -n "${CXX:-}" ] || need_command g++ g++
  need_command make make
  need_command cmake cmake
}

want_kokkos() {
  need_cmake_package Kokkos libkokkos-dev libtrilinos-kokkos-dev || echo "psort: going on without Kokkos"
}

want_highway() {
  need_cmake_package hwy libhwy-dev || echo "psort: going on without Highway"
}

want_mpi() {
  { need_command mpirun openmpi-bin && { [ -n "${MPI_HOME:-}" ] || mpicxx -E -x c++ - <<<'#include <mpi.h>' >/dev/null 2>&1 ||
    install_package "MPI's headers" libopenmpi-dev; }; } || echo "psort: going on without MPI"
}

# Prints the option for the GPU of this machine, and says if it has none. PSORT_CMAKE_OPTIONS can override it.
gpu_option() {
  if has_nvcc && has_gpu; then
    echo -DPSORT_ENABLE_CUDA=ON
  elif rocminfo 2>/dev/null | grep gfx >/dev/null; then
    echo -DPSORT_ENABLE_HIP=ON
  else
    has_nvcc && echo "psort: no GPU, so the device policies are skipped" >&2
    has_nvcc || echo "psort: no nvcc, so the device policies are skipped" >&2
    echo -DPSORT_ENABLE_CUDA=OFF
  fi
}

configure() {
  cmake -S "$root" -B "$build" --log-level=WARNING "$@" "${cmake_options[@]}" >/dev/null
}
