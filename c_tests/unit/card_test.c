/* Cards' names and speeds, where the names are found, and the start on a card that is not known. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "client/card.h"
#include "client/card_table.h"
#include "problem/operations.h"
#include "route/router.h"
#include "support/harness.h"
#include "unit/tree.h"

/* In TFLOP/s. */
static const struct named {
    const char *name;
    double in_single, in_double, in_emulated;
} NAMED[] = {
    {"4090", 82.6, 1.29, 9},
    {"rtx4070 ti super", 44.1, 0.69, 4.8},
    {"RTX4070TiS", 44.1, 0.69, 4.8},
    {"RTX-3060Ti", 16.2, 0.25, 1.77},
    {"3080 Founders Edition", 29.8, 0.466, 3.26},
    {"NVIDIA GeForce RTX 5080 Laptop GPU", 23, 0.36, 2.5},
    {"rtx 4090 mobile", 39.7, 0.62, 4.4},
    {"a100-sxm4-80gb", 19.5, 19.5, 0},
    {"rtxa1000", 6.7, 0.105, 0.73},
    {"NVIDIA A10G", 31.2, 0.49, 3.4},
    {"L40S", 90.5, 1.41, 9.9},
    {"NVIDIA L2", 24.1, 0.377, 2.64},
    {"NVIDIA H800", 66, 1.1, 7.7},
    {"NVIDIA T400 4GB", 1.1, 0.0344, 0},
    {"Tesla P100-PCIE-16GB", 9.3, 4.65, 0},
    {"Quadro P1000", 1.9, 0.059, 0},
    {"Quadro RTX 4000", 7.1, 0.222, 0},
    {"NVIDIA RTX 4000 Ada Generation", 26.7, 0.417, 2.9},
    {"NVIDIA RTX PRO 6000 Blackwell Server Edition", 120, 1.88, 13.1},
};

static bool is_near(double multiply_adds, double teraflops) {
    return fabs(2e-12 * multiply_adds - teraflops) <= 0.02 * teraflops;
}

static void has_its_figures(const void *argument) {
    const struct named *card = argument;
    struct card_speed speed = {0};
    REQUIRE(card_is_known(card->name, &speed), "it is not known");
    REQUIRE(is_near(speed.in_single, card->in_single) &&
                is_near(speed.in_double, card->in_double) &&
                is_near(speed.in_emulated, card->in_emulated),
            "it has %g, %g and %g", speed.in_single, speed.in_double, speed.in_emulated);
}

static void counts_as_slow(const void *name) {
    struct card_speed speed = card_speed_by_name(name);
    REQUIRE(!card_is_known(name, &(struct card_speed){0}), "it is known");
    REQUIRE(speed.in_double < 0.2e12 && speed.link < 15e9 && speed.in_emulated == 0, "it is fast");
}

static void emulates_unless_told_not_to(const void *name) {
    const bool is_native = getenv("BLASLIFT_DOUBLE");
    REQUIRE((card_speed_by_name(name).in_emulated == 0) == is_native, "the setting is ignored");
}

#define LISTED(number) "proc/driver/nvidia/gpus/" number "/information"
#define ON_BUS "sys/bus/pci/drivers/nvidia/0/device"
#define PCI_IDS                                                                                    \
    "usr/share/hwdata/pci.ids",                                                                    \
        "1002  Other\n\t2684  X [A100]\n10de  NVIDIA\n# Note\n\t2684  AD102 [GeForce RTX 4090]\n"

static const struct machine_case {
    const char *name, *like;
    bool has_unknown;
    const char *files[3][2];
} MACHINES[] = {
    {"nothing", "H100", false, {{NULL}}},
    {"two",
     "A100",
     false,
     {{LISTED("0"), "Model: \t NVIDIA T400\n"}, {LISTED("1"), "Model: \t NVIDIA A100\n"}}},
    {"future", "", true, {{LISTED("0"), "Model: \t NVIDIA Z900\nIRQ: 4090\n"}}},
    {"bus", "4090", false, {{LISTED("0"), "Model: \t Unknown\n"}, {ON_BUS, "0x2684\n"}, {PCI_IDS}}},
    {"unlisted", "H100", false, {{ON_BUS, "0x2330\n"}, {PCI_IDS}}},
    {"wsl", "", true, {{"dev/dxg", ""}}},
    {"jetson", "", true, {{"proc/device-tree/model", "NVIDIA Jetson Orin Nano"}}},
};

static void put_file(const char *root, const char *name, const char *text) {
    REQUIRE(tree_put(root, name, text, strlen(text)), "cannot write %s", name);
}

static void is_guessed(const void *argument) {
    const struct machine_case *machine = argument;
    char root[] = "/tmp/blaslift-card-XXXXXX";
    REQUIRE(mkdtemp(root), "cannot make a folder");
    for (int i = 0; i < 3 && machine->files[i][0]; i++)
        put_file(root, machine->files[i][0], machine->files[i][1]);
    struct card_guess guess = card_guess_under(root);
    tree_remove(root);
    REQUIRE(guess.speed.in_double == card_speed_by_name(machine->like).in_double &&
                guess.has_unknown == machine->has_unknown,
            "the guess is %g, and has_unknown %d", guess.speed.in_double, guess.has_unknown);
}

/* 0 if a hundred calls of dgemm start nothing. */
static int calls_until_start(const struct card_speed *possible) {
    static struct router router;
    memset(&router, 0, sizeof router);
    struct operand matrix = operand_rectangle(NULL, 4096, 4096, 4096, 8);
    struct problem problem = {.precision = PRECISION_D, .a = matrix, .b = matrix, .c = matrix};
    problem_set_operation(&problem, OPERATION_PRODUCT);
    struct circumstances now = {.machine = {16, 16, 16, card_speed_by_name("")},
                                .gpu = GPU_OFF,
                                .start_seconds = 0.4,
                                .possible_card = possible};
    for (int call = 1; call <= 100; call++) {
        struct route route = router_choose(&router, &problem, &now);
        REQUIRE(route.choice.executor != EXECUTOR_GPU && route.patience == 0, "a call bets on it");
        if (route.starts_gpu)
            return call;
    }
    return 0;
}

static void unknown_card_gets_measured(const void *unused) {
    (void)unused;
    struct card_speed fast = card_speed_by_name("H100");
    int calls = calls_until_start(&fast);
    REQUIRE(calls > 1 && calls < 10, "the engine starts at call %d", calls);
    REQUIRE(calls_until_start(NULL) == 0, "a card that is known to be slow is started");
}

int main(void) {
    static const char *const unknown[] = {"NVIDIA GeForce RTX 6090", "H1000", "40900", "Ti", "-"};
    for (int i = 0; i < COUNT_OF(NAMED); i++)
        harness_add("named", NAMED[i].name, has_its_figures, &NAMED[i]);
    for (int i = 0; i < COUNT_OF(unknown); i++)
        harness_add("unknown", unknown[i], counts_as_slow, unknown[i]);
    for (int i = 0; i < COUNT_OF(MACHINES); i++)
        harness_add("machine", MACHINES[i].name, is_guessed, &MACHINES[i]);
    harness_add("double", "4090", emulates_unless_told_not_to, "4090");
    harness_add("start", "unknown", unknown_card_gets_measured, NULL);
    return harness_run("card");
}
