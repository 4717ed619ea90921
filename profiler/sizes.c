#include "profiler/sizes.h"

#include <string.h>

#include "abi/spelling.h"

/* No such call lasts much over 50 microseconds, or is large enough for blaslift. */
enum { TINY_VECTOR = 4096, TINY_FOR_BLAS = 64, TINY_FOR_LAPACK = 32 };

/* The common routines that blaslift lacks, less their precision. The pattern has a dot for each
 * argument before the sizes, and r for nrhs. */
static const struct {
    const char *pattern;
    uint32_t tiny_below;
    const char *stems;
} lacked[] = {
    {"", 1, " lapy2 lapy3 ladiv lartg rotg rotmg lae2 laev2 lanv2 las2 lasv2 "},
    {"n", TINY_VECTOR,
     " axpy axpby dot dotc dotu sdot nrm2 cnrm2 znrm2 asum casum zasum swap rot srot drot rotm "
     "larfg lacgv lassq rscl "},
    {"mn", TINY_FOR_BLAS, " ger geru gerc "},
    {".n", TINY_FOR_BLAS, " syr her syr2 her2 spr hpr spr2 hpr2 spmv hpmv "},
    {"...n", TINY_FOR_BLAS, " tpmv "},
    {"...nk", TINY_FOR_BLAS, " gemmt "},
    {"..mnk", TINY_FOR_BLAS, " gemm3m "},
    {".mn", TINY_FOR_BLAS, " lacpy laset larf "},
    {"n", TINY_FOR_LAPACK, " gehrd orghr unghr sterf stein "},
    {".n", TINY_FOR_LAPACK,
     " sytrd hetrd orgtr ungtr steqr pptrf pptri sptrf hptrf sptri hptri potf2 pstrf lauum gebal "
     "sytrf_rook hetrf_rook sytrf_rk hetrf_rk sytrf_aa hetrf_aa sytri2 hetri2 bdsqr "},
    {"..n", TINY_FOR_LAPACK,
     " spev hpev spevd hpevd stevr stevx stemr stebz hseqr ggev ggev3 bdsdc "},
    {"...n", TINY_FOR_LAPACK, " spevx hpevx spgv hpgv spgvd hpgvd trevc trevc3 "},
    {"....n", TINY_FOR_LAPACK, " spgvx hpgvx gges gges3 ggevx "},
    {"mn", TINY_FOR_LAPACK, " gebrd gelqf gerqf geqlf geqr2 geqrt geqrfp getf2 getrf2 tzrzf "},
    {"...mn", TINY_FOR_LAPACK, " trsyl trsyl3 gesvdx gesvj ormtr unmtr "},
    {"mnk", TINY_FOR_LAPACK, " orglq unglq orgrq ungrq orgql ungql "},
    {"..mnk", TINY_FOR_LAPACK, " ormlq unmlq ormrq unmrq ormql unmql "},
    {"mnr", TINY_FOR_LAPACK, " gelss "},
    {".nr", TINY_FOR_LAPACK, " ppsv pptrs spsv hpsv sptrs hptrs gerfs porfs "},
    {"..nr", TINY_FOR_LAPACK, " gesvx posvx sysvx hesvx "},
};

static struct size_places of_lacked(const char *plain_name) {
    char stem[PLAIN_NAME_SIZE + 2] = " ";
    memcpy(stpcpy(stem + 1, plain_name + 1), " ", 2);
    struct size_places places = {0};
    for (size_t i = 0; i < sizeof lacked / sizeof *lacked && !places.tiny_below; i++) {
        if (!strstr(lacked[i].stems, stem))
            continue;
        places.tiny_below = lacked[i].tiny_below;
        places.first = (unsigned char)strspn(lacked[i].pattern, ".");
        for (const char *size = lacked[i].pattern + places.first; *size; size++)
            places.names[places.count++] = *size == 'm'   ? ARG_m
                                           : *size == 'n' ? ARG_n
                                           : *size == 'k' ? ARG_k
                                                          : ARG_nrhs;
    }
    return places;
}

static struct size_places of_supported(enum routine routine) {
    const unsigned char *arguments = signatures[routine].arguments;
    struct size_places places = {0};
    while (argument_kind(arguments[places.first]) != KIND_SIZE)
        places.first++;
    for (const unsigned char *size = arguments + places.first;
         places.count < MOST_SIZES && argument_kind(*size) == KIND_SIZE; size++)
        places.names[places.count++] = *size;
    /* A distributed call may wait long for the other ranks. */
    places.tiny_below = routine_is_distributed(routine) ? 0
                        : signatures[routine].is_lapack ? TINY_FOR_LAPACK
                        : places.first == 0             ? TINY_VECTOR
                                                        : TINY_FOR_BLAS;
    return places;
}

struct size_places size_places_of(const char *plain_name, int shim_symbol, bool is_cblas,
                                  const char *library_path) {
    struct size_places places =
        shim_symbol < 0 ? of_lacked(plain_name) : of_supported(routine_of(shim_symbol));
    places.are_values = is_cblas;
    const bool has_layout = is_cblas && places.tiny_below != TINY_VECTOR;
    /* Intel's convention returns a complex number through a first argument. */
    const bool has_result = !is_cblas && strchr("cz", *plain_name) && strstr(plain_name, "dot") &&
                            (strstr(library_path, "mkl_rt") || strstr(library_path, "mkl_intel"));
    places.first += has_layout || has_result;
    return places;
}
