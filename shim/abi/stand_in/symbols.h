/* The functions that the stand-in exports, as X(name, result), where the result is `word` for
 * integers, pointers and nothing, and `floating` for real and complex values. */
#ifndef BLASLIFT_ABI_STAND_IN_SYMBOLS_H
#define BLASLIFT_ABI_STAND_IN_SYMBOLS_H

// clang-format off

/* A subroutine's Fortran and CBLAS names, and those in several precisions. */
#define BOTH(X, name) X(name##_, word) X(cblas_##name, word)
#define SD(X, name) BOTH(X, s##name) BOTH(X, d##name)
#define CZ(X, name) BOTH(X, c##name) BOTH(X, z##name)
#define SDCZ(X, name) SD(X, name) CZ(X, name)

/* Functions. CBLAS calls the reference ones through subroutines that end in sub_. */
#define FUNCTION(X, name, result) X(name##_, result) X(cblas_##name, result)
#define WITH_SUB(X, name, result) FUNCTION(X, name, result) X(name##sub_, word)
#define COMPLEX_DOT(X, name) X(name##_, floating) X(cblas_##name##_sub, word) X(name##sub_, word)
#define NORMS(F, X, name) \
    F(X, s##name, floating) F(X, d##name, floating) F(X, sc##name, floating) F(X, dz##name, floating)
#define INDICES(F, X, name) \
    F(X, is##name, word) F(X, id##name, word) F(X, ic##name, word) F(X, iz##name, word)

#define REFERENCE_FUNCTIONS(X) \
    SDCZ(X, axpy) SDCZ(X, copy) SDCZ(X, scal) SDCZ(X, swap) SDCZ(X, rotg) \
    SD(X, rot) SD(X, rotm) SD(X, rotmg) \
    BOTH(X, csscal) BOTH(X, zdscal) BOTH(X, csrot) BOTH(X, zdrot) \
    NORMS(WITH_SUB, X, asum) NORMS(WITH_SUB, X, nrm2) INDICES(WITH_SUB, X, amax) \
    WITH_SUB(X, sdot, floating) WITH_SUB(X, ddot, floating) \
    WITH_SUB(X, sdsdot, floating) WITH_SUB(X, dsdot, floating) \
    WITH_SUB(X, scabs1, floating) WITH_SUB(X, dcabs1, floating) \
    COMPLEX_DOT(X, cdotc) COMPLEX_DOT(X, cdotu) COMPLEX_DOT(X, zdotc) COMPLEX_DOT(X, zdotu) \
    \
    SDCZ(X, gbmv) SDCZ(X, gemv) SDCZ(X, tbmv) SDCZ(X, tbsv) SDCZ(X, tpmv) SDCZ(X, tpsv) \
    SDCZ(X, trmv) SDCZ(X, trsv) \
    SD(X, ger) SD(X, sbmv) SD(X, spmv) SD(X, spr) SD(X, spr2) SD(X, symv) SD(X, syr) SD(X, syr2) \
    CZ(X, gerc) CZ(X, geru) CZ(X, hbmv) CZ(X, hpmv) CZ(X, hpr) CZ(X, hpr2) CZ(X, hemv) \
    CZ(X, her) CZ(X, her2) \
    \
    SDCZ(X, gemm) SDCZ(X, symm) SDCZ(X, syrk) SDCZ(X, syr2k) SDCZ(X, trmm) SDCZ(X, trsm) \
    CZ(X, hemm) CZ(X, herk) CZ(X, her2k) \
    \
    BOTH(X, xerbla) X(xerbla_array_, word) X(lsame_, word)

#define CBLAS_ONLY(X, name, result) X(cblas_##name, result)

/* What programs that were linked against OpenBLAS's libblas, or a newer reference, may import. */
#define EXTENSIONS(X) \
    SDCZ(X, axpby) SDCZ(X, geadd) SDCZ(X, imatcopy) SDCZ(X, omatcopy) \
    SDCZ(X, gemmt) SDCZ(X, gemmtr) CZ(X, gemm3m) \
    NORMS(FUNCTION, X, sum) NORMS(FUNCTION, X, amax) NORMS(FUNCTION, X, amin) \
    INDICES(FUNCTION, X, amin) INDICES(CBLAS_ONLY, X, max) INDICES(CBLAS_ONLY, X, min) \
    X(ismax_, word) X(idmax_, word) X(ismin_, word) X(idmin_, word) \
    X(smax_, floating) X(dmax_, floating) X(smin_, floating) X(dmin_, floating) \
    X(cblas_cdotc, floating) X(cblas_cdotu, floating) \
    X(cblas_zdotc, floating) X(cblas_zdotu, floating) \
    X(caxpyc_, word) X(zaxpyc_, word) X(csbmv_, word) X(zsbmv_, word) \
    X(cspr2_, word) X(zspr2_, word) X(csyr2_, word) X(zsyr2_, word) \
    X(openblas_set_num_threads, word) X(openblas_set_num_threads_, word) \
    X(openblas_get_num_threads, word) X(openblas_get_num_threads_, word) \
    X(openblas_get_num_procs, word) X(openblas_get_parallel, word) \
    X(openblas_get_config, word) X(openblas_get_corename, word)

#define STAND_IN_FUNCTIONS(X) REFERENCE_FUNCTIONS(X) EXTENSIONS(X)

#define SLOT_ID(name, result) SLOT_##name,
enum slot { STAND_IN_FUNCTIONS(SLOT_ID) SLOT_COUNT };
#undef SLOT_ID

// clang-format on

#endif
