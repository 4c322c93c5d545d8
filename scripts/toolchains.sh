# The compilers for other platforms, from packages. Each function installs them once, and sets the environment for them.
# shellcheck shell=bash
# shellcheck source=scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

toolchains=${PSORT_TOOLCHAINS:-${XDG_CACHE_HOME:-$HOME/.cache}/psort}

# from_conda_forge NAME PACKAGE...
from_conda_forge() {
  [ -d "$toolchains/$1/bin" ] && return
  echo "psort: installing ${*:2} from conda-forge into $toolchains/$1"
  micromamba create -y -q -p "$toolchains/$1" -c conda-forge "${@:2}" >&2
}

# The oldest toolkit that psort takes, unless PSORT_CUDA_VERSION names another.
use_cuda_12() {
  local version=${PSORT_CUDA_VERSION:-12.4}
  from_conda_forge "cuda-$version" "cuda-version=$version" cuda-nvcc-impl cuda-cudart-dev cuda-cudart-static \
    cuda-driver-dev cuda-cccl cuda-nvtx-dev
  export CUDACXX=$toolchains/cuda-$version/bin/nvcc
}

# Intel's compiler, with an OpenCL runtime that makes the CPU a SYCL device.
use_sycl() {
  if [ -z "${Kokkos_ROOT:-}" ]; then
    echo "psort: set Kokkos_ROOT to a Kokkos with SYCL, built with icpx 2025.3" >&2
    return 1
  fi
  from_conda_forge sycl dpcpp_linux-64=2025.3.2 intel-opencl-rt=2025.3.2
  export CXX=$toolchains/sycl/bin/icpx
  export LDFLAGS="-Wl,-rpath,$toolchains/sycl/lib ${LDFLAGS:-}"
  export OCL_ICD_VENDORS=$toolchains/sycl/etc/OpenCL/vendors
}

# use_hip COMMAND...: returns if the system has HIP 6 or later. Otherwise it runs the command in a Debian testing of its
# own, which needs root, and exits.
use_hip() {
  local version system=$toolchains/debian-testing
  version=$(hipconfig --version 2>/dev/null || true)
  if [[ $version =~ ^([0-9]+) ]] && ((BASH_REMATCH[1] >= 6)); then return; fi
  if [ ! -x "$system/usr/bin/hipcc" ]; then
    need_command debootstrap debootstrap
    echo "psort: installing Debian testing with hipcc into $system"
    debootstrap --variant=minbase testing "$system" >/dev/null
    chroot "$system" apt-get install -y -qq --no-install-recommends hipcc libamdhip64-dev libhipcub-dev \
      librocthrust-dev cmake make g++ >/dev/null
  fi
  # The mounts end with the command.
  mkdir -p "$build"
  # shellcheck disable=SC2016 # the inner shell expands these
  exec unshare --mount bash -ec 'for folder in /dev /proc "$1" "$2" ${Kokkos_ROOT:+"$Kokkos_ROOT"}; do
      mkdir -p "$0$folder" && mount --rbind "$folder" "$0$folder"
    done
    exec chroot "$0" "${@:3}"' "$system" "$root" "$build" "$@"
}
