/* Small calls with results known exactly, each made in every precision. */
#ifndef BLASLIFT_TESTS_KNOWN_VALUES_H
#define BLASLIFT_TESTS_KNOWN_VALUES_H

#include "support/trial.h"

/* `place` is where all operands go. */
void add_known_values(enum place place);

#endif
