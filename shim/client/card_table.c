#include "client/card_table.h"

#include <string.h>

#include "os/text.h"
#include "settings/settings.h"

/* Bytes a second that a PCI Express link of each generation delivers. */
#define GEN3 12e9
#define GEN4 24e9
#define GEN5 38e9

/* Emulation needs compute capability 8, and gains nothing where double precision is fast. */
struct design {
    double single_over_double, emulation_gain, link;
};

static const struct design FULL_GEN5 = {1, 0, GEN5}, FULL_GEN4 = {1, 0, GEN4},
                           HALF_GEN5 = {2, 0, GEN5}, HALF_GEN3 = {2, 0, GEN3},
                           PASCAL_TURING = {32, 0, GEN3}, AMPERE_ADA = {64, EMULATION_GAIN, GEN4},
                           BLACKWELL = {64, EMULATION_GAIN, GEN5},
                           CAPPED_HOPPER = {60, EMULATION_GAIN, GEN5};
/* The backend does not emulate on these by default. */
static const struct design BLACKWELL_ULTRA = {64, 0, GEN5};

enum { MOST_IN_SERIES = 16 };

struct model {
    const char *words;
    double teraflops; /* the peak in single precision; a laptop's varies with its power */
};

/* The model with the most words, all of them in the name, is meant. Of equals it is the first. */
// clang-format off
static const struct series {
    const struct design *design;
    struct model models[MOST_IN_SERIES];
} SERIES[] = {
    /* GeForce 50 */
    {&BLACKWELL, {{"5090", 104.8}, {"5080", 56.3}, {"5070 Ti", 43.9}, {"5070", 30.9},
        {"5060 Ti", 23.7}, {"5060", 19.2}, {"5050", 13.2}, {"5090 Laptop", 31.8},
        {"5080 Laptop", 23}, {"5070 Ti Laptop", 17}, {"5070 Laptop", 13.1}, {"5060 Laptop", 12.6},
        {"5050 Laptop", 9.7}}},
    /* GeForce 40 */
    {&AMPERE_ADA, {{"4090", 82.6}, {"4090 D", 73.5}, {"4080 Super", 52.2}, {"4080", 48.7},
        {"4070 Ti Super", 44.1}, {"4070 Ti", 40.1}, {"4070 Super", 35.5}, {"4070", 29.1},
        {"4060 Ti", 22.1}, {"4060", 15.1}, {"4090 Laptop", 39.7}, {"4080 Laptop", 24.7},
        {"4070 Laptop", 15.6}, {"4060 Laptop", 11.6}, {"4050 Laptop", 9}}},
    /* GeForce 30 */
    {&AMPERE_ADA, {{"3090 Ti", 40}, {"3090", 35.6}, {"3080 Ti", 34.1}, {"3080", 29.8},
        {"3070 Ti", 21.7}, {"3070", 20.3}, {"3060 Ti", 16.2}, {"3060", 12.7}, {"3050", 9.1},
        {"3080 Ti Laptop", 18.7}, {"3080 Laptop", 19}, {"3070 Ti Laptop", 16.6},
        {"3070 Laptop", 16}, {"3060 Laptop", 10.9}, {"3050 Ti", 5.3}, {"3050 Laptop", 5.5}}},
    /* Older GeForce */
    {&PASCAL_TURING, {{"2080 Ti", 13.4}, {"2080", 10.1}, {"2070", 7.5}, {"2060", 6.5}, {"1660", 5},
        {"1650", 3}, {"1080 Ti", 11.3}, {"1080", 8.9}, {"1070", 6.5}, {"1060", 4.4}, {"1050", 1.9},
        {"Titan RTX", 16.3}, {"Titan Xp", 12.1}}},
    /* Workstations */
    {&BLACKWELL, {{"PRO 6000", 120}, {"PRO 5000", 65}, {"PRO 4500", 51}, {"PRO 4000", 37},
        {"PRO 2000", 17}, {"GB10", 30}}},
    {&AMPERE_ADA, {{"6000 Ada", 91.1}, {"5880 Ada", 69.3}, {"5000 Ada", 65.3}, {"4500 Ada", 39.6},
        {"4000 Ada", 26.7}, {"4000 SFF Ada", 19.2}, {"2000 Ada", 12}, {"A6000", 38.7},
        {"A5500", 34.1}, {"A5000", 27.8}, {"A4500", 23.7}, {"A4000", 19.2}, {"A2000", 8},
        {"A1000", 6.7}, {"A400", 2.7}}},
    {&PASCAL_TURING, {{"RTX 8000", 16.3}, {"RTX 6000", 16.3}, {"RTX 5000", 11.2}, {"RTX 4000", 7.1},
        {"T1000", 2.5}, {"T600", 1.7}, {"T400", 1.1}, {"P6000", 12}, {"P5000", 8.9}, {"P4000", 5.3},
        {"P2200", 3.8}, {"P2000", 3}, {"P1000", 1.9}, {"P620", 1.4}, {"P600", 1.2},
        {"P400", 0.64}}},
    /* Data centres */
    {&FULL_GEN5, {{"H100", 66}, {"H100 PCIe", 51}, {"H100 NVL", 60}, {"H200", 66}, {"GH200", 66}}},
    {&HALF_GEN5, {{"B200", 74}, {"GB200", 80}}},
    {&BLACKWELL_ULTRA, {{"B300", 74}, {"GB300", 80}}},
    {&CAPPED_HOPPER, {{"H800", 66}, {"H800 PCIe", 51}, {"H20", 44}}},
    {&FULL_GEN4, {{"A100", 19.5}, {"A800", 19.5}, {"A30", 10.3}}},
    {&AMPERE_ADA, {{"L40", 90.5}, {"L20", 59.8}, {"L4", 30.3}, {"L2", 24.1}, {"A40", 37.4},
        {"A10", 31.2}, {"A16", 4.5}, {"A2", 4.5}}},
    {&HALF_GEN3, {{"V100", 15.7}, {"GV100", 14.8}, {"Titan V", 13.8}, {"P100", 9.3},
        {"GP100", 10.3}}},
    {&PASCAL_TURING, {{"T4", 8.1}, {"P40", 11.8}, {"P4", 5.5}}},
};
// clang-format on

static const char DIGITS[] = "0123456789";

static bool is_letter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

/* A word is letters and then digits, or one of those that people run together, as in rtx4070ti. */
static struct slice next_word(const char **rest) {
    static const char *const joined[] = {"nvidia", "geforce", "quadro", "tesla", "titan", "rtx",
                                         "gtx",    "pro",     "ti",     "super", "sff"};
    const char *begin = *rest;
    while (*begin && !is_letter(*begin) && !strchr(DIGITS, *begin))
        begin++;
    struct slice after = slice_of(begin);
    bool is_joined = false;
    for (size_t i = 0; i < sizeof joined / sizeof *joined && !is_joined; i++)
        is_joined = slice_skip(&after, joined[i]);
    const char *end = after.begin;
    while (!is_joined && is_letter(*end))
        end++;
    *rest = end + (is_joined ? 0 : strspn(end, DIGITS));
    struct slice word = {begin, (size_t)(*rest - begin)};
    return slice_is(word, "mobile") ? slice_of("laptop")
           : slice_is(word, "s")    ? slice_of("super")
                                    : word;
}

static bool has_word(const char *name, struct slice wanted) {
    char spelt[16] = "";
    memcpy(spelt, wanted.begin, wanted.length < sizeof spelt ? wanted.length : sizeof spelt - 1);
    for (struct slice word; (word = next_word(&name)).length;)
        if (slice_is(word, spelt))
            return true;
    return false;
}

/* 0 unless the name has them all. */
static int count_matches(const char *name, const char *words) {
    int count = 0;
    for (struct slice word; (word = next_word(&words)).length; count++)
        if (!has_word(name, word))
            return 0;
    return count;
}

static struct card_speed speed_of(const struct design *design, double teraflops) {
    double in_single = teraflops * 1e12 / 2, in_double = in_single / design->single_over_double;
    return (struct card_speed){in_single, in_double, design->link,
                               design->emulation_gain * in_double};
}

bool card_is_known(const char *name, struct card_speed *speed) {
    int most = 0;
    for (size_t i = 0; i < sizeof SERIES / sizeof *SERIES; i++)
        for (int j = 0; j < MOST_IN_SERIES && SERIES[i].models[j].words; j++) {
            int count = count_matches(name, SERIES[i].models[j].words);
            if (count > most) {
                most = count;
                *speed = speed_of(SERIES[i].design, SERIES[i].models[j].teraflops);
            }
        }
    return most > 0;
}

struct card_speed card_speed_by_name(const char *name) {
    struct card_speed speed = speed_of(&PASCAL_TURING, 8);
    card_is_known(name, &speed);
    if (settings_get()->double_method == DOUBLE_NATIVE)
        speed.in_emulated = 0;
    return speed;
}
