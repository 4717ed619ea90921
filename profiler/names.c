#include "profiler/names.h"

#include <string.h>

#include "os/text.h"

static bool drop_ending(struct slice *name, const char *ending) {
    size_t length = strlen(ending);
    bool has_it =
        name->length > length && memcmp(name->begin + name->length - length, ending, length) == 0;
    name->length -= has_it ? length : 0;
    return has_it;
}

bool plain_name_of(const char *symbol, char plain[PLAIN_NAME_SIZE]) {
    /* All that may follow an underscore in a routine's name. */
    static const char *const variants[] = {"_2stage", "_rook", "_aa", "_rk", "_3", "_col", "_row"};
    if (!*symbol || !strchr("sdczp", *symbol))
        return false;
    struct slice name = slice_of(symbol);
    slice_skip(&name, "scipy_");
    bool is_cblas = slice_skip(&name, "cblas_");
    bool is_decorated = drop_ending(&name, "_64_") || drop_ending(&name, "64_") ||
                        drop_ending(&name, "_64") || drop_ending(&name, "_");
    if (is_cblas)
        drop_ending(&name, "_sub");
    struct slice stem = name;
    for (size_t i = 0; i < sizeof variants / sizeof *variants; i++)
        drop_ending(&stem, variants[i]);
    if (!(is_cblas || is_decorated) || name.length >= PLAIN_NAME_SIZE || stem.length < 4 ||
        !strchr("sdcz", name.begin[*name.begin == 'p']) || memchr(stem.begin, '_', stem.length))
        return false;
    memcpy(plain, name.begin, name.length);
    plain[name.length] = '\0';
    static const char *const unfit[] = {
        /* These return integers, which a timer loses. The last three are MKL's. */
        "isnan", "laneg", "jacobi", "dfs", "dfd",
        /* No linear algebra: constants, ScaLAPACK's descriptors, and the messages of the BLACS. */
        "lamch", "desc", "chk1mat", "sd2d", "rv2d", "bs2d", "br2d", "gsum2d", "gamx2d", "gamn2d"};
    for (size_t i = 0; i < sizeof unfit / sizeof *unfit; i++)
        if (strstr(plain, unfit[i]))
            return false;
    return true;
}
