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
    return harness_run("model");
}
