#include "cases.h"

#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "util.h"

enum { MAX_CASES = 10000, DEFAULT_BANDWIDTH = 3 };

/* Members are separated by blanks. */
static const struct {
    const char *name, *members;
} sets[] = {
    {"standard", "band dense lapack level3 overhead"},
    {"band", "sgbmv:n=1507898/100000,k=3 sgbmv:n=1000000,k=32 sgbmv:n=262144,k=512 "
             "stbsv:n=1507898,k=3 stbsv:n=1000000,k=32/128 stbsv:n=262144,k=512"},
    {"double", "dgbmv:n=1507898/100000,k=3 dgbmv:n=1000000,k=32 dgbmv:n=262144,k=512 "
               "dtbsv:n=1507898,k=3 dtbsv:n=1000000,k=32/128 dtbsv:n=262144,k=512"},
    {"dense", "strsv/sgemv:n=16384 sscal:n=134217728"},
    {"lapack", "spbtrs/dpbtrs/sgbtrs/dgbtrs:n=1000000,k=2/32 spotrs/sgetrs:n=16384"},
    {"level3", "sgemm/dgemm:n=2048/8192"},
    {"sweep", "sgbmv/stbsv:k=1/16/256,bytes=2M/8M/32M/256M strsv/sscal:bytes=2M/8M/32M/256M"},
};

static const struct key {
    const char *name;
    enum field field;
    const char *letters; /* the first is the default */
    double least;
} keys[] = {
    {"m", FIELD_m, NULL, 1},
    {"n", FIELD_n, NULL, 1},
    {"k", FIELD_k, NULL, 0},
    {"kl", FIELD_kl, NULL, 0},
    {"ku", FIELD_ku, NULL, 0},
    {"nrhs", FIELD_nrhs, NULL, 1},
    {"side", FIELD_side, "LR", 0},
    {"uplo", FIELD_uplo, "UL", 0},
    {"trans", FIELD_trans, "NTC", 0},
    {"transb", FIELD_transb, "NTC", 0},
    {"diag", FIELD_diag, "NU", 0},
    {"incx", FIELD_incx, NULL, -INT_MAX},
    {"incy", FIELD_incy, NULL, -INT_MAX},
    {"alpha", FIELD_alpha, NULL, 0},
    {"beta", FIELD_beta, NULL, 0},
    {"pad", FIELD_pad, NULL, 0},
    {"offset", FIELD_offset, NULL, 0},
    {"bytes", FIELD_bytes, NULL, 1},
};

/* A shape as far as it has been read. */
struct draft {
    struct shape shape;
    bool given[FIELD_COUNT];
};

static bool applies(const struct signature *routine, enum field field) {
    if (field == FIELD_pad)
        return takes(routine, FIELD_lda);
    if (field == FIELD_k && takes(routine, FIELD_kl))
        return true;
    return field == FIELD_offset || field == FIELD_bytes || takes(routine, field);
}

static const struct key *key_named(const struct signature *routine, const char *name) {
    char known[160] = "";
    for (const struct key *key = keys; key < keys + LENGTH(keys); key++) {
        if (!applies(routine, key->field))
            continue;
        if (strcasecmp(name, key->name) == 0)
            return key;
        append(known, sizeof known, "%s%s", known[0] ? ", " : "", key->name);
    }
    quit(EXIT_USAGE, "%s has no key '%s'; it takes %s", routine->name, name, known);
}

static const char *letters_of(const struct signature *routine, const struct key *key) {
    bool rank_update = routine->family == FAMILY_syrk || routine->family == FAMILY_syr2k;
    if (key->field == FIELD_trans && rank_update && is_complex(routine))
        return routine->variant & HERMITIAN ? "NC" : "NT";
    return key->letters;
}

/* NaN unless all of `text` is a number, which may end in K, M or G for a power of 1024. */
static double number_in(const char *text) {
    static const char suffixes[] = "KMG";
    char *end;
    double value = strtod(text, &end);
    if (end == text)
        return NAN;
    const char *suffix = *end ? strchr(suffixes, toupper((unsigned char)*end)) : NULL;
    if (suffix) {
        value = ldexp(value, 10 * (int)(suffix - suffixes + 1));
        end++;
    }
    return *end ? NAN : value;
}

static void set_value(struct draft *draft, const struct key *key, const char *text) {
    struct shape *shape = &draft->shape;
    if (draft->given[key->field])
        quit(EXIT_USAGE, "%s is given twice; list its values as %s=A/B", key->name, key->name);
    draft->given[key->field] = true;
    append(shape->label, sizeof shape->label, "%c%s=%s", strchr(shape->label, ':') ? ',' : ':',
           key->name, text);
    if (key->letters) {
        const char *letters = letters_of(shape->routine, key);
        shape->of[key->field] = toupper((unsigned char)text[0]);
        if (strlen(text) != 1 || !strchr(letters, (int)shape->of[key->field]))
            quit(EXIT_USAGE, "%s of %s must be one of the letters %s, not '%s'", key->name,
                 shape->routine->name, letters, text);
        return;
    }
    double value = number_in(text);
    if (key->field == FIELD_alpha || key->field == FIELD_beta) {
        if (value != 0 && !(fabs(value) >= 1e-9 && fabs(value) <= 1e9))
            quit(EXIT_USAGE, "%s must be 0 or a number of size 1e-9 to 1e9, not '%s'", key->name,
                 text);
        *(key->field == FIELD_alpha ? &shape->alpha : &shape->beta) = value;
        return;
    }
    double most = key->field == FIELD_bytes ? 0x1p50 : INT_MAX;
    if (!(value >= key->least && value <= most && value == floor(value)))
        quit(EXIT_USAGE, "%s must be a whole number from %.0f to %.0f, not '%s'", key->name,
             key->least, most, text);
    shape->of[key->field] = (int64_t)value;
}

/* Sets n, and the sizes that follow it unless they were given. */
static void set_order(struct draft *draft, int64_t n) {
    struct shape *shape = &draft->shape;
    shape->of[FIELD_n] = n;
    if (takes(shape->routine, FIELD_m) && !draft->given[FIELD_m])
        shape->of[FIELD_m] = n;
    if (takes(shape->routine, FIELD_k) && is_level3(shape->routine) && !draft->given[FIELD_k])
        shape->of[FIELD_k] = n;
}

/* The largest n whose operands fit in the bytes asked for. */
static int64_t order_for_bytes(struct draft draft) {
    int64_t low = 1, high = INT_MAX;
    while (low < high) {
        int64_t middle = (low + high + 1) / 2;
        set_order(&draft, middle);
        if (traffic_of(&draft.shape).referenced <= (double)draft.shape.of[FIELD_bytes])
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

static void finish(struct cases *cases, struct draft draft) {
    struct shape *shape = &draft.shape;
    const struct signature *routine = shape->routine;
    int64_t *of = shape->of;
    if (draft.given[FIELD_n] == draft.given[FIELD_bytes])
        quit(EXIT_USAGE, "%s: give either n or bytes, as in %s:n=1000", shape->label,
             routine->name);
    if (takes(routine, FIELD_kl)) {
        for (enum field width = FIELD_kl; width <= FIELD_ku; width++)
            of[width] = draft.given[width] ? of[width] : of[FIELD_k];
        of[FIELD_k] = 0;
    }
    if ((takes(routine, FIELD_incx) && !of[FIELD_incx]) ||
        (takes(routine, FIELD_incy) && !of[FIELD_incy]))
        quit(EXIT_USAGE, "%s: an increment must not be 0", shape->label);
    if (routine->family == FAMILY_scal && of[FIELD_incx] < 0)
        quit(EXIT_USAGE, "%s: scal needs a positive incx", shape->label);
    int64_t band = is_level3(routine) ? 0 : of[FIELD_k] + 2 * of[FIELD_kl] + of[FIELD_ku] + 1;
    int64_t longest = greater(greater(of[FIELD_m], of[FIELD_n]), greater(of[FIELD_k], band));
    if (longest + of[FIELD_pad] > INT_MAX)
        quit(EXIT_USAGE, "%s: the leading dimension does not fit 32 bits", shape->label);
    set_order(&draft, draft.given[FIELD_n] ? of[FIELD_n] : order_for_bytes(draft));
    if (cases->count == MAX_CASES)
        quit(EXIT_USAGE, "more than %d cases; shorten the lists", MAX_CASES);
    cases->shapes = reallocate(cases->shapes, (cases->count + 1) * sizeof *shape);
    cases->shapes[cases->count++] = *shape;
}

static char *copy_of(const char *text) {
    size_t size = strlen(text) + 1;
    return memcpy(reallocate(NULL, size), text, size);
}

/* Adds the product of the lists in "key=a/b,key=c/d". The last key varies fastest. */
static void expand(struct cases *cases, const struct draft *draft, const char *assignments) {
    if (!assignments) {
        finish(cases, *draft);
        return;
    }
    char *name = copy_of(assignments), *rest = name;
    char *values = strsep(&rest, ",");
    strsep(&values, "=");
    if (!values)
        quit(EXIT_USAGE, "expected key=value after %s, not '%s'", draft->shape.label, name);
    const struct key *key = key_named(draft->shape.routine, name);
    while (values) {
        struct draft next = *draft;
        set_value(&next, key, strsep(&values, "/"));
        expand(cases, &next, rest);
    }
    free(name);
}

static struct draft defaults_for(const char *name) {
    const struct signature *routine = signature_named(name);
    if (!routine)
        quit(EXIT_USAGE, "'%s' is no set or offloaded routine; see blaslift bench --help", name);
    /* Libraries skip a scal by 1. */
    struct draft draft = {.shape = {routine, .alpha = routine->family == FAMILY_scal ? 0.5 : 1}};
    int64_t *of = draft.shape.of;
    append(draft.shape.label, sizeof draft.shape.label, "%s", routine->name);
    for (const struct key *key = keys; key < keys + LENGTH(keys); key++)
        if (key->letters && takes(routine, key->field))
            of[key->field] = (unsigned char)key->letters[0];
    of[FIELD_k] = applies(routine, FIELD_k) ? DEFAULT_BANDWIDTH : 0;
    of[FIELD_nrhs] = takes(routine, FIELD_nrhs);
    of[FIELD_incx] = takes(routine, FIELD_incx);
    of[FIELD_incy] = takes(routine, FIELD_incy);
    return draft;
}

static const char *members_of(const char *name) {
    for (size_t i = 0; i < LENGTH(sets); i++)
        if (strcasecmp(name, sets[i].name) == 0)
            return sets[i].members;
    return NULL;
}

void cases_add(struct cases *cases, const char *text) {
    const char *members = members_of(text);
    char *copy = copy_of(members ? members : text), *rest = copy;
    if (members) {
        while (rest)
            cases_add(cases, strsep(&rest, " "));
    } else if (strcasecmp(text, "overhead") == 0) {
        cases->overhead = true;
    } else {
        for (char *names = strsep(&rest, ":"); names;) {
            struct draft draft = defaults_for(strsep(&names, "/"));
            expand(cases, &draft, rest);
        }
    }
    free(copy);
}

struct shape shape_from(const char *text) {
    struct cases cases = {0};
    cases_add(&cases, text);
    if (!cases.shapes)
        quit(EXIT_USAGE, "'%s' is no shape", text);
    struct shape first = cases.shapes[0];
    free(cases.shapes);
    return first;
}
