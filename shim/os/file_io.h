/* Reads and writes that cannot kill, cancel or hang the program that we live in. */
#ifndef BLASLIFT_OS_FILE_IO_H
#define BLASLIFT_OS_FILE_IO_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#include "os/text.h"

/* Reads up to capacity - 1 bytes and ends them with NUL. Returns their count, or -1 with errno. */
ssize_t file_read(const char *path, char *buffer, size_t capacity);

/* Returns false with errno set. A closed pipe or a limit on file size raises no signal. */
bool file_write_to(int descriptor, const char *data, size_t bytes);

/* If the path begins with "~/", takes that off and sets `folder` to the home folder. False, with
 * the reason in `hint`, if there is none. */
bool file_take_home(struct slice *path, const char **folder, struct text *hint);

#endif
