/* A profile without a gain names its cause. */
#include <string.h>

#include "cli/profile/output.h"
#include "support/harness.h"

/* Of a run of 10 s. */
static const struct example {
    const char *name;
    bool is_supported;
    enum size_class size;
    double seconds, predicted;
    const char *row, *cause;
} examples[] = {
    {"small", true, SMALL, 9, 10, "leaves it", "its calls are too small"},
    {"lacked", false, LARGE, 9, 10, "lacks it", "routines that blaslift lacks."},
    {"lacked_but_brief", false, LARGE, 0.05, 10, "lacks it", "most of its time is outside"},
    {"forwarded", true, LEFT, 9, 10, "leaves it", "would stay on its own library"},
    {"outside", true, LARGE, 1, 10, "takes it",
     "not help this program: most of its time is outside"},
    {"slight", true, LARGE, 1, 9.1, "takes it", "only a little: most of its time is outside"},
};

static void names_the_cause(const void *argument) {
    const struct example *example = argument;
    struct routine_profile routine = {.name = "dgemm", .is_supported = example->is_supported};
    routine.calls[example->size] = 100;
    routine.seconds[example->size] = example->seconds;
    const struct profile profile = {.program = "app",
                                    .gpu = "H100",
                                    .seconds = 10,
                                    .predicted = {10, example->predicted},
                                    .concurrency = 1,
                                    .has_blas = true,
                                    .routines = &routine,
                                    .routine_count = 1};
    char text[4096] = "";
    FILE *out = fmemopen(text, sizeof text, "w");
    REQUIRE(out, "no stream");
    profile_print(&profile, out);
    fclose(out);
    REQUIRE(strstr(text, example->row) && strstr(text, example->cause), "it says: %s", text);
    const bool is_listed = strstr(text, "lacks: dgemm");
    REQUIRE(is_listed == (strcmp(example->name, "lacked") == 0), "it says: %s", text);
}

int main(void) {
    for (int i = 0; i < COUNT_OF(examples); i++)
        harness_add("cause", examples[i].name, names_the_cause, &examples[i]);
    return harness_run("verdict");
}
