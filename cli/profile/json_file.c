#include "profile/json_file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <string.h>
#include <unistd.h>

#include "command.h"
#include "os/file_io.h"
#include "report/output_file.h"
#include "report/summary.h"

static bool complain_of(const char *path) {
    complain("cannot write \"%s\": %s", path, output_file_problem());
    return false;
}

/* It creates nothing, since another rank may be the one to write, under another name. */
static bool is_writable(const char *path) {
    char copy[PATH_MAX];
    const int file = output_file_open(path, 0);
    if (file >= 0)
        return close(file) == 0;
    return errno == ENOENT &&
           access(dirname(memcpy(copy, path, strlen(path) + 1)), W_OK | X_OK) == 0;
}

bool json_file_prepare(struct json_file *file, const char *typed_path) {
    struct text path = text_in(file->path, sizeof file->path);
    struct slice rest = slice_of(typed_path);
    const char *home = NULL;
    if (!file_take_home(&rest, &home, &path)) {
        complain("cannot write \"%s\": %s", typed_path, path.data);
        return false;
    }
    text_add(&path, "%s%s%s", home ? home : "", home ? "/" : "", rest.begin);
    file->stream = -1;
    errno = ENAMETOOLONG;
    if (path.cut)
        return complain_of(typed_path);
    if (strcmp(file->path, "stderr") == 0 || !report_goes_to_stream(file->path))
        return is_writable(file->path) || complain_of(file->path);
    /* A stream keeps what the program wrote to it. */
    file->stream = output_file_open(file->path, O_APPEND);
    return file->stream >= 0 || complain_of(file->path);
}

void json_file_write(const struct json_file *file, int rank, const struct profile *profile) {
    static struct summary owner;
    char pattern_buffer[2 * PATH_MAX], path_buffer[2 * PATH_MAX];
    struct text pattern = text_in(pattern_buffer, sizeof pattern_buffer);
    struct text path = text_in(path_buffer, sizeof path_buffer);
    for (const char *c = file->path; *c; c++)
        text_add(&pattern, "%c%s", *c, *c == '%' ? "%" : "");
    owner.rank = file->stream < 0 ? rank : 0;
    report_path(pattern_buffer, &owner, false, &path);
    const int descriptor =
        file->stream < 0 ? output_file_open(path_buffer, O_CREAT | O_TRUNC) : file->stream;
    FILE *out = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (out)
        profile_print_json(profile, out);
    if (!out || fclose(out) != 0)
        complain_of(path_buffer);
}
