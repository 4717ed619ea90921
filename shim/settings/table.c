#include "settings/table.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "os/file_io.h"
#include "routines/signature.h"

enum { DEFAULT_MIN_BYTES = 1 << 20, MOST_THREADS = 1024, MILLION = 1000000 };
enum { MOST_LINGER_SECONDS = 86400 };

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

const char *const mode_words[] = {
    [MODE_AUTO] = "auto", [MODE_GPU] = "gpu", [MODE_CPU] = "cpu", [MODE_THREADS] = "threads", NULL};
const char *const reuse_words[] = {[REUSE_AUTO] = "auto",
                                   [REUSE_HASH] = "hash",
                                   [REUSE_TRACK] = "track",
                                   [REUSE_OFF] = "off",
                                   NULL};
const char *const start_words[] = {[START_AUTO] = "auto", [START_EARLY] = "early", NULL};
const char *const engine_words[] = {[ENGINE_AUTO] = "auto", [ENGINE_INSIDE] = "inside", NULL};
const char *const double_words[] = {
    [DOUBLE_AUTO] = "auto", [DOUBLE_NATIVE] = "native", [DOUBLE_EMULATED] = "emulated", NULL};
const char *const simd_words[] = {
    [SIMD_AUTO] = "auto",         [SIMD_AVX512] = "avx512", [SIMD_AVX2] = "avx2",
    [SIMD_PORTABLE] = "portable", [SIMD_OFF] = "off",       NULL};

static const char list_separators[] = ",; \t";

/* The word's place in the list, or -1. */
static int find_word(struct slice value, const char *const *words) {
    for (int i = 0; words[i]; i++)
        if (slice_is(value, words[i]))
            return i;
    return -1;
}

/* 0 or 1 for the usual ways to write off and on, else -1. */
static int find_switch(struct slice value) {
    int place = find_word(value, WORDS("0", "1", "off", "on", "no", "yes", "false", "true"));
    return place < 0 ? -1 : place % 2;
}

struct decimal {
    uint64_t whole, millionths;
};

/* Takes a number such as 12, 1.5 or .5 off `rest`, with the blanks after it. */
static bool take_decimal(struct slice *rest, struct decimal *number) {
    *number = (struct decimal){0};
    bool has_digits = slice_take_number(rest, UINT64_MAX, &number->whole);
    if (slice_skip(rest, ".")) {
        uint64_t digit, weight = MILLION;
        while (rest->length && slice_take_number(&(struct slice){rest->begin, 1}, 9, &digit)) {
            weight /= 10;
            number->millionths += digit * weight;
            *rest = (struct slice){rest->begin + 1, rest->length - 1};
            has_digits = true;
        }
    }
    *rest = slice_trim(*rest);
    return has_digits;
}

/* Every unit is a power of 1024, however it is spelled. */
static bool parse_size(struct slice value, uint64_t *bytes) {
    static const char *const prefixes[] = {"k", "m", "g", "t"};
    struct decimal number;
    if (!take_decimal(&value, &number))
        return false;
    int shift = 0;
    for (int i = 0; i < 4 && shift == 0; i++)
        if (slice_skip(&value, prefixes[i]))
            shift = 10 * (i + 1);
    if (find_word(value, shift ? WORDS("", "b", "i", "ib") : WORDS("", "b", "bytes")) < 0)
        return false;
    /* "0.5" is likelier a share than half a byte. */
    if (number.whole > UINT64_MAX >> shift || (shift == 0 && number.millionths))
        return false;
    *bytes = (number.whole << shift) + (number.millionths << shift) / MILLION;
    return true;
}

/* Fixes a relative path now, since the program may change its directory before the path is used.
 * A shell leaves the ~ in --flag=~/path alone. In a pattern, a % in the folder's name is doubled.
 */
static bool keep_path(char kept[PATH_MAX], const char **setting, struct slice value, bool pattern,
                      struct text *hint) {
    static char buffer[PATH_MAX], directory[PATH_MAX];
    struct text path = text_in(buffer, sizeof buffer);
    bool is_soname = !pattern && !memchr(value.begin, '/', value.length);
    const char *folder = NULL;
    if (!file_take_home(&value, &folder, hint))
        return false;
    if (!folder && !is_soname && value.begin[0] != '/')
        folder = getcwd(directory, sizeof directory);
    if (folder) {
        for (const char *c = folder; *c; c++)
            text_add(&path, "%c%s", *c, pattern && *c == '%' ? "%" : "");
        text_add(&path, "%s", strcmp(folder, "/") ? "/" : "");
    }
    if (value.length < PATH_MAX)
        text_add(&path, "%.*s", (int)value.length, value.begin);
    if (value.length >= PATH_MAX || path.cut) {
        text_add(hint, "it is too long");
        return false;
    }
    *setting = memcpy(kept, buffer, path.length + 1);
    return true;
}

/* A routine's name without its precision. */
static const char *family_name(enum routine routine) {
    const char *name = routine_name(routine);
    return strstr(name, "scal") ? "scal" : name + 1 + routine_is_distributed(routine);
}

/* Takes off what a symbol adds to it, as in scipy_cblas_dgemm64_ or LAPACKE_dgesv_work. */
static struct slice plain_name(struct slice name) {
    static const char *const prefixes[] = {"scipy_", "cblas_", "lapacke_"};
    static const char *const suffixes[] = {"_", "64", "_", "_work"};
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
        if (name.length > strlen(prefixes[i]))
            slice_skip(&name, prefixes[i]);
    for (size_t i = 0; i < sizeof suffixes / sizeof *suffixes; i++) {
        const size_t length = strlen(suffixes[i]);
        if (name.length > length &&
            slice_is((struct slice){name.begin + name.length - length, length}, suffixes[i]))
            name.length -= length;
    }
    return name;
}

bool settings_mark_routines(bool marks[ROUTINE_COUNT], struct slice name, struct text *hint) {
    name = plain_name(name);
    bool found = false;
    for (int routine = 0; routine < ROUTINE_COUNT; routine++)
        if (slice_is(name, routine_name(routine)) || slice_is(name, family_name(routine)))
            marks[routine] = found = true;
    if (found)
        return true;

    struct nearest nearest = {.typo = name};
    for (int routine = 0; routine < ROUTINE_COUNT; routine++) {
        nearest_offer(&nearest, family_name(routine));
        nearest_offer(&nearest, routine_name(routine));
    }
    text_add(hint, "%s", hint->length ? "; " : "");
    text_add_quoted(hint, name);
    text_add(hint, " is not offloaded");
    if (nearest.word)
        text_add(hint, "; did you mean %s?", nearest.word);
    return false;
}

static bool parse_mode(struct settings_store *store, struct slice value, struct text *hint) {
    (void)hint;
    int mode = find_word(value, mode_words);
    if (mode >= 0)
        store->settings.mode = mode;
    return mode >= 0;
}

static bool parse_reuse(struct settings_store *store, struct slice value, struct text *hint) {
    (void)hint;
    int reuse = find_word(value, reuse_words);
    if (reuse >= 0)
        store->settings.reuse = reuse;
    return reuse >= 0;
}

static bool parse_start(struct settings_store *store, struct slice value, struct text *hint) {
    (void)hint;
    int start = find_word(value, start_words);
    if (start >= 0)
        store->settings.start = start;
    return start >= 0;
}

static bool parse_engine(struct settings_store *store, struct slice value, struct text *hint) {
    (void)hint;
    int place = find_word(value, engine_words);
    if (place >= 0)
        store->settings.engine = place;
    return place >= 0;
}

static bool parse_double(struct settings_store *store, struct slice value, struct text *hint) {
    (void)hint;
    int method = find_word(value, double_words);
    if (method >= 0)
        store->settings.double_method = method;
    return method >= 0;
}

static bool parse_linger(struct settings_store *store, struct slice value, struct text *hint) {
    (void)hint;
    struct decimal seconds;
    bool is_valid = take_decimal(&value, &seconds) && seconds.whole <= MOST_LINGER_SECONDS &&
                    find_word(value, WORDS("", "s", "sec", "secs", "second", "seconds")) >= 0;
    if (is_valid)
        store->settings.linger_milliseconds =
            (int)(1000 * seconds.whole + seconds.millionths / 1000);
    return is_valid;
}

static bool parse_simd(struct settings_store *store, struct slice value, struct text *hint) {
    (void)hint;
    int simd = find_word(value, simd_words);
    if (simd >= 0)
        store->settings.simd = simd;
    return simd >= 0;
}

static bool parse_min_bytes(struct settings_store *store, struct slice value, struct text *hint) {
    (void)hint;
    return parse_size(value, &store->settings.min_bytes);
}

static bool parse_disable(struct settings_store *store, struct slice value, struct text *hint) {
    bool marks[ROUTINE_COUNT] = {false}, knows_any = false;
    if (!slice_is(value, "none"))
        for (struct slice name; (name = slice_next(&value, list_separators)).length;)
            knows_any |= settings_mark_routines(marks, name, hint);
    if (hint->length && !knows_any)
        return false;
    memcpy(store->settings.disabled, marks, sizeof marks);
    return true;
}

static bool parse_device(struct settings_store *store, struct slice value, struct text *hint) {
    int devices[MAX_LISTED_DEVICES], count = 0;
    if (!slice_is(value, "all")) {
        for (struct slice item; (item = slice_next(&value, list_separators)).length; count++) {
            if (count == MAX_LISTED_DEVICES) {
                text_add(hint, "at most %d fit", MAX_LISTED_DEVICES);
                return false;
            }
            if (!slice_to_int(item, 0, INT_MAX, &devices[count]))
                return false;
        }
        if (count == 0)
            return false;
    }
    memcpy(store->settings.devices, devices, count * sizeof devices[0]);
    store->settings.device_count = count;
    return true;
}

static bool parse_memory(struct settings_store *store, struct slice value, struct text *hint) {
    enum { LEAST_BARE_BYTES = 100000, MOST_GIGABYTES = 1024 };
    int bare;
    if (slice_to_int(value, 1, LEAST_BARE_BYTES - 1, &bare)) {
        text_add(hint, "did you mean %d%s", bare, bare <= 100 ? "%" : "M");
        if (bare <= MOST_GIGABYTES)
            text_add(hint, " or %dG", bare);
        text_add(hint, "?");
        return false;
    }
    struct slice rest = value;
    struct decimal percent;
    uint64_t bytes = 0, share_in_1e8 = 0;
    if (take_decimal(&rest, &percent) && slice_is(rest, "%")) {
        share_in_1e8 = percent.whole * MILLION + percent.millionths;
        if (percent.whole > 100 || share_in_1e8 > 100 * MILLION)
            return false;
    } else if (!parse_size(value, &bytes)) {
        return false;
    }
    /* Zero in both fields means no cap, so a cap of nothing is kept as one byte. */
    store->settings.memory_bytes = bytes || share_in_1e8 ? bytes : 1;
    store->settings.memory_share = (double)share_in_1e8 / 1e8;
    return true;
}

static bool parse_threads(struct settings_store *store, struct slice value, struct text *hint) {
    (void)hint;
    return slice_to_int(value, 1, MOST_THREADS, &store->settings.threads);
}

static bool parse_pointers(struct settings_store *store, struct slice value, struct text *hint) {
    (void)hint;
    int on = find_switch(value);
    if (on >= 0)
        store->settings.device_pointers = on;
    return on >= 0;
}

static bool parse_blas(struct settings_store *store, struct slice value, struct text *hint) {
    return keep_path(store->blas, &store->settings.blas, value, false, hint);
}

static bool parse_lapack(struct settings_store *store, struct slice value, struct text *hint) {
    return keep_path(store->lapack, &store->settings.lapack, value, false, hint);
}

static bool parse_backend(struct settings_store *store, struct slice value, struct text *hint) {
    /* The default's name, which the loader's search would not find. */
    if (slice_is(value, setting_table[SETTING_BACKEND].by_default)) {
        store->settings.backend = NULL;
        return true;
    }
    return keep_path(store->backend, &store->settings.backend, value, false, hint);
}

static bool parse_report(struct settings_store *store, struct slice value, struct text *hint) {
    if (slice_is(value, "stderr")) {
        store->settings.report = "stderr";
        return true;
    }
    if (find_switch(value) == 0 || slice_is(value, "none")) {
        store->settings.report = NULL;
        return true;
    }
    if (find_switch(value) == 1 || slice_is(value, "stdout")) {
        text_add(hint, "write ./%.*s for a file of that name", (int)value.length, value.begin);
        return false;
    }
    return keep_path(store->report, &store->settings.report, value, true, hint);
}

static bool parse_log(struct settings_store *store, struct slice value, struct text *hint) {
    (void)hint;
    return slice_to_int(value, 0, 2, &store->settings.log);
}

// clang-format off
const struct setting setting_table[SETTING_COUNT] = {
    [SETTING_MODE] = {
        "MODE", "MODE", "Where calls run: the fastest way, on the GPU, on our threads or in the real BLAS",
        "auto, gpu, threads or cpu", "auto", .parse = parse_mode},
    [SETTING_START] = {
        "START", "WHEN", "When the GPU starts: once it would pay, or at once in the background",
        "auto or early", "auto", .parse = parse_start},
    [SETTING_MIN_BYTES] = {
        "MIN_BYTES", "SIZE", "Calls with smaller operands go straight to the real BLAS",
        "a size such as 0, 512kb, 64M or 1.5 GiB", "1 MiB", .parse = parse_min_bytes},
    [SETTING_DISABLE] = {
        "DISABLE", "LIST", "Routines that stay on the CPU",
        "routines or families such as sgemm,trsm, or none", "none", .parse = parse_disable},
    [SETTING_REUSE] = {
        "REUSE", "METHOD", "How a matrix kept on the GPU is known to be unchanged",
        "auto, hash, track or off", "auto", .parse = parse_reuse},
    [SETTING_DEVICE] = {
        "DEVICE", "INDEX", "The GPU, or the GPUs among which local ranks take turns",
        "a GPU index, a list such as 0,2, or all", "all, by local rank", .parse = parse_device},
    [SETTING_MEMORY] = {
        "MEMORY", "SIZE", "Cap on GPU memory",
        "a size such as 512M or 1.5 GiB, or 0% to 100%", "80% of what others leave", .parse = parse_memory},
    [SETTING_ENGINE] = {
        "ENGINE", "PLACE", "Whether the engine that holds the GPU is a process of its own",
        "auto or inside", "auto", .parse = parse_engine},
    [SETTING_LINGER] = {
        "LINGER", "SECONDS", "How long an engine waits for the next program",
        "seconds from 0 to 86400, such as 30 or 0.5", "5, or 0 on an exclusive GPU", .parse = parse_linger},
    [SETTING_DOUBLE] = {
        "DOUBLE", "METHOD", "Whether the GPU emulates double precision in matrix products",
        "auto, native or emulated", "auto", .parse = parse_double},
    [SETTING_THREADS] = {
        "THREADS", "COUNT", "Threads that compute, copy and hash",
        "a number from 1 to 1024", "the usable cores, at most 16", .parse = parse_threads},
    [SETTING_SIMD] = {
        "SIMD", "SET", "The widest instructions that the host's kernels may use",
        "auto, avx512, avx2, portable or off", "auto", .parse = parse_simd},
    [SETTING_DEVICE_POINTERS] = {
        "DEVICE_POINTERS", "0|1", "Operands may also be CUDA device pointers",
        "0 or 1", "0", .bare_flag_value = "1", .parse = parse_pointers},
    [SETTING_BLAS] = {
        "BLAS", "LIBRARY", "The real BLAS",
        "a path or soname", "the program's own", .names_file = true, .parse = parse_blas},
    [SETTING_LAPACK] = {
        "LAPACK", "LIBRARY", "The real LAPACK",
        "a path or soname", "the program's own", .names_file = true, .parse = parse_lapack},
    [SETTING_BACKEND] = {
        "BACKEND", "PATH", "The backend to load",
        "a path", "cuda.so", .names_file = true, .parse = parse_backend},
    [SETTING_REPORT] = {
        "REPORT", "PATH", "At exit, report where calls ran and why",
        "stderr for a table, a path for JSON (%p is the process id), or none", "none",
        .bare_flag_value = "stderr", .names_file = true, .parse = parse_report},
    [SETTING_LOG] = {
        "LOG", "LEVEL", "What goes to stderr: nothing, warnings, or also each call",
        "0, 1 or 2", "1", .parse = parse_log},
};
// clang-format on

const char *setting_path(const struct settings *settings, enum setting_id id) {
    const char *const paths[SETTING_COUNT] = {[SETTING_BLAS] = settings->blas,
                                              [SETTING_LAPACK] = settings->lapack,
                                              [SETTING_BACKEND] = settings->backend,
                                              [SETTING_REPORT] = settings->report};
    return paths[id];
}

/* Leaves the paths' pages untouched, so that they cost no memory. */
void settings_reset(struct settings_store *store) {
    store->settings =
        (struct settings){.min_bytes = DEFAULT_MIN_BYTES, .linger_milliseconds = -1, .log = 1};
    memset(store->origins, 0, sizeof store->origins);
}

enum taken setting_apply(struct settings_store *store, enum setting_id id, struct slice value,
                         struct text *complaint) {
    static char buffer[512];
    struct text hint = text_in(buffer, sizeof buffer);
    value = slice_trim(value);
    bool is_parsed = value.length == 0 || setting_table[id].parse(store, value, &hint);
    if (is_parsed && hint.length == 0)
        return TAKEN_ALL;
    text_add_quoted(complaint, value);
    if (hint.length)
        text_add(complaint, "%s (%s)", is_parsed ? " in part" : "", buffer);
    text_add(complaint, ": expected %s", setting_table[id].accepts);
    return is_parsed ? TAKEN_PART : TAKEN_NONE;
}
