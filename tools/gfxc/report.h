// --report: what each kernel needs, for people and for programs.
#ifndef GFXC_TOOLS_REPORT_H
#define GFXC_TOOLS_REPORT_H

#include "gfxc/gfxc.h"

#include <stdio.h>

void print_report(FILE *out, const GfxcResult *result);
void print_json_report(FILE *out, const GfxcResult *result);

#endif
