/* Runs each case on every contender in turn. blaslift and the library that it forwards to run in
 * this process, and every other peer in a worker. */
#include "bench.h"

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "os/resources.h"
#include "paths.h"
#include "results.h"
#include "util.h"
#include "worker.h"

/* A CPU library sits out a product that would take it longer than this, or far longer than an
 * earlier library took. */
static const double LONGEST_CALL_SECONDS = 20, AFFORDABLE_CALL_SECONDS = 0.5, HOPELESS_FACTOR = 4;

struct run {
    struct options options;
    struct machine machine;
    struct shim shim;
    struct worker library_workers[MAX_LIBRARIES], cublas_worker, nvblas_worker;
};

static void refuse_oversized(const struct cases *cases) {
    double memory = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    for (int i = 0; i < cases->count; i++) {
        double needed = traffic_of(&cases->shapes[i]).allocated;
        if (needed > memory)
            quit(EXIT_USAGE, "%s needs %.3g GB, and this machine has %.3g GB",
                 cases->shapes[i].label, needed / 1e9, memory / 1e9);
    }
}

static bool is_listed(const struct machine *machine, const struct library *library) {
    for (int i = 0; i < machine->library_count; i++)
        if (strcmp(machine->libraries[i].name, library->name) == 0)
            return true;
    return false;
}

/* Of the default choices, those that are missing or already there are dropped. */
static void open_libraries(struct run *run) {
    struct options *options = &run->options;
    struct machine *machine = &run->machine;
    struct library_choice *choices = options->libraries;
    bool named = options->library_count > 0;
    const char *named_lapack = choices[0].lapack;
    int count = named ? options->library_count : library_defaults(choices);
    if (named_lapack)
        choices[0].lapack = named_lapack;

    struct worker workers[MAX_LIBRARIES];
    for (int i = 1; i < count; i++)
        workers[i] = worker_start(choices[i].blas);
    for (int i = 0; i < count; i++) {
        struct library *library = &machine->libraries[machine->library_count];
        bool is_first = machine->library_count == 0, wanted = is_first || !options->interleave;
        struct request request = {.task = OPEN_LIBRARY, .library = choices[i]};
        if (is_first)
            library_open(library, choices[i]);
        else if (wanted)
            *library = worker_ask(&workers[i], &request).library;
        if (library->error[0] && (named || choices[i].lapack))
            quit(EXIT_USAGE, "cannot use the CPU library: %s", library->error);
        wanted = wanted && !library->error[0] && (named || !is_listed(machine, library));
        if (wanted && !is_first)
            run->library_workers[machine->library_count] = workers[i];
        else if (i > 0)
            worker_stop(&workers[i]);
        machine->library_count += wanted;
    }
    if (!machine->library_count)
        quit(EXIT_FAILURE, "no CPU BLAS found; install one, or name one with --blas PATH");
}

static void start(struct run *run, const char *shim_path) {
    const struct options *options = &run->options;
    struct machine *machine = &run->machine;
    progress("starting");
    run->cublas_worker = worker_start("cuBLAS");
    run->nvblas_worker = worker_start("NVBLAS");
    open_libraries(run);
    machine->cpus = resources_cores();
    read_proc_field("/proc/cpuinfo", "model name", machine->cpu, sizeof machine->cpu);
    struct request request = {.task = DESCRIBE_GPU,
                              .start_cublas = options->cublas && options->cases.count};
    machine->gpu = worker_ask(&run->cublas_worker, &request).gpu;
    if (!options->cases.count)
        return;
    shim_start(&run->shim, shim_path, &machine->libraries[0], options->mode, options->reuse);
    if (!run->shim.has_backend)
        warn_user("no usable GPU, so blaslift forwards every call; blaslift info says why");
}

static void stop(struct run *run) {
    for (int i = 1; i < run->machine.library_count; i++)
        worker_stop(&run->library_workers[i]);
    worker_stop(&run->cublas_worker);
    worker_stop(&run->nvblas_worker);
}

static void announce(const struct run *run, const struct shape *shape, const char *who) {
    char text[256] = "";
    append(text, sizeof text, "[%d/%d] %s: %s", (int)(shape - run->options.cases.shapes) + 1,
           run->options.cases.count, shape->label, who);
    progress(text);
}

static void measure_here(struct run *run, struct row *row) {
    const struct options *options = &run->options;
    const struct library *library = &run->machine.libraries[0];
    const struct signature *routine = row->shape->routine;
    struct contender rival = library_contender(library, routine);
    if (rival.failed) {
        warn_user("%s is not measured: %s has no %s%s", row->shape->label, library->name,
                  routine->name, is_lapack(routine) ? "; name a LAPACK with --lapack PATH" : "");
        return;
    }
    struct problem problem;
    problem_create(&problem, row->shape);
    bool worthwhile = true;
    if (!options->interleave) {
        announce(run, row->shape, library->name);
        library_measure(library, &problem, options->seconds, LONGEST_CALL_SECONDS, row->cpu[0]);
        /* With no GPU, blaslift would only repeat that slow call many times. */
        worthwhile = run->shim.has_backend || row->cpu[0][NEW].ms < 1e3 * AFFORDABLE_CALL_SECONDS;
    }
    /* Kept comes first, because the shim backs off from a matrix that it has seen change. */
    for (int state = takes(routine, FIELD_a) ? KEPT : NEW; worthwhile && state >= NEW; state--) {
        announce(run, row->shape, state == NEW ? "blaslift, new" : "blaslift, kept");
        struct timing timings[2];
        row->routes[state] = shim_measure(&run->shim, options->interleave ? &rival : NULL, &problem,
                                          state, options->seconds, timings);
        row->lifted[state] = timings[0];
        if (options->interleave)
            row->cpu[0][state] = timings[1];
    }
    problem_destroy(&problem);
    wait_until_idle();
}

static void measure_other_libraries(struct run *run, struct row *row) {
    struct request request = {
        .task = MEASURE_LIBRARY, .shape = *row->shape, .seconds = run->options.seconds};
    for (int i = 1; i < run->machine.library_count; i++) {
        announce(run, row->shape, run->machine.libraries[i].name);
        double best = best_cpu_ms(row, NEW) / 1e3;
        request.limit = isnan(best) ? LONGEST_CALL_SECONDS
                                    : fmax(AFFORDABLE_CALL_SECONDS, HOPELESS_FACTOR * best);
        struct reply reply = worker_ask(&run->library_workers[i], &request);
        for (enum state state = NEW; state < STATE_COUNT; state++) {
            row->cpu[i][state] = reply.timings[state];
            if (isnan(best_cpu_ms(row, state)) || reply.timings[state].ms < best_cpu_ms(row, state))
                row->fastest[state] = i;
        }
    }
}

static void measure_nvidia(struct run *run, struct row *row) {
    const struct gpu_facts *gpu = &run->machine.gpu;
    const struct signature *routine = row->shape->routine;
    struct request request = {.shape = *row->shape, .seconds = run->options.seconds};
    if (gpu->cublas_version && !is_lapack(routine)) {
        announce(run, row->shape, "cuBLAS");
        request.task = MEASURE_CUBLAS;
        row->cublas = worker_ask(&run->cublas_worker, &request).timings[NEW];
    }
    if (gpu->name[0] && run->options.nvblas && is_level3(routine)) {
        announce(run, row->shape, "NVBLAS");
        request.task = MEASURE_NVBLAS;
        memcpy(request.cpu_blas, run->machine.libraries[0].blas_path, sizeof request.cpu_blas);
        row->nvblas = worker_ask(&run->nvblas_worker, &request).timings[NEW];
    }
    /* The link carries both directions at once. */
    struct traffic traffic = traffic_of(row->shape);
    double down = traffic.results_down / gpu->down_rate;
    row->link_ms[NEW] = 1e3 * fmax((traffic.matrix_up + traffic.others_up) / gpu->up_rate, down);
    row->link_ms[KEPT] =
        takes(routine, FIELD_a) ? 1e3 * fmax(traffic.others_up / gpu->up_rate, down) : NAN;
}

static struct row measure_case(struct run *run, const struct shape *shape) {
    struct row row = {.shape = shape,
                      .cpu = {{UNMEASURED, UNMEASURED}},
                      .lifted = {UNMEASURED, UNMEASURED},
                      .cublas = UNMEASURED,
                      .nvblas = UNMEASURED};
    measure_here(run, &row);
    measure_other_libraries(run, &row);
    measure_nvidia(run, &row);
    row.wrong = row.cublas.wrong || row.nvblas.wrong;
    for (int state = 0; state < STATE_COUNT; state++) {
        row.wrong |= row.lifted[state].wrong;
        for (int i = 0; i < run->machine.library_count; i++)
            row.wrong |= row.cpu[i][state].wrong;
    }
    return row;
}

static bool run_all(struct run *run) {
    const struct options *options = &run->options;
    const struct format *format = options->json ? &JSON_FORMAT : &TABLE_FORMAT;
    refuse_oversized(&options->cases);
    if (dlsym(RTLD_DEFAULT, "blaslift_counter"))
        quit(EXIT_USAGE, "blaslift is preloaded, which would taint its peers; unset LD_PRELOAD");
    const char *shim_path = paths_shim();
    start(run, shim_path);
    progress("");
    format->begin(options, &run->machine);
    bool right = true;
    for (int i = 0; i < options->cases.count; i++) {
        fflush(stdout);
        struct row row = measure_case(run, &options->cases.shapes[i]);
        progress("");
        format->row(options, &run->machine, &row);
        right &= !row.wrong;
    }
    fflush(stdout);
    stop(run);
    struct overhead overhead;
    bool has_overhead = false;
    if (options->cases.overhead) {
        progress("overhead");
        has_overhead = overhead_measure(shim_path, run->machine.libraries[0].blas_path,
                                        options->seconds, &overhead);
        progress("");
    }
    format->end(has_overhead ? &overhead : NULL);
    return right && has_overhead == options->cases.overhead;
}

int bench_main(int argc, char **argv) {
    if (argc == 4 && strcmp(argv[1], "--probe") == 0)
        return overhead_probe(argv[2], strtod(argv[3], NULL));
    static struct run run;
    run.options = options_parse(argc, argv);
    const struct cases *cases = &run.options.cases;
    bool succeeded = true;
    if (run.options.list) {
        for (int i = 0; i < cases->count; i++)
            puts(cases->shapes[i].label);
        if (cases->overhead)
            puts("overhead");
    } else {
        succeeded = run_all(&run);
    }
    return finish_output(succeeded ? EXIT_SUCCESS : EXIT_FAILURE);
}
