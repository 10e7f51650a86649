// For the short-lived programs that set up an environment and become another: gfxc-sim, gfxc-wrap
// and its stand-ins. Each function ends the process with an error if it fails. Nothing is freed.
#ifndef GFXC_TOOLS_LAUNCHER_H
#define GFXC_TOOLS_LAUNCHER_H

// The last two are the shell's.
enum { STATUS_ERROR = 1, STATUS_USAGE = 2, STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127 };

// What errors start with. The program defines it.
extern const char launcher_name[];

__attribute__((format(printf, 2, 3))) _Noreturn void fail(int status, const char *format, ...);
__attribute__((format(printf, 1, 2))) char *formatted(const char *format, ...);

// Returns the option's value, which must be a number from 1 to `most`.
const char *checked_count(const char *option, const char *text, unsigned long long most);
// One that holds in whatever folder the command goes to.
char *absolute_path(const char *path);
// Empties a file that each of the command's processes will append to. Returns its absolute path.
char *start_shared_file(const char *path);

// A null value removes it.
void set_variable(const char *name, const char *value);
// Of a variable whose items have colons between them. An item that it has is not added again.
void append_to_list(const char *name, const char *item);
// Takes the library's absolute path.
void preload_library(const char *library);

// The words end with null.
_Noreturn void become_command(char **words);

#endif
