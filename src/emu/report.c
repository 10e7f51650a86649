// What the emulator says: faults, warnings and the trace.
#include "emu/dispatch/grid.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

SlotName emu_slot_name(const Machine *machine, unsigned slot) {
    SlotName name;
    unsigned row = slot - SLOT_VECTOR0, vgprs = machine->setup.vgprs;
    const char *special = slot == REG_VCC        ? "vcc_lo"
                          : slot == REG_VCC + 1  ? "vcc_hi"
                          : slot == REG_EXEC     ? "exec_lo"
                          : slot == REG_EXEC + 1 ? "exec_hi"
                          : slot == REG_M0       ? "m0"
                          : slot == REG_SCC      ? "scc"
                                                 : NULL;
    if (special)
        snprintf(name.text, sizeof name.text, "%s", special);
    else if (slot < SLOT_VECTOR0)
        snprintf(name.text, sizeof name.text, "s%u", slot);
    else
        snprintf(name.text, sizeof name.text, "%c%u", row < vgprs ? 'v' : 'a',
                 row < vgprs ? row : row - vgprs);
    return name;
}

const char *emu_describe(Machine *machine, const Step *step) {
    Buffer text = {.arena = machine->arena};
    buffer_char(&text, '`');
    isa_print(&text, &machine->target, step->inst, (String){0});
    buffer_format(&text, "` at 0x%x", step->offset);
    emu_print_source_line(&text, &machine->code->debug, step->offset);
    buffer_char(&text, '\0');
    return text.items;
}

__attribute__((format(printf, 3, 0))) static String locate(Wave *wave, int lane, const char *format,
                                                           va_list arguments) {
    Machine *machine = wave->machine;
    char cause[sizeof machine->arena->diag->message];
    vsnprintf(cause, sizeof cause, format, arguments);

    Buffer *text = &machine->text;
    text->count = 0;
    if (wave->step)
        buffer_text(text, emu_describe(machine, wave->step));
    else
        buffer_format(text, "at 0x%x", wave->offset);
    const ImageSymbol *function = emu_function_at(machine->code, wave->offset);
    if (function)
        buffer_format(text, " (%.64s+0x%x)", function->name, wave->offset - function->start);
    buffer_format(text, ", workgroup %u,%u,%u, wave %u, ", machine->group[0], machine->group[1],
                  machine->group[2], wave->number);
    if (lane == NO_LANE)
        buffer_text(text, "all lanes");
    else
        buffer_format(text, "lane %d", lane);
    buffer_format(text, ": %s", cause);
    return buffer_contents(text);
}

static _Noreturn void fail(Machine *machine, GfxcFaultKind kind, String message) {
    *machine->fault = kind;
    diag_fail(machine->arena->diag, NO_LOCATION, "%.*s", STRING_ARGS(message));
}

void emu_fault(Wave *wave, int lane, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    String message = locate(wave, lane, format, arguments);
    va_end(arguments);
    fail(wave->machine, GFXC_FAULT_OTHER, message);
}

void emu_address_fault(Wave *wave, int lane, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    String message = locate(wave, lane, format, arguments);
    va_end(arguments);
    fail(wave->machine, GFXC_FAULT_ADDRESS, message);
}

void emu_warn(Machine *machine, Suspicion kind, String message) {
    if (machine->has_warned[kind])
        return;
    machine->has_warned[kind] = true;
    Grid *grid = machine->grid;
    pthread_mutex_lock(&grid->lock);
    size_t used = strlen(grid->warnings);
    if (!grid->has_warned[kind])
        snprintf(grid->warnings + used, MAX_WARNINGS_SIZE - used, "%s%.*s", used ? "\n" : "",
                 STRING_ARGS(message));
    grid->has_warned[kind] = true;
    pthread_mutex_unlock(&grid->lock);
}

void emu_caution(Wave *wave, Suspicion kind, const char *format, ...) {
    if (wave->machine->has_warned[kind])
        return;
    va_list arguments;
    va_start(arguments, format);
    emu_warn(wave->machine, kind, locate(wave, NO_LANE, format, arguments));
    va_end(arguments);
}

void emu_suspect(Wave *wave, int lane, Suspicion kind, const char *format, ...) {
    Machine *machine = wave->machine;
    if (machine->has_warned[kind])
        return;
    va_list arguments;
    va_start(arguments, format);
    String message = locate(wave, lane, format, arguments);
    va_end(arguments);
    if (machine->launch.strict)
        fail(machine, GFXC_FAULT_OTHER, message);
    emu_warn(machine, kind, message);
}

// A vector register shows its active lanes, or one value if they agree.
static void trace_slot(Wave *wave, unsigned slot) {
    Buffer *text = &wave->machine->text;
    buffer_format(text, " %s=", emu_slot_name(wave->machine, slot).text);
    if (slot < SLOT_VECTOR0) {
        buffer_hex(text, slot == REG_SCC ? wave->scc : wave->scalars[slot]);
        return;
    }
    const uint32_t *row = wave->vectors[slot - SLOT_VECTOR0];
    uint64_t exec = wave_exec(wave);
    bool uniform = exec;
    FOR_EACH_LANE (lane, exec)
        uniform &= row[lane] == row[trailing_zeros(exec)];
    if (uniform) {
        buffer_hex(text, row[trailing_zeros(exec)]);
        return;
    }
    buffer_char(text, '[');
    for (unsigned lane = 0; lane < bit_length(exec); lane++)
        buffer_format(text, exec >> lane & 1 ? "%s%x" : "%s-", lane ? " " : "", row[lane]);
    buffer_char(text, ']');
}

void emu_trace(Wave *wave, const Step *step) {
    Machine *machine = wave->machine;
    Buffer *text = &machine->text;
    text->count = 0;
    buffer_format(text, "%u,%u,%u/%u 0x%x: ", machine->group[0], machine->group[1],
                  machine->group[2], wave->number, step->offset);
    isa_print(text, &machine->target, step->inst, (String){0});
    if (step->write_count)
        buffer_text(text, " ;");
    for (unsigned i = 0; i < step->write_count; i++)
        for (unsigned j = 0; j < step->writes[i].count; j++)
            trace_slot(wave, step->writes[i].slot + j);
    buffer_char(text, '\0');
    machine->launch.trace(machine->launch.trace_context, text->items);
}
