/* Runs a problem on the device, which the caller holds. */
#ifndef BLASLIFT_CORE_OFFLOAD_H
#define BLASLIFT_CORE_OFFLOAD_H

#include "core/problem.h"
#include "os/report.h"

/* After any reason but NONE, the CPU can still do the call: an output that the problem reads is as
 * it was. Fills in the record's bytes and reuse. */
enum reason offload(const struct problem *problem, bool may_have_device_operands,
                    struct gpu_record *record);

#endif
