#include "files.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char *read_all(int file, size_t limit, size_t *size) {
    struct stat status;
    if (fstat(file, &status) != 0)
        return NULL;
    // One more than a regular file has, so that the read which finds its end has room.
    size_t capacity = S_ISREG(status.st_mode) ? (size_t)status.st_size + 1 : 1 << 16;
    char *data = NULL;
    for (*size = 0; *size <= limit && (data || capacity <= limit + 1); capacity *= 2) {
        char *grown = realloc(data, capacity);
        if (!grown)
            break;
        data = grown;
        ssize_t count = 1;
        while (*size < capacity && (count = read(file, data + *size, capacity - *size)) > 0)
            *size += (size_t)count;
        if (count == 0)
            return data;
        if (count < 0)
            break;
    }
    if (*size > limit || (!data && capacity > limit + 1))
        errno = EFBIG;
    free(data);
    return NULL;
}

char *read_file(const char *path, size_t limit, size_t *size) {
    if (strcmp(path, "-") == 0)
        return read_all(STDIN_FILENO, limit, size);
    int file = open(path, O_RDONLY);
    if (file < 0)
        return NULL;
    char *data = read_all(file, limit, size);
    close(file);
    return data;
}

static bool write_and_close(int file, const char *data, size_t size) {
    if (file < 0)
        return false;
    ssize_t count = 0;
    while (size && (count = write(file, data, size)) > 0) {
        data += count;
        size -= (size_t)count;
    }
    return close(file) == 0 && !size;
}

bool write_file(const char *path, const void *data, size_t size) {
    enum { NEW_FILE_MODE = 0666 };
    if (strcmp(path, "-") == 0)
        return write_and_close(STDOUT_FILENO, data, size);
    struct stat status;
    if (lstat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return write_and_close(open(path, O_WRONLY | O_CREAT | O_TRUNC, NEW_FILE_MODE), data, size);

    size_t name_size = strlen(path) + sizeof ".-2147483648.tmp";
    char *temporary = malloc(name_size);
    if (!temporary)
        return false;
    (void)snprintf(temporary, name_size, "%s.%d.tmp", path, (int)getpid());
    int file = open(temporary, O_WRONLY | O_CREAT | O_EXCL, NEW_FILE_MODE);
    bool written = write_and_close(file, data, size) && rename(temporary, path) == 0;
    if (!written && file >= 0)
        unlink(temporary);
    free(temporary);
    return written;
}

void let_writes_fail(void) {
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
}
