#include "report.h"

#include "json.h"

// In the order of GfxcLimit's bits.
static const char limit_names[][10] = {"vgprs", "sgprs", "lds", "workgroup", "attribute"};

typedef struct Limits {
    char text[sizeof limit_names + sizeof limit_names / sizeof *limit_names * sizeof "\"\","];
} Limits;

static Limits name_limits(const GfxcKernel *kernel, const char *quote) {
    Limits limits = {0};
    size_t length = 0;
    for (size_t i = 0; i < sizeof limit_names / sizeof *limit_names; i++)
        if (kernel->occupancy_limits >> i & 1)
            length +=
                (size_t)snprintf(limits.text + length, sizeof limits.text - length, "%s%s%.9s%s",
                                 length ? "," : "", quote, limit_names[i], quote);
    return limits;
}

// A name must not be able to steer the terminal.
static void print_name(FILE *out, const char *name) {
    for (; *name; name++)
        (void)putc((uint8_t)*name < ' ' || *name == 0x7f ? '?' : *name, out);
    (void)putc('\n', out);
}

void print_report(FILE *out, const GfxcResult *result) {
    (void)fputs("VGPRs AGPRs SGPRs  spills     LDS  scratch  waves     code  kernel\n", out);
    const GfxcKernel *kernel;
    for (size_t i = 0; (kernel = gfxc_result_kernel(result, i)); i++) {
        (void)fprintf(out, "%5u %5u %5u %7u %7u %8u%c %5u %8u  ", kernel->vgprs, kernel->agprs,
                      kernel->sgprs, kernel->sgpr_spills + kernel->vgpr_spills, kernel->lds_size,
                      kernel->scratch_size, kernel->uses_dynamic_stack ? '+' : ' ',
                      kernel->occupancy, kernel->code_size);
        print_name(out, kernel->name);
    }
    (void)fputs(
        "\n  VALU matrix   SALU   VMEM   SMEM    LDS branch   wait  waves  limited by  kernel\n",
        out);
    for (size_t i = 0; (kernel = gfxc_result_kernel(result, i)); i++) {
        Limits limits = name_limits(kernel, "");
        (void)fprintf(out, "%6u %6u %6u %6u %6u %6u %6u %6u  %2u/%-2u  %-10s  ", kernel->valu_count,
                      kernel->matrix_count, kernel->salu_count, kernel->vmem_count,
                      kernel->smem_count, kernel->lds_count, kernel->branch_count,
                      kernel->wait_count, kernel->occupancy, kernel->max_occupancy,
                      kernel->occupancy_limits ? limits.text : "-");
        print_name(out, kernel->name);
    }
}

static void print_json_kernel(FILE *out, const GfxcKernel *kernel) {
    (void)fputs("{\"name\": ", out);
    json_string(out, kernel->name);
#define NUMBER(field) (void)fprintf(out, ", \"" #field "\": %u", kernel->field)
    NUMBER(sgprs), NUMBER(vgprs), NUMBER(agprs), NUMBER(sgpr_spills), NUMBER(vgpr_spills);
    NUMBER(lds_size), NUMBER(scratch_size), NUMBER(kernarg_size), NUMBER(wave_size);
    NUMBER(max_workgroup_size), NUMBER(occupancy), NUMBER(max_occupancy), NUMBER(code_size);
    NUMBER(valu_count), NUMBER(matrix_count), NUMBER(salu_count), NUMBER(vmem_count);
    NUMBER(smem_count), NUMBER(lds_count), NUMBER(branch_count), NUMBER(wait_count);
#undef NUMBER
    Limits limits = name_limits(kernel, "\"");
    (void)fprintf(out, ", \"uses_dynamic_stack\": %s, \"occupancy_limits\": [%s]}",
                  kernel->uses_dynamic_stack ? "true" : "false", limits.text);
}

void print_json_report(FILE *out, const GfxcResult *result) {
    (void)fputs("{\"kernels\": [", out);
    const GfxcKernel *kernel;
    for (size_t i = 0; (kernel = gfxc_result_kernel(result, i)); i++) {
        (void)fputs(i ? ",\n  " : "\n  ", out);
        print_json_kernel(out, kernel);
    }
    (void)fputs("\n]}\n", out);
}
