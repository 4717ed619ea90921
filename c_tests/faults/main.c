/* Whichever step of a call fails, the program gets the right result, and nothing leaks. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "faults/child.h"
#include "faults/injector.h"
#include "support/harness.h"
#include "support/shapes.h"

/* A first call, one on the kept matrix, and one on what that call derived from it. */
enum { CALLS = 3, MAX_SCENARIOS = 256 };

struct subject {
    const char *name;
    enum routine routine;
    int n, width;
    /* BLASLIFT_MEMORY, set below the size of the operands to force panels. */
    const char *memory;
};

/* Each kind of routine once. Where there is a beta it is neither 0 nor 1, so that a result that
 * is half written or applied twice is wrong. */
static const struct subject subjects[] = {
    {"scal", ROUTINE_sscal, 3000, 0, NULL},       {"copy", ROUTINE_dcopy, 1000, 0, NULL},
    {"gbmv", ROUTINE_sgbmv, 900, 3, NULL},        {"gemv", ROUTINE_cgemv, 30, 0, NULL},
    {"hbmv", ROUTINE_zhbmv, 200, 2, NULL},        {"symv", ROUTINE_dsymv, 30, 0, NULL},
    {"tbmv", ROUTINE_ctbmv, 300, 2, NULL},        {"tbsv", ROUTINE_dtbsv, 600, 3, NULL},
    {"wide_tbsv", ROUTINE_stbsv, 300, 40, NULL},  {"trmv", ROUTINE_dtrmv, 30, 0, NULL},
    {"trsv", ROUTINE_strsv, 30, 0, NULL},         {"tpsv", ROUTINE_ztpsv, 20, 0, NULL},
    {"gemm", ROUTINE_dgemm, 16, 12, NULL},        {"hemm", ROUTINE_chemm, 12, 0, NULL},
    {"herk", ROUTINE_zherk, 12, 8, NULL},         {"syr2k", ROUTINE_ssyr2k, 16, 8, NULL},
    {"trmm", ROUTINE_strmm, 16, 0, NULL},         {"trsm", ROUTINE_dtrsm, 16, 0, NULL},
    {"gbtrs", ROUTINE_dgbtrs, 60, 2, NULL},       {"pbtrs", ROUTINE_cpbtrs, 200, 2, NULL},
    {"tbtrs", ROUTINE_stbtrs, 200, 2, NULL},      {"getrs", ROUTINE_zgetrs, 16, 0, NULL},
    {"potrs", ROUTINE_spotrs, 20, 0, NULL},       {"trtrs", ROUTINE_dtrtrs, 20, 0, NULL},
    {"gemm_panels", ROUTINE_dgemm, 64, 8, "32K"}, {"trsm_panels", ROUTINE_dtrsm, 56, 0, "32K"},
};

struct scenario {
    const struct subject *subject;
    const struct injector *injector;
    /* The fault may hit the start of the shim and the backend, too. */
    bool is_cold;
    long nth;
};

static struct trial open_subject(const struct subject *subject) {
    const struct blas_routine *routine = &routines[subject->routine];
    uint64_t state = seed_for(routine, subject->name);
    if (subject->memory)
        setenv("BLASLIFT_MEMORY", subject->memory, 1);
    struct arguments call = plain_arguments(subject->n, subject->width);
    return trial_open(gapped_problem(routine, call, &state), NULL);
}

/* New values, so that the next call is a first call and a stale result is a wrong one. */
static void renew(struct trial *trial) {
    static uint64_t seed;
    problem_randomize(&trial->problem, ++seed);
    trial_reload_all(trial);
}

static bool was_offloaded(const struct trial *trial) {
    return strcmp(trial->route, "gpu") == 0;
}

/* Makes the calls with one fault among them. False if they ended before its step. */
static bool calls_meet_fault(struct trial *trial, const struct injector *injector, long nth) {
    bool is_lapack = takes(trial->problem.routine, ARG_info);
    renew(trial);
    snprintf(trial->note, sizeof trial->note, "; step %ld fails", nth);
    injector->arm(injector, nth);
    for (int call = 0; call < CALLS; call++) {
        trial_call(trial, THE_SHIM);
        trial_require_right(trial);
        REQUIRE(trial->problem.arguments.info == 0, "INFO is %d", trial->problem.arguments.info);
        /* The BLAS calls inside LAPACK may be offloaded, and then round differently. */
        if (!was_offloaded(trial) && !is_lapack)
            trial_require_result_of_real_library(trial);
    }
    return injector->disarm();
}

/* A fault that can pass must cost no more than its own call. */
static bool sweep_without_leaks(const void *data) {
    const struct scenario *scenario = data;
    struct trial trial = open_subject(scenario->subject);
    trial_offload(&trial, 1, trial_require_right);

    long device_bytes = 0, blocks = 0, faults = 0;
    /* The first round fills pools and prints warnings; a leak would grow in the second too. */
    for (int round = 0; round < 2; round++) {
        device_bytes = backend_live_bytes(), blocks = host_live_blocks();
        for (long nth = 1; calls_meet_fault(&trial, scenario->injector, nth); nth++)
            faults++;
        renew(&trial);
        trial_offload(&trial, CALLS, trial_require_right);
    }
    REQUIRE(backend_live_bytes() <= device_bytes, "device memory grew from %ld to %ld bytes",
            device_bytes, backend_live_bytes());
    REQUIRE(host_live_blocks() <= blocks, "the heap grew from %ld to %ld blocks", blocks,
            host_live_blocks());
    require_no_unreachable_blocks();
    return faults > 0;
}

static bool one_fault(const void *data) {
    const struct scenario *scenario = data;
    struct trial trial = open_subject(scenario->subject);
    if (!scenario->is_cold)
        trial_offload(&trial, 1, trial_require_right);
    bool met = calls_meet_fault(&trial, scenario->injector, scenario->nth);

    long operations = backend_operations();
    trial_call(&trial, THE_SHIM);
    trial_require_right(&trial);
    if (!met) {
        trial_require_route(&trial, "gpu");
    } else if (scenario->injector == &backend_lost && !scenario->is_cold) {
        trial_require_route(&trial, "gpu_lost");
        REQUIRE(backend_operations() == operations, "the lost device was used again");
    }
    return met;
}

static void skip_if_impossible(const struct injector *injector) {
    if (injector->arm == host_refuses_once.arm && !host_can_refuse())
        harness_skip("allocations cannot be intercepted in this build");
}

static void every_step_in_one_process(const void *data) {
    const struct scenario *scenario = data;
    skip_if_impossible(scenario->injector);
    bool met = in_child(sweep_without_leaks, scenario).answer;
    /* A call in a warm process may well allocate nothing on the host. */
    REQUIRE(met || scenario->injector == &host_refuses_once, "no fault was met");
}

static void every_step_in_a_new_process(const void *data) {
    struct scenario scenario = *(const struct scenario *)data;
    skip_if_impossible(scenario.injector);
    for (scenario.nth = 1;; scenario.nth++) {
        harness_context("the child in which step %ld fails", scenario.nth);
        struct outcome outcome = in_child(one_fault, &scenario);
        if (!outcome.answer || scenario.injector == &backend_lost)
            REQUIRE(outcome.warnings == outcome.answer, "%d warnings", outcome.warnings);
        if (!outcome.answer)
            break;
    }
    REQUIRE(scenario.nth > 1, "no fault was met");
}

/* `variable` limits memory to 1 MiB, which holds any one of the three small matrices. */
static bool evict_then_fall_back(const void *variable) {
    enum { SMALL = 3, SMALL_ORDER = 16000 };
    setenv(variable, "1048576", 1);
    struct trial trials[SMALL];
    for (int i = 0; i < SMALL; i++)
        trials[i] = open_subject(&(struct subject){"", ROUTINE_sgbmv, SMALL_ORDER + i, 3, NULL});
    for (int i = 0; i < 2 * SMALL; i++) {
        struct trial *trial = &trials[i % SMALL];
        trial_offload(trial, 1, trial_require_right);
        REQUIRE(!trial->reused, "more was kept than fits");
        trial_offload(trial, 1, trial_require_right);
        REQUIRE(trial->reused, "the matrix was not kept");
    }

    struct trial large = open_subject(&(struct subject){"", ROUTINE_dgetrs, 400, 0, NULL});
    trial_call(&large, THE_SHIM);
    trial_require_route(&large, "out_of_memory");
    trial_require_right(&large);
    trial_offload(&trials[0], CALLS, trial_require_right);
    return true;
}

static void memory_runs_out(const void *variable) {
    in_child(evict_then_fall_back, variable);
}

static void add_scenario(void (*test)(const void *scenario), struct scenario scenario) {
    static struct scenario scenarios[MAX_SCENARIOS];
    static int count;
    char group[64];
    snprintf(group, sizeof group, "%s%s", scenario.is_cold ? "start/" : "",
             scenario.injector->name);
    REQUIRE(count < MAX_SCENARIOS, "too many scenarios");
    scenarios[count] = scenario;
    harness_add(group, scenario.subject->name, test, &scenarios[count++]);
}

int main(void) {
    static const struct injector *const passing[] = {&backend_error, &backend_out_of_memory,
                                                     &host_refuses_once};
    static const struct injector *const all[] = {&backend_error, &backend_out_of_memory,
                                                 &backend_lost, &host_refuses_once,
                                                 &host_refuses_from_then_on};
    /* Large enough to start the copy threads and to be tracked. */
    static const struct subject starters[] = {{"gbmv", ROUTINE_sgbmv, 5000, 3, NULL},
                                              {"potrs", ROUTINE_dpotrs, 20, 0, NULL}};
    harness_use_host_backend();
    harness_start();
    setenv("BLASLIFT_LOG", "1", 1);
    setenv("BLASLIFT_THREADS", "3", 1);

    for (const struct subject *each = subjects; each < subjects + COUNT_OF(subjects); each++) {
        for (int i = 0; i < COUNT_OF(passing); i++)
            add_scenario(every_step_in_one_process, (struct scenario){each, passing[i], false, 0});
        add_scenario(every_step_in_a_new_process, (struct scenario){each, &backend_lost, false, 0});
    }
    for (const struct subject *each = starters; each < starters + COUNT_OF(starters); each++)
        for (int i = 0; i < COUNT_OF(all); i++)
            add_scenario(every_step_in_a_new_process, (struct scenario){each, all[i], true, 0});
    harness_add("out_of_memory", "capped", memory_runs_out, "BLASLIFT_MEMORY");
    harness_add("out_of_memory", "small_device", memory_runs_out, "HOST_BACKEND_MEMORY");
    return harness_run("faults");
}
