/* Calls the program that loads it, while the loader's lock is held. */
void while_loading(void);

static __attribute__((constructor)) void call_program(void) {
    while_loading();
}
