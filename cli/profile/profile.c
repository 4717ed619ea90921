/* blaslift profile */
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "client/card.h"
#include "client/card_table.h"
#include "command.h"
#include "job/job.h"
#include "paths.h"
#include "preload.h"
#include "profile/json_file.h"
#include "profile/output.h"
#include "profile/prediction.h"
#include "report/summary.h"

static const char help[] =
    "Usage: blaslift profile [--json=PATH] [--gpu=MODEL] -- PROGRAM [ARGUMENT]...\n\n"
    "Runs PROGRAM and its children on their own libraries, and prints on stderr how much of\n"
    "the time went into each BLAS and LAPACK routine, and what blaslift is predicted to gain.\n"
    "It needs no GPU. Arguments, signals and the exit status pass through.\n\n"
    "  --json=PATH  also write the profile there as JSON\n"
    "  --gpu=MODEL  the card to predict for, such as A100, L4 or \"RTX 4090\" (default: H100)\n";

enum { PARSED = -1 };

struct options {
    const char *json, *gpu;
};

/* Returns PARSED, or else the exit status. */
static int parse(int argc, char **argv, struct options *options) {
    static const struct option known[] = {{"json", required_argument, NULL, 'j'},
                                          {"gpu", required_argument, NULL, 'g'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    opterr = 0;
    for (int option; (option = getopt_long(argc, argv, "+:h", known, NULL)) != -1;) {
        if (option == 'h') {
            fputs(help, stdout);
            return finish_output(EXIT_SUCCESS);
        }
        if (option == '?') {
            complain("unknown option \"%s\"; see blaslift profile --help", argv[optind - 1]);
            return EXIT_USAGE;
        }
        if (option == ':' || !*optarg || strncmp(optarg, "--", 2) == 0) {
            complain("%s needs a value",
                     (option == ':' ? optopt : option) == 'j' ? "--json" : "--gpu");
            return EXIT_USAGE;
        }
        *(option == 'j' ? &options->json : &options->gpu) = optarg;
    }
    if (!card_is_known(options->gpu, &(struct card_speed){0})) {
        complain("unknown GPU \"%s\"; name the nearest model of NVIDIA's, such as H100, A100, L4, "
                 "T4, \"RTX 4070 Ti\", \"5080 laptop\" or \"RTX A4000\"",
                 options->gpu);
        return EXIT_USAGE;
    }
    if (optind < argc)
        return PARSED;
    complain("no program to run; write blaslift profile [OPTION]... -- PROGRAM [ARGUMENT]...");
    return EXIT_USAGE;
}

static void add_tally(struct profile *profile, const struct tally *tally) {
    const int64_t returned = tally->calls[SMALL] + tally->calls[LEFT] + tally->calls[LARGE];
    if (tally->begun > returned)
        profile->unfinished = tally->name;
    if (returned == 0)
        return;
    struct routine_profile *routine = profile->routines, *end = routine + profile->routine_count;
    while (routine < end && strcmp(routine->name, tally->name) != 0)
        routine++;
    if (routine == end && profile->routine_count == MOST_HOOKS) {
        profile->missed++;
        return;
    }
    if (routine == end)
        profile->routines[profile->routine_count++] = (struct routine_profile){.name = tally->name};
    routine->is_supported |= tally->is_supported;
    for (int size = 0; size < SIZE_CLASS_COUNT; size++) {
        routine->calls[size] += tally->calls[size];
        routine->seconds[size] += 1e-9 * (double)tally->ns[size];
    }
}

static void add_spread(struct profile *profile, const struct routine_spread *named) {
    for (size_t i = 0; i < profile->routine_count; i++) {
        struct spread *spread = &profile->routines[i].spread;
        if (strcmp(profile->routines[i].name, named->name) != 0)
            continue;
        memcpy(spread->names, named->spread.names, sizeof spread->names);
        for (int point = 0; point < named->spread.count && point < MOST_POINTS; point++)
            spread_add(spread, named->spread.points[point]);
    }
}

static int longer_first(const void *one, const void *other) {
    double difference = routine_seconds(other) - routine_seconds(one);
    return (difference > 0) - (difference < 0);
}

/* Callers that run side by side also save, and lose, side by side. */
static void sum_up(const struct job *job, struct profile *profile) {
    double wall = job->ended - job->began, active = 0, overhead = 0;
    struct prediction predictions[SCENARIO_COUNT] = {0};
    for (size_t i = 0; i < job->record_count; i++) {
        const struct profile_record *record = job->records[i];
        active += 1e-9 * (double)record->active_ns;
        overhead += 1e-9 * (double)record->overhead_ns;
        profile->missed += record->missed;
        for (int scenario = 0; scenario < SCENARIO_COUNT; scenario++)
            prediction_add(&predictions[scenario], &record->moved[scenario]);
        for (const struct tally *tally = record->tallies; tally < record->tallies + MOST_TALLIES;
             tally++)
            if (tally->name[0])
                add_tally(profile, tally);
        for (int place = 0; place < MOST_SPREADS; place++)
            add_spread(profile, &record->spreads[place]);
    }
    qsort(profile->routines, profile->routine_count, sizeof *profile->routines, longer_first);
    profile->has_blas = job->record_count > 0 || job->unreadable > 0;
    profile->is_incomplete = job->unreadable > 0;
    profile->concurrency = active > wall ? active / wall : 1;
    /* Both are estimates, and neither may take all of the time. */
    const double least_share = 0.001;
    profile->seconds = wall - overhead / profile->concurrency;
    profile->seconds =
        profile->seconds > least_share * wall ? profile->seconds : least_share * wall;
    for (int scenario = 0; scenario < SCENARIO_COUNT; scenario++) {
        double left =
            profile->seconds - prediction_saving(&predictions[scenario], profile->concurrency);
        profile->predicted[scenario] =
            left > least_share * profile->seconds ? left : least_share * profile->seconds;
    }
}

int profile_main(int argc, char **argv) {
    static struct routine_profile routines[MOST_HOOKS];
    static struct job job;
    struct options options = {.gpu = "H100"};
    int status = parse(argc, argv, &options);
    if (status != PARSED)
        return status;
    static struct json_file json;
    if (options.json && !json_file_prepare(&json, options.json))
        return EXIT_USAGE;
    if (!preload_library(paths_profiler()))
        return EXIT_NOT_PREPARED;
    if (setenv(PROFILE_GPU_VARIABLE, options.gpu, 1) != 0 ||
        !job_open(&job, PROFILE_JOB_VARIABLE, options.json ? options.json : "")) {
        complain("cannot create \"%s\": %m", job.folder);
        return EXIT_NOT_PREPARED;
    }
    if (!job_run(&job, argv + optind, sizeof(struct profile_record)) ||
        (job.status < 0 && job.record_count == 0))
        return job_end(&job);

    struct profile profile = {.program = argv[optind],
                              .gpu = options.gpu,
                              .has_gpu_here = card_may_have_driver(),
                              .has_failed = job.has_failed,
                              .routines = routines};
    sum_up(&job, &profile);
    profile_print(&profile, stderr);
    if (options.json)
        json_file_write(&json, job.lowest_rank, &profile);
    return job_end(&job);
}
