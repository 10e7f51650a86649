// The buffer starts with two dwords, the bytes in use and its size, and then has a record for each
// call. OpenCL's is a format's number and the arguments, whose sizes the metadata gives. HIP's is a
// dword with its size, a format or a format's hash, and arguments of eight bytes.
#include "emu/load/printf.h"

#include <inttypes.h>
#include <stdio.h>

enum { BUFFER_SIZE = 4 << 20, HEADER_SIZE = 8, WIDEST_FIELD = 4096, LONGEST_VECTOR = 16 };
enum { HIP_HAS_HASH = 2, HIP_SIZE_SHIFT = 2, HIP_ARGUMENT_SIZE = 8 };

typedef struct Call {
    Machine *machine;
    String format, record;
    bool is_hip, is_host_call;
    String sizes; // OpenCL's, each with a colon after it
    Buffer out;
} Call;

typedef struct Specifier {
    char flags[8];
    int width, precision; // the latter is negative if there is none
    unsigned lanes, bytes;
    char letter; // 0 if the specifier is not valid
} Specifier;

static _Noreturn void malformed(const Call *call) {
    REFUSE_LAUNCH(call->machine, "a call of printf doesn't match its format, or has none");
}

static String take(const Call *call, String *text, uint64_t size) {
    if (size > text->length)
        malformed(call);
    *text = (String){text->data + size, text->length - (uint32_t)size};
    return (String){text->data - size, (uint32_t)size};
}

static bool accept(String *text, const char *prefix) {
    uint32_t length = string_starts_with(*text, prefix) ? (uint32_t)strlen(prefix) : 0;
    *text = (String){text->data + length, text->length - length};
    return length;
}

static uint64_t bits_of(String bytes) {
    uint64_t bits = 0;
    for (uint32_t i = 0; i < MIN(bytes.length, 8U); i++)
        bits |= (uint64_t)(uint8_t)bytes.data[i] << 8 * i;
    return bits;
}

static uint32_t take_decimal(String *text) {
    uint32_t number = 0;
    for (; text->length && *text->data >= '0' && *text->data <= '9'; text->length--)
        number = MIN(number, (uint32_t)BUFFER_SIZE) * 10 + (uint32_t)(*text->data++ - '0');
    return number;
}

static String up_to_zero(String bytes) {
    const char *end = memchr(bytes.data, 0, bytes.length);
    return (String){bytes.data, end ? (uint32_t)(end - bytes.data) : bytes.length};
}

static String take_argument(Call *call, bool is_string) {
    uint64_t size = is_string ? align_up(up_to_zero(call->record).length + 1, HIP_ARGUMENT_SIZE)
                              : HIP_ARGUMENT_SIZE;
    if (!call->is_hip) {
        size = take_decimal(&call->sizes);
        take(call, &call->sizes, 1);
    }
    if (is_string && call->is_host_call) // the end of the message may stand for the terminator
        size = MIN(size, call->record.length);
    return take(call, &call->record, size);
}

static int take_field_size(Call *call) {
    int64_t size = accept(&call->format, "*") ? (int32_t)bits_of(take_argument(call, false))
                                              : (int64_t)take_decimal(&call->format);
    return (int)MAX(MIN(size, WIDEST_FIELD), -WIDEST_FIELD);
}

static Specifier take_specifier(Call *call) {
    String *format = &call->format;
    Specifier specifier = {.lanes = 1};
    while (format->length && *format->data && strchr("-+ #0", *format->data)) {
        char flag = *take(call, format, 1).data;
        if (!strchr(specifier.flags, flag))
            specifier.flags[strlen(specifier.flags)] = flag;
    }
    specifier.width = take_field_size(call);
    specifier.precision = accept(format, ".") ? take_field_size(call) : -1;
    if (accept(format, "v"))
        specifier.lanes = take_decimal(format);
    specifier.bytes = accept(format, "hh")   ? 1
                      : accept(format, "hl") ? 4
                      : accept(format, "h")  ? 2
                      : accept(format, "ll") || accept(format, "l") || accept(format, "z") ||
                              accept(format, "j") || accept(format, "t")
                          ? 8
                          : 4;
    specifier.letter = format->length ? *take(call, format, 1).data : 0;
    if (!specifier.letter || !strchr("diuoxXcspfFeEgGaA", specifier.letter) || !specifier.lanes ||
        specifier.lanes > LONGEST_VECTOR)
        specifier.letter = 0;
    return specifier;
}

static double real_of(String bytes) {
    FloatMode mode = {.format = bytes.length == 8  ? FLOAT_DOUBLE
                                : bytes.length > 2 ? FLOAT_SINGLE
                                                   : FLOAT_HALF};
    return emu_float_widen(mode, bits_of(bytes));
}

static void print_value(Call *call, const Specifier *specifier, String bytes) {
    char letter = specifier->letter, format[24];
    int width = specifier->width, precision = specifier->precision;
    bool is_text = letter == 's' || letter == 'c', is_real = strchr("fFeEgGaA", letter);
    unsigned bits = 8 * MIN(letter == 'p' ? 8 : specifier->bytes, bytes.length);
    uint64_t value = bits_of(bytes) & low_mask(bits);
    if (!bits)
        malformed(call);
    if (is_text) {
        String text = letter == 's' ? up_to_zero(bytes) : (String){bytes.data, 1};
        buffer_format(&call->out, strchr(specifier->flags, '-') ? "%-*.*s" : "%*.*s", width,
                      (int)MIN(text.length, (uint32_t)precision), text.data);
        return;
    }
    (void)snprintf(format, sizeof format, "%%%s%s*.*%s%c", specifier->flags,
                   letter == 'p' ? "#" : "", is_real ? "" : "ll", letter == 'p' ? 'x' : letter);
    if (is_real)
        buffer_format(&call->out, format, width, precision, real_of(bytes));
    else if (letter == 'd' || letter == 'i')
        buffer_format(&call->out, format, width, precision, (long long)sign_extend(value, bits));
    else
        buffer_format(&call->out, format, width, precision, (unsigned long long)value);
}

// Triton puts users' text in a host call's format as it is, so there a percent sign that has no
// valid specifier, or no argument left, stands for itself.
static void print_argument(Call *call) {
    Call before = *call;
    bool has_no_arguments = call->is_host_call && !call->record.length;
    Specifier specifier = has_no_arguments ? (Specifier){0} : take_specifier(call);
    if (!specifier.letter) {
        if (!call->is_host_call)
            malformed(call);
        *call = before;
        buffer_char(&call->out, '%');
        return;
    }
    String bytes = take_argument(call, specifier.letter == 's');
    uint32_t size = bytes.length / (specifier.lanes == 3 ? 4 : specifier.lanes);
    for (unsigned lane = 0; lane < specifier.lanes; lane++) {
        buffer_text(&call->out, lane ? "," : "");
        print_value(call, &specifier, take(call, &bytes, size));
    }
}

// OpenCL's metadata spells a colon and most control characters with a backslash.
static char take_character(Call *call) {
    static const char escapes[][4] = {"\\a", "\\b", "\\f", "\\n", "\\r", "\\v", "\\72"};
    for (unsigned i = 0; !call->is_hip && i < COUNT_OF(escapes); i++)
        if (accept(&call->format, escapes[i]))
            return "\a\b\f\n\r\v:"[i];
    return *take(call, &call->format, 1).data;
}

static String format_after(const Call *call, const char *key) {
    FOR_EACH (const String, entry, call->machine->code->printf_formats) {
        String format = *entry;
        if (accept(&format, key))
            return format;
    }
    malformed(call);
}

static void print_call(Call *call) {
    const GfxcLaunch *launch = &call->machine->launch;
    call->out.count = 0;
    while (call->format.length) {
        if (accept(&call->format, "%%"))
            buffer_char(&call->out, '%');
        else if (accept(&call->format, "%"))
            print_argument(call);
        else
            buffer_char(&call->out, take_character(call));
    }
    if (launch->print && call->out.count)
        launch->print(launch->print_context, call->out.items, call->out.count);
}

static void take_hip_call(Call *call, String *records) {
    uint32_t control = (uint32_t)bits_of(take(call, records, 4));
    call->record = take(call, records, (uint64_t)(control >> HIP_SIZE_SHIFT) - 4);
    String first = take_argument(call, !(control & HIP_HAS_HASH));
    char key[32];
    (void)snprintf(key, sizeof key, "0:0:%" PRIx64 ",", bits_of(first));
    call->format = control & HIP_HAS_HASH ? format_after(call, key) : up_to_zero(first);
}

static void take_opencl_call(Call *call, String *records) {
    char key[32];
    (void)snprintf(key, sizeof key, "%" PRIu64 ":", bits_of(take(call, records, 4)));
    call->format = format_after(call, key);
    uint32_t count = take_decimal(&call->format);
    uint64_t size = 0;
    take(call, &call->format, 1);
    call->sizes = call->format;
    for (; count; count--) {
        size += take_decimal(&call->format);
        take(call, &call->format, 1);
    }
    call->sizes.length -= call->format.length;
    call->record = take(call, records, size);
}

uint32_t emu_print_message(Machine *machine, String message) {
    Call call = {machine, .record = message, .is_hip = true, .is_host_call = true,
                 .out = {.arena = machine->arena}};
    call.format = up_to_zero(take_argument(&call, true));
    print_call(&call);
    return call.out.count;
}

uint64_t emu_map_printf_buffer(Machine *machine) {
    machine->printf_buffer = arena_zeroed(machine->arena, BUFFER_SIZE);
    machine->printf_buffer[1] = BUFFER_SIZE;
    return emu_map_region(machine->arena, &machine->space, machine->printf_buffer, BUFFER_SIZE,
                          true, "printf's buffer");
}

void emu_print_output(Machine *machine) {
    if (!machine->printf_buffer || !machine->launch.print)
        return;
    const LoadedCode *code = machine->code;
    Call call = {machine, .out = {.arena = machine->arena}};
    call.is_hip =
        code->printf_formats.count && string_starts_with(code->printf_formats.items[0], "0:0:");
    String rest = {(const char *)machine->printf_buffer + HEADER_SIZE, BUFFER_SIZE - HEADER_SIZE};
    for (String records = take(&call, &rest, machine->printf_buffer[0]); records.length;) {
        (call.is_hip ? take_hip_call : take_opencl_call)(&call, &records);
        print_call(&call);
    }
}
