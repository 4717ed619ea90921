/* Mode auto: which executor gets a call, and when one that needs a start gets it. */
#ifndef BLASLIFT_ROUTE_ROUTING_H
#define BLASLIFT_ROUTE_ROUTING_H

#include "route/executor.h"
#include "routines/call.h"

struct route {
    int executor;
    /* Who gets the call if that one cannot take it after all. */
    int second;
    /* 0 if the call is not to be timed. */
    uint64_t class_key;
    uint64_t kind_key;
    double work;
    /* The fallback's seconds: by the model alone, and as routing expects them. */
    double modelled_seconds, expected_seconds;
    /* That expectation rests on timings of this class. */
    bool is_timed;
    /* Whether the executor keeps inputs, and those that it seems to have. */
    bool keeps_inputs;
    unsigned resident;
    /* The share of this call that an executor would have saved had it started, and what it needs.
     */
    double missed_share;
    enum vendor_library missed_library;
    /* The executor has the call only so that the library's threads stay asleep. */
    bool stands_in;
    /* A start is running beside the call. */
    bool meets_start;
};

/* NONE if `route->executor` is not the fallback, and otherwise why it is. */
enum reason routing_choose(const struct call *call, const struct problem *problem,
                           struct route *route);

/* `outcome` is NONE, or why the fallback has to do the call after all. */
void routing_note_run(const struct route *route, const struct problem *problem, enum reason outcome,
                      double seconds, double now);
void routing_note_fallback(const struct route *route, double seconds, double now);

#endif
