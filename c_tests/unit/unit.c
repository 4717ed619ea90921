#include "unit/unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct settings_store store;
int complaint_count;
char last_complaint[4096];

void forget_complaints(void) {
    complaint_count = 0;
    last_complaint[0] = '\0';
}

void note_complaint(const char *line) {
    complaint_count++;
    snprintf(last_complaint, sizeof last_complaint, "%s", line);
    for (; *line; line++)
        assert_true((unsigned char)*line >= ' ');
}

void assert_has(const char *text, const char *part) {
    if (!strstr(text, part))
        fail_msg("no \"%s\" in: %s", part, text);
}

void assert_store_is_sane(void) {
    const struct settings *settings = &store.settings;
    assert_in_range(settings->mode, MODE_AUTO, MODE_CPU);
    assert_in_range(settings->reuse, REUSE_AUTO, REUSE_OFF);
    assert_in_range(settings->log, 0, 2);
    assert_in_range(settings->threads, 0, 1024);
    assert_in_range(settings->device_count, 0, MAX_LISTED_DEVICES);
    for (int i = 0; i < settings->device_count; i++)
        assert_true(settings->devices[i] >= 0);
    assert_true(settings->memory_share >= 0 && settings->memory_share <= 1);
    assert_false(settings->memory_bytes && settings->memory_share > 0);
    for (int id = 0; id < SETTING_COUNT; id++)
        if (setting_path(settings, id))
            assert_in_range(strlen(setting_path(settings, id)), 1, PATH_MAX - 1);
}

int disabled_count(void) {
    int count = 0;
    for (int routine = 0; routine < ROUTINE_COUNT; routine++)
        count += store.settings.disabled[routine];
    return count;
}

size_t random_below(size_t limit) {
    static unsigned short seed[3] = {2026, 12, 25};
    return limit ? (size_t)nrand48(seed) % limit : 0;
}

char *random_input(const char *const *pieces, size_t most_pieces, size_t *length) {
    char buffer[8192];
    struct text input = text_in(buffer, sizeof buffer);
    size_t choices = 0;
    while (pieces[choices])
        choices++;
    for (size_t left = 1 + random_below(most_pieces); left > 0; left--) {
        struct slice piece = slice_of(pieces[random_below(choices)]);
        size_t damage = random_below(12);
        if (damage == 0)
            text_add(&input, "%c", (int)(1 + random_below(255)));
        else
            text_add(&input, "%.*s", (int)(damage == 1 ? random_below(piece.length) : piece.length),
                     piece.begin);
    }
    *length = input.length;
    char *block = malloc(input.length ? input.length : 1);
    if (!block)
        abort();
    return memcpy(block, buffer, input.length);
}
