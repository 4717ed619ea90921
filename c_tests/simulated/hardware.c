#include "simulated/hardware.h"

#include <math.h>

#include "problem/operations.h"

static const double TIME_SLICE_SECONDS = 2e-3;

const struct hardware MACHINES[MACHINE_COUNT] = {
    {"fast", .card = {33e12, 33e12, 48e9, 0}},
    {"reference_blas", {33e12, 33e12, 48e9, 0}, .has_reference_blas = true},
    {"busy_gpu", {33e12, 33e12, 48e9, 0}, .is_gpu_busy = true},
    {"slow_link", .card = {33e12, 33e12, 3e9, 0}},
    {"slow_double", .card = {15e12, 0.24e12, 24e9, 0}},
};

static double multiply_adds(const struct problem *problem) {
    return traits_of(problem)->work(problem) * (precision_is_complex(problem->precision) ? 4 : 1);
}

/* The shortest side of any matrix, which limits the reuse of what is in the caches. */
static double shortest_side(const struct problem *problem) {
    const struct operand *subject = problem_subject(problem);
    double side = fmin((double)subject->rows, (double)subject->columns);
    bool has_sides = problem->c.rows > 0 && !traits_of(problem)->is_spectral;
    return has_sides ? fmin(side, fmin((double)problem->c.rows, (double)problem->c.columns)) : side;
}

static bool is_factorisation(const struct problem *problem) {
    return problem->operation >= OPERATION_LU_FACTOR;
}

int hardware_transfer_threads(int threads) {
    return threads > 1 ? threads - 1 : 1;
}

double hardware_library_seconds(const struct hardware *hardware, const struct problem *problem,
                                int threads) {
    double bytes = (double)problem_bytes(problem), side = shortest_side(problem);
    if (hardware->has_reference_blas)
        return fmax(multiply_adds(problem) / 1.6e9, bytes / 8e9);
    /* A band's blocks are too small to share out. */
    bool is_serial = (problem_is_solve(problem) && side == 1) || problem_factors_band(problem);
    double cores = is_serial ? 1 : threads;
    double rate = traits_of(problem)->is_spectral ? 14e9 * sqrt(cores)
                  : is_factorisation(problem)     ? 18e9 * pow(cores, 0.75)
                                                  : 29e9 * pow(cores, 0.9);
    rate *= precision_is_single(problem->precision) ? 2 : 1;
    double computing = multiply_adds(problem) / rate;
    if (side > 1)
        computing *= 1 + 10 * sqrt(cores) / side;
    return 4e-6 * cores + fmax(computing, bytes / fmin(12e9 * cores, 150e9));
}

double hardware_threads_seconds(const struct problem *problem, int threads) {
    if (!problem_has_host_kernel(problem))
        return INFINITY;
    return 30e-6 + (double)problem_bytes(problem) / fmin(9e9 * threads, 80e9);
}

struct traffic hardware_traffic(const struct problem *problem, unsigned resident) {
    struct traffic traffic = {0};
    for (int i = 0; i < MOST_OPERANDS; i++) {
        const struct operand *operand = &problem->operands[i];
        double bytes = operand->access == ACCESS_NONE ? 0 : (double)operand_bytes(operand);
        bool is_added_on_host = operand == &problem->c && problem_only_adds(problem);
        if (resident >> i & 1)
            traffic.hashed += bytes;
        else if (operand_is_read(operand) && !is_added_on_host)
            traffic.up += bytes;
        traffic.down += operand_is_written(operand) ? bytes : 0;
    }
    return traffic;
}

static double kernel_seconds(const struct hardware *hardware, const struct problem *problem) {
    const struct card_speed *card = &hardware->card;
    double side = shortest_side(problem);
    double peak = precision_is_single(problem->precision) ? card->in_single : card->in_double;
    double share = 0.8, latency = problem_is_solve(problem) ? 150e-6 : 10e-6;
    if (is_factorisation(problem)) {
        share = traits_of(problem)->is_spectral ? 0.05 : 0.3;
        latency = side * (traits_of(problem)->is_spectral ? 14e-6 : 1.5e-6);
    }
    double seconds =
        latency + fmax(multiply_adds(problem) / fmin(0.85 * peak, share * card->in_single),
                       (double)problem_bytes(problem) / 2e12);
    return hardware->is_gpu_busy ? TIME_SLICE_SECONDS + 2 * seconds : seconds;
}

struct gpu_time hardware_gpu_time(const struct hardware *hardware, const struct problem *problem,
                                  int threads, struct traffic traffic) {
    double copiers = hardware_transfer_threads(threads), link = hardware->card.link;
    double kernels = kernel_seconds(hardware, problem);
    double moving = (traffic.up + traffic.down) / fmin(6e9 * copiers, 0.9 * link);
    double hashing = traffic.hashed / fmin(11e9 * copiers, 100e9);
    double on_link = (fmax(traffic.up, traffic.down) + 0.4 * fmin(traffic.up, traffic.down)) / link;
    /* Only a product is cut into parts whose kernels run beside the transfers. */
    double hidden = traits_of(problem)->has_beta ? 0.5 * fmin(moving, kernels) : 0;
    return (struct gpu_time){.alone = 70e-6 + moving + fmax(kernels - hidden, hashing),
                             .exclusive = 25e-6 + fmax(kernels, on_link)};
}
