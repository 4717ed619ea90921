/* The contract between the core and a backend. A backend returns statuses: it never prints,
 * exits, reads settings or routes. One thread at a time uses a handle, between enter and leave
 * unless stated. */
#ifndef BLASLIFT_DEVICE_BACKEND_H
#define BLASLIFT_DEVICE_BACKEND_H

#include "problem/cutting.h"
#include "problem/problem.h"

/* A backend exports one `const struct backend` under this name. */
#define BACKEND_SYMBOL "blaslift_backend"
enum { BACKEND_VERSION = 5 };

enum status {
    STATUS_OK,
    STATUS_PENDING, /* from `reached` alone */
    STATUS_NO_MEMORY,
    STATUS_ERROR, /* this call failed; later ones may work */
    STATUS_LOST,  /* nothing will work again */
    STATUS_RESET, /* from `enter` alone: the program destroyed all we had; open again */
};

/* Work in one lane runs in order. Lanes run at once, unless one follows another's fence. */
enum lane { LANE_COMPUTE, LANE_UP, LANE_DOWN, LANE_COUNT };

/* The pinned ring has a fence for each segment; each step in flight has two more. */
enum { RING_SEGMENTS = 16, STEPS_IN_FLIGHT = 2, FENCE_COUNT = RING_SEGMENTS + 2 * STEPS_IN_FLIGHT };

/* Where a pointer of the program's leads. */
enum place { PLACE_HOST, PLACE_DEVICE, PLACE_OTHER_DEVICE };

/* What kernels found wrong with a result; the core clears it before a run. */
struct findings {
    int not_finite, inaccurate, special_case;
    int was_redone; /* by a sturdier method, after a result that failed its check */
    int columns;    /* of an output that the run may shorten */
    int worth_refining, beyond_repair; /* the backend's own */
};

struct backend_request {
    /* The GPU is number `rank`, modulo their count, among those listed, or else among all. */
    const int *devices;
    int device_count, rank;
    /* Work in the program's own context, after its default stream. */
    bool device_pointers;
    /* To be fetched meanwhile. */
    enum vendor_library library;
    /* Once this is true, the open fails as soon as it can. */
    bool (*is_abandoned)(void);
};

/* Peak multiply-adds a second, in a matrix product. */
struct card_speed {
    double in_single, in_double;
};

struct backend_info {
    char device_name[256];
    int device_index, visible_devices;
    size_t memory_bytes;
    struct card_speed speed;
    /* Its memory is the host's; it drives a display, and a kernel that runs for seconds is killed.
     */
    bool is_integrated, has_watchdog;
    /* Pinned host memory that kernels can reach. */
    char *ring;
    struct findings *findings; /* one for each step in flight */
    struct cutting cutting;
    /* The size of an output at which a product is first split. */
    size_t panel_bytes;
};

enum { DERIVED_SLOTS = 4 };

/* Device memory that the core lends to one run. The allocators return NULL when there is none. */
struct workspace {
    /* Lasts until the run's result is taken. */
    void *(*scratch)(struct workspace *self, size_t bytes);
    /* Data derived from operand a lives and dies with it. `recall` finds what `remember` last
     * allocated in a slot, if it was under the same tag. */
    void *(*recall)(struct workspace *self, int slot, uint64_t tag);
    void *(*remember)(struct workspace *self, int slot, uint64_t tag, size_t bytes);
    /* Earlier runs on this content of a, and a number that changes with the content of b. */
    int64_t earlier_uses;
    uint64_t b_version;
    struct findings *findings;
};

/* One GPU, as its backend knows it. */
struct backend_handle;

struct backend {
    int version;
    const char *name;
    /* The cause of this thread's last failure, for users. */
    const char *(*last_error)(void);

    /* NULL for lack of memory. A handle lasts as long as the process. */
    struct backend_handle *(*create)(void);
    /* The whole start, outside enter and leave. */
    enum status (*open)(struct backend_handle *gpu, const struct backend_request *request,
                        struct backend_info *info);
    /* Bind the device to this thread, and put back what the program had bound, if anything. */
    enum status (*enter)(struct backend_handle *gpu);
    void (*leave)(struct backend_handle *gpu);
    /* `load` readies one library, after those before it. `fetch` does the slow part ahead of time,
     * for the library and those before it, and may run beside anything. */
    void (*fetch)(enum vendor_library library);
    enum status (*load)(struct backend_handle *gpu, enum vendor_library library);

    enum status (*allocate)(struct backend_handle *gpu, size_t bytes, void **memory);
    void (*release)(struct backend_handle *gpu, void *memory);
    /* What nobody holds, in any process; SIZE_MAX if that is unknown. */
    size_t (*free_bytes)(struct backend_handle *gpu);

    /* Queues a copy of the referenced elements, between operands in device or pinned memory. */
    enum status (*copy)(struct backend_handle *gpu, enum lane lane, const struct operand *to,
                        const struct operand *from);
    /* Queues a problem on the compute lane, and may wait for it. Its operands are in device
     * memory, unpacked, with a row_step of 1. It asks for at most `workspace_bytes`. */
    enum status (*run)(struct backend_handle *gpu, const struct problem *problem,
                       struct workspace *workspace);
    size_t (*workspace_bytes)(struct backend_handle *gpu, const struct problem *problem);

    /* Places a fence after a lane's work; makes a lane wait for one; tests one. */
    enum status (*mark)(struct backend_handle *gpu, enum lane lane, int fence);
    enum status (*follow)(struct backend_handle *gpu, enum lane lane, int fence);
    enum status (*reached)(struct backend_handle *gpu, int fence);
    /* Waits for every lane. */
    enum status (*drain)(struct backend_handle *gpu);

    /* True if the program may be using the device itself, and so writing host memory by DMA. */
    bool (*has_other_user)(struct backend_handle *gpu);

    /* The last two work without enter, and even after a failed open. */

    /* For device memory, it also waits for the program's default stream. */
    enum place (*locate)(struct backend_handle *gpu, const void *pointer);
    /* Copies `count` runs of `bytes`, `pitch` apart on both sides, between any two places, and
     * waits. It needs no device memory. */
    enum status (*move)(struct backend_handle *gpu, void *to, const void *from, size_t bytes,
                        size_t count, size_t pitch);
};

#endif
