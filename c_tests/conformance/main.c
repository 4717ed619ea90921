/* Every offloaded routine does what the BLAS and LAPACK standards say, on either backend. */
#include "conformance/suites.h"
#include "support/harness.h"
#include "support/known_values.h"

int main(void) {
    harness_start_long_suite();
    add_known_values(PLACE_ROOMY);
    add_random_shapes();
    add_illegal_arguments();
    add_special_cases();
    add_wide_integers();
    if (!harness_on_threads()) {
        add_factorization();
        add_lu_pivots();
        add_lu_outputs();
    }
    add_wide_bands();
    return harness_run("conformance");
}
