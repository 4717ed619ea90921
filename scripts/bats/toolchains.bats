#!/usr/bin/env bats
# Building with an old glibc, and with several CUDA Toolkits.

load common

setup() {
    require_command cmake
    require_command ninja
    cd "$BATS_TEST_TMPDIR" || return
}

@test "built for glibc 2.28 and Linux 4.18, as on RHEL 8, it offloads" {
    require_host_backend
    require_command micromamba
    require_file "$REFERENCE_BLAS_DIR/libblas.so.3" /usr/include/xxhash.h
    [[ $HOSTTYPE == x86_64 ]] || skip "the sysroot is for x86-64"
    micromamba create --yes --quiet --prefix "$PWD/old" --channel conda-forge \
        sysroot_linux-64=2.28 kernel-headers_linux-64=4.18 libstdcxx ||
        skip "micromamba cannot install the sysroot"
    local root=$PWD/old/x86_64-conda-linux-gnu/sysroot
    local flags="--sysroot=$root -B$root/usr/lib64 -L$root/lib64 -L$PWD/old/lib"
    mkdir include
    cp /usr/include/xxh*.h include
    # The compiler's C++ headers were configured for this machine's glibc.
    printf '%s\n' '#include <bits/c++config.h>' \
        '#undef _GLIBCXX_USE_PTHREAD_'{COND_CLOCKWAIT,MUTEX_CLOCKLOCK,RWLOCK_CLOCKLOCK} >old.h
    cmake -S "$SOURCE_DIR" -B build -G Ninja -DBLASLIFT_CUDA=OFF -DBLASLIFT_WERROR=ON \
        -DCMAKE_BUILD_TYPE=None -DCMAKE_Fortran_COMPILER= -DXXHASH_INCLUDE_DIR="$PWD/include" \
        -DBLASLIFT_X86_KERNELS= -DSYSTEM_blas="$REFERENCE_BLAS_DIR/libblas.so.3" \
        -DCMAKE_C_FLAGS="$flags" -DCMAKE_CXX_FLAGS="$flags -include $PWD/old.h"
    ninja -C build blaslift stand_in backend_host blaslift_cli footprint

    local loader=("$root/lib64/ld-linux-x86-64.so.2" --library-path)
    local folders=$root/lib64:$PWD/old/lib:$REFERENCE_BLAS_DIR
    local forced=(LD_PRELOAD= BLASLIFT_BACKEND="$PWD/build/lib/blaslift/host.so")
    run -0 "${loader[@]}" "$folders" build/bin/blaslift --version
    assert_contains "$output" blaslift

    run -0 offloaded "${forced[@]}" "${loader[@]}" "$PWD/build/lib/blaslift:$folders" \
        build/fixtures/footprint
    assert_equal "${lines[0]}" 'x = 1024'
    assert_contains "$output" /libc-2.28.so
    assert_all_offloaded sscal

    run -0 offloaded "${forced[@]}" LD_PRELOAD="$PWD/build/lib/libblaslift.so" \
        "${loader[@]}" "$folders" build/fixtures/footprint
    assert_equal "${lines[0]}" 'x = 1024'
    assert_all_offloaded sscal
}

@test "the headers and libraries are those of the nvcc that CUDACXX names" {
    local nvcc
    nvcc=$(PATH=$PATH:/usr/local/cuda/bin command -v nvcc) || skip "nvcc is not installed"
    mkdir -p other/{bin,include,lib64}
    touch other/include/cuda_runtime.h other/lib64/libcudart.so
    printf '#!/bin/sh\necho "Cuda compilation tools, release 12.1, V12.1.105"\n' >other/bin/nvcc
    chmod +x other/bin/nvcc
    cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.22)
project(probe CXX)
include("$SOURCE_DIR/cmake/toolchain.cmake")
message("toolkit: \${CUDAToolkit_INCLUDE_DIRS} \${CUDAToolkit_LIBRARY_DIR}")
END
    run -0 env CUDACXX="$nvcc" PATH="$PWD/other/bin:$PATH" cmake -B build -G Ninja \
        -DBLASLIFT_CUDA=ON -DCMAKE_Fortran_COMPILER=
    assert_contains "$output" "toolkit: /"
    [[ $output != *"$PWD/other"* ]]
}
