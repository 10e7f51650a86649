#include "console/console.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

static double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

Meter start_meter(const char *program, const char *kernel) {
    double now = seconds_now();
    return (Meter){program, kernel, now, now + 1};
}

// The line is kept short, since one that wraps cannot be erased.
int update_meter(void *meter, const GfxcProgress *progress) {
    Meter *shown = meter;
    double now = seconds_now();
    if (now < shown->next_update)
        return 0;
    shown->next_update = now + 0.25;
    if (!isatty(STDERR_FILENO))
        return 0;
    fprintf(stderr, ERASE_LINE "%s: %.20s%s%" PRIu64 "/%" PRIu64 " workgroups, %.1fM instructions",
            shown->program, shown->kernel ? shown->kernel : "", shown->kernel ? ": " : "",
            progress->finished_workgroups, progress->workgroups,
            (double)progress->instructions / 1e6);
    shown->is_shown = true;
    return 0;
}

void erase_meter(Meter *meter) {
    if (meter->is_shown)
        fputs(ERASE_LINE, stderr);
    meter->is_shown = false;
}

static void print_finding(const char *program, const char *kind, const char *kernel,
                          const char *text, size_t length) {
    fprintf(stderr, "%s: %s: %s%s%.*s\n", program, kind, kernel ? kernel : "", kernel ? ": " : "",
            (int)length, text);
}

void print_findings(const char *program, const char *kernel, const GfxcEmulator *emulator,
                    GfxcRunStatus status, bool with_warnings) {
    const char *message = gfxc_emulator_message(emulator);
    if (status != GFXC_RUN_OK)
        print_finding(program, status == GFXC_RUN_FAULT ? "fault" : "error", kernel, message,
                      strlen(message));
    for (const char *line = gfxc_emulator_warning(emulator); with_warnings && *line;) {
        size_t length = strcspn(line, "\n");
        print_finding(program, "warning", kernel, line, length);
        line += length + (line[length] == '\n');
    }
}
