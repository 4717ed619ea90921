#!/usr/bin/env bash
# Usage: scripts/demo.sh
#
# Installs what is missing, builds, and runs one program twice: on the system's BLAS alone, then
# with blaslift preloaded. It multiplies by and solves with a band matrix of order 1,507,898.
#
# BUILD_DIR (build), CMAKE_OPTIONS and CUDAARCHS in the environment change the build.
set -euo pipefail
# shellcheck source=scripts/lib/setup.sh
source "$(dirname "$0")/lib/setup.sh"
no_arguments "$@"

install_packages demo
build "$BUILD_DIR" all -DBLASLIFT_TESTS=OFF

heading "This machine"
program=$BUILD_DIR/examples/band_job
if [[ -x $program ]]; then
    echo "The example is in Fortran: examples/band_job.f90."
else
    program+=_c
    [[ -x $program ]] || die "no BLAS library was found to link the example to"
    echo "There is no Fortran compiler, so the example is its C twin: examples/band_job.c."
fi
if [[ ! -e $BUILD_DIR/lib/blaslift/cuda.so ]]; then
    echo "There is no CUDA Toolkit 12 or later, so cuda.so is not built: both runs use the CPU."
elif has_gpu; then
    nvidia-smi -L
else
    echo "There is no NVIDIA GPU with a working driver: both runs use the CPU."
fi

heading "Without blaslift"
"$program"

heading "With LD_PRELOAD=$BUILD_DIR/lib/libblaslift.so"
# LD_PRELOAD splits at blanks and LD_LIBRARY_PATH does not, so the folder goes there.
LD_LIBRARY_PATH=$BUILD_DIR/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} LD_PRELOAD=libblaslift.so \
    BLASLIFT_REPORT=stderr "$program" 2>&1
