/* Run by CMake: exits with 0 if a relay, compiled as the entry points are, leaves the caller's
 * stack arguments in place. */
#include "relay.h"

static word last_of_ten(word a, word b, word c, word d, word e, word f, word g, word h, word i,
                        word j) {
    (void)a, (void)b, (void)c, (void)d, (void)e, (void)f, (void)g, (void)h, (void)i;
    return j;
}

static void *volatile target = last_of_ten;
static const void *volatile caller;

static word relay(RELAY_PARAMETERS(MANY_WORDS)) {
    const word words[] = {MANY_WORDS()};
    caller = __builtin_return_address(0);
    return RELAY(word, MANY_WORDS, words[0] ? target : 0);
}

int main(void) {
    void *volatile entry = relay;
    const word mark = 0x5a5a5a5a5a;
    return ((__typeof__(last_of_ten) *)entry)(1, 2, 3, 4, 5, 6, 7, 8, 9, mark) != mark;
}
