#include "route/memory.h"

#include <pthread.h>
#include <string.h>

#include "kept/digest.h"
#include "os/signals.h"

enum { TABLE_SIZE = 1024, KINDS = 128, PROBES = 4 };

struct slot {
    uint64_t key, last_used;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct totals totals;
static uint64_t look_ups;
static struct slot class_slots[TABLE_SIZE], kind_slots[KINDS], matrix_slots[TABLE_SIZE];
static struct costs classes[TABLE_SIZE];
static struct scale kinds[KINDS];
static struct sighting matrices[TABLE_SIZE];

static void before_fork(void) {
    pthread_mutex_lock(&lock);
}

static void after_fork_in_child(void) {
    memset(totals.missed, 0, sizeof totals.missed);
    memory_unlock();
}

static void guard_forks(void) {
    pthread_atfork(before_fork, memory_unlock, after_fork_in_child);
}

struct totals *memory_lock(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    signals_hold();
    pthread_once(&once, guard_forks);
    pthread_mutex_lock(&lock);
    return &totals;
}

void memory_unlock(void) {
    pthread_mutex_unlock(&lock);
}

/* Gives up the least recently used of a few slots if the key is new. */
static size_t find_slot(struct slot *slots, size_t count, uint64_t key, bool *is_new) {
    key |= 1;
    size_t best = key / 2 % count;
    for (size_t i = 0, first = best; i < PROBES && slots[best].key != key; i++) {
        size_t next = (first + i) % count;
        if (slots[next].key == key || slots[next].last_used < slots[best].last_used)
            best = next;
    }
    *is_new = slots[best].key != key;
    slots[best] = (struct slot){key, ++look_ups};
    return best;
}

struct costs *memory_of_class(uint64_t key) {
    bool is_new;
    struct costs *costs = &classes[find_slot(class_slots, TABLE_SIZE, key, &is_new)];
    if (is_new)
        *costs = (struct costs){0};
    return costs;
}

struct scale *memory_of_kind(uint64_t key) {
    bool is_new;
    struct scale *scale = &kinds[find_slot(kind_slots, KINDS, key, &is_new)];
    if (is_new)
        *scale = (struct scale){0};
    return scale;
}

struct sighting *memory_of_matrix(const struct operand *operand) {
    const int64_t parts[] = {(intptr_t)operand->origin, operand->rows,  operand->columns,
                             operand->column_step,      operand->below, operand->above};
    uint64_t key = operand->unit_diagonal;
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        key = mix_key(key, (uint64_t)parts[i]);
    bool is_new;
    struct sighting *sighting = &matrices[find_slot(matrix_slots, TABLE_SIZE, key, &is_new)];
    if (is_new)
        *sighting = (struct sighting){.repeats = -1};
    return sighting;
}
