/* The shim under whatever a program does with its process. */
#include "process/isolated.h"
#include "process/suites.h"

int main(void) {
    start_isolated_suite();
    add_fork_tests();
    add_exit_tests();
    add_caller_state_tests();
    add_cuda_program_tests();
    return harness_run("process");
}
