/* Running a program as a child that behaves, from outside, as if it had replaced us. */
#ifndef BLASLIFT_CLI_SUPERVISE_H
#define BLASLIFT_CLI_SUPERVISE_H

/* Replaces this process with the program. Otherwise says why and returns the exit status. */
int become_program(char **argv);

/* Passes signals on until the program ends, and returns its wait status. If it could not be
 * started, returns the negated exit status. Signals stay blocked. */
int supervise_program(char **argv);

/* Dies of the signal that killed the program, or else returns its exit status. */
int end_like_program(int wait_status);

#endif
