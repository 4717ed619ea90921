#include "cli/profile/output.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>

#include "os/text.h"
#include "report/summary.h"
#include "routines/signature.h"

/* So that it fits one screen. */
enum { MOST_ROWS = 10, NAMES_WIDTH = 150 };
/* A prediction is no better than this. */
static const double LEAST_GAIN = 1.15, LEAST_SHOWN_GAIN = 1.05, LEAST_SHARE = 0.002;
/* Nobody would miss a routine that takes less. */
static const double LEAST_LACKED_SHARE = 0.01;

struct cell {
    char text[PATH_MAX];
};

static struct cell duration(double seconds) {
    struct cell cell;
    struct text out = text_in(cell.text, sizeof cell.text);
    text_add_duration(&out, nanoseconds(seconds));
    return cell;
}

static struct cell printable(const char *text) {
    struct cell cell;
    struct text out = text_in(cell.text, sizeof cell.text);
    text_add_printable(&out, slice_of(text));
    return cell;
}

/* Empty if it is unknown. */
static struct cell typical_size(const struct routine_profile *routine) {
    struct cell cell = {""};
    struct text out = text_in(cell.text, sizeof cell.text);
    const struct spread_point *middle = spread_middle(&routine->spread);
    for (int i = 0; middle && i < MOST_SIZES && routine->spread.names[i]; i++)
        text_add(&out, "%s%s=%" PRId64, i ? " " : "", argument_name(routine->spread.names[i]),
                 middle->sizes[i]);
    return cell;
}

static double share_of(const struct profile *profile, double seconds) {
    return seconds / profile->concurrency / profile->seconds;
}

static double gain_in(const struct profile *profile, enum scenario scenario) {
    return profile->seconds / profile->predicted[scenario];
}

/* The share of the run in the large or small calls of the routines that blaslift takes, or not. */
static double share_in(const struct profile *profile, bool is_supported, enum size_class size) {
    double seconds = 0;
    for (size_t i = 0; i < profile->routine_count; i++)
        seconds += profile->routines[i].is_supported == is_supported
                       ? profile->routines[i].seconds[size]
                       : 0;
    return share_of(profile, seconds);
}

static const char *cause_of_no_gain(const struct profile *profile) {
    const double lacking = share_in(profile, false, LARGE), left = share_in(profile, true, LEFT);
    const double large = share_in(profile, true, LARGE) + left;
    const double small = share_in(profile, true, SMALL) + share_in(profile, false, SMALL);
    if (!profile->has_blas)
        return "it links no BLAS or LAPACK dynamically. If it has a static BLAS, link it to a "
               "shared one";
    if (profile->routine_count == 0)
        return "it loads a shared BLAS but never calls it. Its time is outside linear algebra, or "
               "in a static BLAS";
    if (lacking + large + small < 0.3)
        return "most of its time is outside BLAS and LAPACK";
    if (lacking > large && lacking > small)
        return "its time goes into routines that blaslift lacks";
    return small > large      ? "its calls are too small"
           : 2 * left > large ? "its large calls would stay on its own library"
                              : "its large calls would not gain enough";
}

static struct cell verdict(const struct profile *profile) {
    struct cell cell;
    struct text out = text_in(cell.text, sizeof cell.text);
    const double here = gain_in(profile, HERE), with_gpu = gain_in(profile, WITH_GPU);
    if (profile->is_incomplete)
        text_add(&out, "The counts could not all be written, so this profile cannot tell whether "
                       "blaslift would help. Set TMPDIR to a folder with room.");
    else if (here >= LEAST_GAIN && with_gpu >= LEAST_GAIN * here)
        text_add(&out,
                 "blaslift should make this program about %.1f times as fast here, and %.1f times "
                 "with the %s.",
                 here, with_gpu, profile->gpu);
    else if (here >= LEAST_GAIN)
        text_add(&out,
                 "blaslift should make this program about %.1f times as fast on this machine%s.",
                 here, profile->has_gpu_here ? "" : ", and a GPU would add little");
    else if (with_gpu >= LEAST_GAIN)
        text_add(&out,
                 "blaslift should make this program about %.1f times as fast with the %s, but not "
                 "on this machine.",
                 with_gpu, profile->gpu);
    else if (profile->has_failed || profile->unfinished)
        text_add(&out, "The program failed or was stopped, so this profile cannot tell whether "
                       "blaslift would help it.");
    else if (with_gpu >= LEAST_SHOWN_GAIN || here >= LEAST_SHOWN_GAIN)
        text_add(&out, "blaslift will help this program only a little: %s.",
                 cause_of_no_gain(profile));
    else
        text_add(&out, "blaslift will not help this program: %s.", cause_of_no_gain(profile));
    return cell;
}

/* NumPy tries a tiny sdot in each process that imports it, which is no call of the program's. */
static bool is_worth_naming(const struct profile *profile, const struct routine_profile *routine) {
    return strcmp(routine->name, "sdot") != 0 || routine->calls[LARGE] > 0 ||
           (routine->calls[SMALL] > 1 && share_of(profile, routine->seconds[SMALL]) >= LEAST_SHARE);
}

static void print_rows(const struct profile *profile, FILE *out) {
    int rows = 0;
    double rest = 0;
    fprintf(out, "\n  %-14s %10s %10s %6s  %-9s %s\n", "routine", "calls", "time", "share",
            "blaslift", "typical size");
    for (size_t i = 0; i < profile->routine_count; i++) {
        const struct routine_profile *routine = &profile->routines[i];
        for (int size = LARGE; size >= SMALL; size--) {
            double seconds = routine->seconds[size], share = share_of(profile, seconds);
            if (routine->calls[size] == 0 || rows == MOST_ROWS ||
                !is_worth_naming(profile, routine) || (share < LEAST_SHARE && rows > 0)) {
                rest += seconds;
                continue;
            }
            rows++;
            /* One size is known for all large calls, and those that are taken decide it. */
            const bool has_size =
                routine->spread.count && (size == LARGE || !routine->calls[LARGE]);
            fprintf(out, "  %-14s %10" PRId64 " %10s %5.0f%%  %-9s %s\n", routine->name,
                    routine->calls[size], duration(seconds).text, 100 * share,
                    !routine->is_supported ? "lacks it"
                    : size == LARGE        ? "takes it"
                                           : "leaves it",
                    size == SMALL ? "small"
                    : has_size    ? typical_size(routine).text
                                  : "large");
        }
    }
    if (rest > 0)
        fprintf(out, "  %-25s %10s %5.0f%%\n", "other calls", duration(rest).text,
                100 * share_of(profile, rest));
}

static void print_lacking(const struct profile *profile, FILE *out) {
    int width = 0, unnamed = 0;
    for (size_t i = 0; i < profile->routine_count; i++) {
        const struct routine_profile *routine = &profile->routines[i];
        if (routine->is_supported ||
            share_of(profile, routine_seconds(routine)) < LEAST_LACKED_SHARE)
            continue;
        if (width < NAMES_WIDTH)
            width += fprintf(out, "%s%s",
                             width ? ", " : "\n  Routines that blaslift lacks: ", routine->name);
        else
            unnamed++;
    }
    if (unnamed)
        fprintf(out, ", and %d more that --json names", unnamed);
    if (width)
        fputc('\n', out);
}

void profile_print(const struct profile *profile, FILE *out) {
    double share = 0;
    for (size_t i = 0; i < profile->routine_count; i++)
        share += share_of(profile, routine_seconds(&profile->routines[i]));
    fprintf(out, "blaslift: profile of %s\n  Ran for %s, %.0f%% of it in BLAS and LAPACK",
            printable(profile->program).text, duration(profile->seconds).text, 100 * share);
    if (profile->concurrency >= 1.5)
        fprintf(out, ", with %.1f callers at once", profile->concurrency);
    fputc('\n', out);
    if (profile->unfinished)
        fprintf(out, "  Left out: a call of %s that never returned\n", profile->unfinished);
    if (profile->missed)
        fprintf(out, "  Left out: %d references to routines that could not be watched\n",
                profile->missed);
    if (profile->routine_count > 0) {
        print_rows(profile, out);
        print_lacking(profile, out);
        fprintf(
            out,
            "\n  Prediction, from a model\n    %9s %5.1fx  with blaslift on this machine (%s)\n",
            duration(profile->predicted[HERE]).text, gain_in(profile, HERE),
            profile->has_gpu_here ? "its GPU" : "no GPU");
        fprintf(out, "    %9s %5.1fx  with blaslift on these cores and one %s\n",
                duration(profile->predicted[WITH_GPU]).text, gain_in(profile, WITH_GPU),
                printable(profile->gpu).text);
    }
    fprintf(out, "\n  %s\n", printable(verdict(profile).text).text);
}

static void print_json_text(const char *key, const char *value, FILE *out) {
    char quoted[6 * PATH_MAX];
    struct text text = text_in(quoted, sizeof quoted);
    text_add_json(&text, value);
    fprintf(out, " \"%s\": %s,", key, quoted);
}

void profile_print_json(const struct profile *profile, FILE *out) {
    fprintf(out,
            "{\"format\": 1, \"seconds\": %.6f, \"predicted_seconds\": %.6f, "
            "\"predicted_seconds_here\": %.6f,\n",
            profile->seconds, profile->predicted[WITH_GPU], profile->predicted[HERE]);
    print_json_text("gpu", profile->gpu, out);
    print_json_text("verdict", verdict(profile).text, out);
    fprintf(out, "\n \"links_blas\": %s, \"concurrency\": %.2f,\n \"routines\": {",
            profile->has_blas ? "true" : "false", profile->concurrency);
    for (size_t i = 0; i < profile->routine_count; i++) {
        const struct routine_profile *routine = &profile->routines[i];
        fprintf(out,
                "%s\n  \"%s\": {\"calls\": %" PRId64
                ", \"seconds\": %.9f, \"small_calls\": %" PRId64 ", \"small_seconds\": %.9f,",
                i ? "," : "", routine->name,
                routine->calls[SMALL] + routine->calls[LEFT] + routine->calls[LARGE],
                routine_seconds(routine), routine->calls[SMALL], routine->seconds[SMALL]);
        print_json_text("typical_size", routine->spread.count ? typical_size(routine).text : NULL,
                        out);
        fprintf(out, " \"supported\": %s}", routine->is_supported ? "true" : "false");
    }
    fputs("\n }\n}\n", out);
}
