/* Predictions for calls that were never timed, against what cards and cores are known to do. */
#include "client/card_table.h"
#include "problem/operations.h"
#include "route/rule.h"
#include "support/harness.h"

static struct problem square(enum operation operation, enum precision precision, int64_t order) {
    int size = precision == PRECISION_S ? 4 : 8;
    struct operand matrix = operand_rectangle(NULL, order, order, order, size);
    struct problem problem = {.precision = precision, .a = matrix, .b = matrix, .c = matrix};
    if (operation == OPERATION_LU_FACTOR) {
        problem.b = operand_rectangle(NULL, order, 1, order, 4);
        problem.c = operand_rectangle(NULL, order, 1, order, size);
    }
    problem_set_operation(&problem, operation);
    return problem;
}

static struct card_speed without_emulation(const char *name) {
    struct card_speed card = card_speed_by_name(name);
    card.in_emulated = 0;
    return card;
}

static double on_card(struct card_speed card, struct problem problem) {
    struct machine machine = {.transfer_threads = 16, .card = card};
    return rule_estimate_gpu(&problem, &machine, rule_bytes_up(&problem, 0)).seconds;
}

static double gain(const char *name, enum operation operation, enum precision precision) {
    struct problem problem = square(operation, precision, 16384);
    return predict_library(&problem, 16) / on_card(without_emulation(name), problem);
}

static void fast_cards_win_in_both_precisions(const void *name) {
    for (enum precision precision = PRECISION_S; precision <= PRECISION_D; precision++) {
        REQUIRE(gain(name, OPERATION_PRODUCT, precision) > 5, "a product gains too little");
        REQUIRE(gain(name, OPERATION_LU_FACTOR, precision) > 3, "an LU gains too little");
    }
}

static void slow_cards_win_in_single_alone(const void *name) {
    REQUIRE(gain(name, OPERATION_PRODUCT, PRECISION_S) > 2, "single gains too little");
    REQUIRE(gain(name, OPERATION_PRODUCT, PRECISION_D) < 1, "a product in double gains");
    REQUIRE(gain(name, OPERATION_LU_FACTOR, PRECISION_D) < 1, "an LU in double gains");
}

static void emulation_speeds_up_products_alone(const void *name) {
    const struct card_speed emulating = card_speed_by_name(name), native = without_emulation(name);
    const struct problem product = square(OPERATION_PRODUCT, PRECISION_D, 16384),
                         lu = square(OPERATION_LU_FACTOR, PRECISION_D, 16384);
    REQUIRE(on_card(emulating, product) < predict_library(&product, 16), "a product loses");
    REQUIRE(on_card(emulating, lu) == on_card(native, lu), "cuSOLVER's LU is emulated");
}

/* With one core to beat, even such a card wins. */
static void fewer_cores_are_slower(const void *unused) {
    (void)unused;
    struct problem problem = square(OPERATION_PRODUCT, PRECISION_D, 8192);
    REQUIRE(predict_library(&problem, 1) > 2 * on_card(without_emulation("Tesla T4"), problem),
            "one core wins");
}

/* What the library is predicted to take on an LU of order 2,048, after calls of order 512 that each
 * took `factor` times the model's time. The result is a multiple of the model's time too. */
static double after_small_calls(int calls, float factor, double untuned_rate) {
    static struct rates rates;
    rates = (struct rates){0};
    const struct problem small = square(OPERATION_LU_FACTOR, PRECISION_D, 512),
                         large = square(OPERATION_LU_FACTOR, PRECISION_D, 2048);
    for (int call = 0; call < calls; call++)
        rates_add(&rates, (struct timing){rule_key(&small, EXECUTOR_LIBRARY), factor, 0, call,
                                          call + factor * predict_library(&small, 16)});
    const struct machine machine = {16, .untuned_library_rate = untuned_rate, .host_rates = &rates};
    const bool can[EXECUTOR_COUNT] = {true};
    return rule_choose(&large, &machine, can, &(struct history){0}).seconds[EXECUTOR_LIBRARY] /
           predict_library(&large, 16);
}

static void one_held_up_call_says_little_of_larger_ones(const void *unused) {
    (void)unused;
    REQUIRE(after_small_calls(1, 60, 0) < 3, "one slow call makes the library slow");
    REQUIRE(after_small_calls(3, 60, 0) > 10, "three slow calls do not");
    REQUIRE(after_small_calls(1, 100, 2e9) > 50, "one call hides that the library is untuned");
}

int main(void) {
    static const char *const fast[] = {"NVIDIA H100 80GB HBM3", "NVIDIA A100-SXM4-40GB",
                                       "Tesla V100-PCIE-16GB", "NVIDIA H200", "A800"};
    static const char *const slow[] = {"Tesla T4",         "NVIDIA L4",
                                       "NVIDIA A10",       "NVIDIA GeForce RTX 4070",
                                       "NVIDIA RTX A6000", "Unknown"};
    for (int i = 0; i < COUNT_OF(fast); i++)
        harness_add("fast", fast[i], fast_cards_win_in_both_precisions, fast[i]);
    for (int i = 0; i < COUNT_OF(slow); i++)
        harness_add("slow", slow[i], slow_cards_win_in_single_alone, slow[i]);
    harness_add("emulated", "4070", emulation_speeds_up_products_alone, "NVIDIA GeForce RTX 4070");
    harness_add("cores", "one", fewer_cores_are_slower, NULL);
    harness_add("timed", "once", one_held_up_call_says_little_of_larger_ones, NULL);
    return harness_run("model");
}
