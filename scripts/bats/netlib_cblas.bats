#!/usr/bin/env bats
# Netlib's tests of CBLAS, column-major and row-major.

load common
load netlib

@test "CBLAS Level 1 passes in four precisions" {
    check_blas_level cblas 1
}

@test "CBLAS Level 2 passes in four precisions" {
    check_blas_level cblas 2
}

@test "CBLAS Level 3 passes in four precisions" {
    check_blas_level cblas 3
}
