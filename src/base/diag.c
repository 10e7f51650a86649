#include "base/diag.h"

#include <stdarg.h>
#include <stdio.h>

void diag_fail(Diag *diag, Location location, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(diag->message, sizeof diag->message, format, arguments);
    va_end(arguments);
    diag->location = location;
    longjmp(diag->escape, 1);
}
