// Does the runtime's work before a launch: maps the buffers, lays out LDS, and writes the kernel
// arguments, the dispatch packet and the queue.
#include "emu/load/packet.h"
#include "emu/load/printf.h"
#include "emu/memory/images.h"

#include <inttypes.h>
#include <stdio.h>

enum { MAX_KERNARG_SIZE = 1 << 20, KERNARG_ALIGNMENT = 16, DEFAULT_LDS_ALIGNMENT = 16 };
// A pointer keeps this much of its alignment on the host. More would differ from run to run.
enum { HOST_ALIGNMENT = 64 };

// Kernels read nothing of the queue but the apertures.
typedef struct DispatchQueue {
    uint32_t unused[16], shared_aperture, private_aperture;
} DispatchQueue;

static bool is_hidden(const KernelParameter *parameter) {
    return string_starts_with(parameter->kind, "hidden_");
}

static void check_place(Machine *machine, const KernelParameter *parameter) {
    if ((uint64_t)parameter->offset + parameter->size > machine->setup.kernarg_size)
        REFUSE_LAUNCH(machine,
                      "an argument of %s at offset %u is outside its %u bytes of arguments",
                      machine->kernel->name, parameter->offset, machine->setup.kernarg_size);
}

static void put(Machine *machine, const KernelParameter *parameter, const void *data, size_t size) {
    check_place(machine, parameter);
    if (size)
        memcpy(machine->kernarg + parameter->offset, data, MIN(size, parameter->size));
}

void emu_reserve_lds(Machine *machine, uint64_t start, uint64_t size) {
    uint32_t most = machine->target.processor->lds_size;
    if (size > most || start + size > most)
        REFUSE_LAUNCH(machine, "the launch needs %" PRIu64 " bytes of LDS, and %s has %u",
                      MAX(size, start + size), machine->target.processor->name, most);
    machine->lds_size = (uint32_t)(start + size);
}

// The buffer starts `skew` bytes after an aligned address.
static uint64_t map_buffer(Machine *machine, const GfxcArgument *argument, size_t index,
                           unsigned skew) {
    bool writable = argument->kind == GFXC_ARGUMENT_BUFFER;
    FOR_EACH (const Region, region, machine->space)
        if (region->bytes == argument->data && region->size == argument->size &&
            region->writable == writable && region->address % HOST_ALIGNMENT == skew)
            return region->address;
    char name[32];
    snprintf(name, sizeof name, "argument %zu", index);
    emu_map_region(machine->arena, &machine->space, argument->data, argument->size, writable, name);
    return LAST(machine->space).address += skew;
}

static uint64_t map_pointer(Machine *machine, const GfxcArgument *pointer, size_t index) {
    const GfxcArgument *buffer = pointer->data;
    if (!buffer || !buffer->data || pointer->size > buffer->size ||
        (buffer->kind != GFXC_ARGUMENT_BUFFER && buffer->kind != GFXC_ARGUMENT_CONST_BUFFER))
        REFUSE_LAUNCH(machine, "argument %zu is a pointer that is not within a buffer", index);
    return map_buffer(machine, buffer, index, (uintptr_t)buffer->data % HOST_ALIGNMENT) +
           pointer->size;
}

static const char *mismatch(const KernelParameter *parameter, const GfxcArgument *argument) {
    bool wants_lds = string_is(parameter->kind, "dynamic_shared_pointer");
    bool is_plain = !parameter->kind.length || string_is(parameter->kind, "global_buffer");
    switch (argument->kind) {
    case GFXC_ARGUMENT_IMAGE:
        return parameter->size == 8 && (is_plain || string_is(parameter->kind, "image"))
                   ? NULL
                   : "an image";
    case GFXC_ARGUMENT_SAMPLER:
        return parameter->size == 8 && (is_plain || string_is(parameter->kind, "sampler"))
                   ? NULL
                   : "a sampler";
    case GFXC_ARGUMENT_VALUE: return argument->size == parameter->size ? NULL : "a value";
    case GFXC_ARGUMENT_POINTER:
    case GFXC_ARGUMENT_BUFFER:
    case GFXC_ARGUMENT_CONST_BUFFER: return parameter->size == 8 && !wants_lds ? NULL : "a buffer";
    case GFXC_ARGUMENT_LDS:
        return wants_lds || (!parameter->kind.length && parameter->size == 4) ? NULL : "LDS";
    case GFXC_ARGUMENT_STRUCT:
        return !parameter->kind.length || string_is(parameter->kind, "by_value") ? NULL
                                                                                 : "a struct";
    case GFXC_ARGUMENT_NULL: return parameter->size == 8 || wants_lds ? NULL : "a null pointer";
    }
    return "something unknown";
}

// What an argument takes where no metadata says.
static uint32_t plain_size(const GfxcArgument *argument) {
    return argument->kind == GFXC_ARGUMENT_VALUE ? (uint32_t)MIN(argument->size, UINT32_MAX)
           : argument->kind == GFXC_ARGUMENT_LDS ? 4
                                                 : 8;
}

static uint32_t field_alignment(const GfxcArgument *field) {
    return 1u << MIN(trailing_zeros(plain_size(field)), 3);
}

static uint32_t struct_size(Machine *machine, const GfxcArgument *argument, size_t index) {
    const GfxcArgument *fields = argument->data;
    if (!fields || !argument->size)
        REFUSE_LAUNCH(machine, "argument %zu is a struct with no fields", index);
    uint64_t size = 0;
    uint32_t alignment = 1;
    for (const GfxcArgument *field = fields; field < fields + argument->size; field++) {
        alignment = MAX(alignment, field_alignment(field));
        size = align_up(size, field_alignment(field)) + plain_size(field);
        if (field->kind == GFXC_ARGUMENT_STRUCT || size > MAX_KERNARG_SIZE)
            REFUSE_LAUNCH(machine, "argument %zu is too large, or has a struct for a field", index);
    }
    return (uint32_t)align_up(size, alignment);
}

static void pass_explicit(Machine *machine, const KernelParameter *parameter,
                          const GfxcArgument *argument, size_t index);

static void pass_struct(Machine *machine, const KernelParameter *parameter,
                        const GfxcArgument *argument, size_t index) {
    uint32_t size = struct_size(machine, argument, index), offset = 0;
    if (size != parameter->size)
        REFUSE_LAUNCH(machine, "argument %zu of %s takes %u bytes, but the struct's fields fill %u",
                      index, machine->kernel->name, parameter->size, size);
    check_place(machine, parameter);
    const GfxcArgument *fields = argument->data;
    for (const GfxcArgument *field = fields; field < fields + argument->size; field++) {
        offset = (uint32_t)align_up(offset, field_alignment(field));
        KernelParameter part = {.offset = parameter->offset + offset, .size = plain_size(field)};
        pass_explicit(machine, &part, field, index);
        offset += part.size;
    }
}

static void pass_explicit(Machine *machine, const KernelParameter *parameter,
                          const GfxcArgument *argument, size_t index) {
    const char *given = mismatch(parameter, argument);
    if (given)
        REFUSE_LAUNCH(machine, "argument %zu of %s is %.*s and takes %u bytes, but got %s of %zu",
                      index, machine->kernel->name, STRING_ARGS(parameter->kind), parameter->size,
                      given, argument->size);
    if (argument->kind <= GFXC_ARGUMENT_CONST_BUFFER && argument->size && !argument->data)
        REFUSE_LAUNCH(machine, "argument %zu has a size but no data", index);
    if (argument->kind == GFXC_ARGUMENT_VALUE) {
        put(machine, parameter, argument->data, argument->size);
        return;
    }
    if (argument->kind == GFXC_ARGUMENT_STRUCT) {
        pass_struct(machine, parameter, argument, index);
        return;
    }
    uint64_t pointer = parameter->size == 4 ? UINT32_MAX : 0; // LDS has an address 0
    if (argument->kind == GFXC_ARGUMENT_LDS) {
        uint32_t alignment =
            parameter->pointee_align ? parameter->pointee_align : DEFAULT_LDS_ALIGNMENT;
        pointer = divide_up(machine->lds_size, alignment) * alignment;
        emu_reserve_lds(machine, pointer, argument->size);
    } else if (argument->kind == GFXC_ARGUMENT_IMAGE) {
        pointer = emu_map_image(machine, argument->data, index);
    } else if (argument->kind == GFXC_ARGUMENT_SAMPLER) {
        pointer = emu_map_sampler(machine, argument->data, index);
    } else if (argument->kind == GFXC_ARGUMENT_POINTER) {
        pointer = map_pointer(machine, argument, index);
    } else if (argument->kind != GFXC_ARGUMENT_NULL) {
        pointer = map_buffer(machine, argument, index, 0);
    }
    put(machine, parameter, &pointer, sizeof pointer);
}

// The heap and device queues are absent, so their pointers are null.
static uint64_t hidden_value(Machine *machine, String kind) {
    if (string_is(kind, "hidden_printf_buffer"))
        return emu_map_printf_buffer(machine);
    if (string_is(kind, "hidden_hostcall_buffer"))
        return emu_map_hostcall_buffer(machine);
    const GfxcLaunch *launch = &machine->launch;
    unsigned axis = (unsigned)(kind.data[kind.length - 1] - 'x');
    if (axis < 3 && string_starts_with(kind, "hidden_block_count_"))
        return launch->grid[axis] / launch->block[axis];
    if (axis < 3 && string_starts_with(kind, "hidden_group_size_"))
        return launch->block[axis];
    if (axis < 3 && string_starts_with(kind, "hidden_remainder_"))
        return launch->grid[axis] % launch->block[axis];
    if (axis < 3 && string_starts_with(kind, "hidden_global_offset_"))
        return launch->offset[axis];
    return string_is(kind, "hidden_grid_dims") ? launch->dimensions
           : string_is(kind, "hidden_dynamic_lds_size")
               ? machine->lds_size - machine->setup.lds_size
           : string_is(kind, "hidden_shared_base")  ? APERTURE_SHARED
           : string_is(kind, "hidden_private_base") ? APERTURE_PRIVATE
           : string_is(kind, "hidden_queue_ptr")    ? machine->queue_address
                                                    : 0;
}

static void pass_by_metadata(Machine *machine) {
    const LoadedKernel *kernel = machine->kernel;
    size_t count = 0;
    FOR_EACH (const KernelParameter, parameter, kernel->parameters)
        count += !is_hidden(parameter);
    if (count != machine->launch.argument_count)
        REFUSE_LAUNCH(machine, "%s takes %zu arguments, not %zu", kernel->name, count,
                      machine->launch.argument_count);
    count = 0;
    FOR_EACH (const KernelParameter, parameter, kernel->parameters) {
        if (is_hidden(parameter))
            continue;
        pass_explicit(machine, parameter, &machine->launch.arguments[count], count);
        count++;
    }
    FOR_EACH (const KernelParameter, parameter, kernel->parameters)
        if (is_hidden(parameter))
            put(machine, parameter, &(uint64_t){hidden_value(machine, parameter->kind)}, 8);
}

// Assembly written by hand may have no metadata. Each argument is then aligned to its size.
static void pass_in_order(Machine *machine) {
    uint32_t offset = 0;
    for (size_t i = 0; i < machine->launch.argument_count; i++) {
        const GfxcArgument *argument = &machine->launch.arguments[i];
        uint32_t size = argument->kind == GFXC_ARGUMENT_STRUCT ? struct_size(machine, argument, i)
                                                               : plain_size(argument);
        offset = (uint32_t)align_up(offset, 1u << MIN(trailing_zeros(size), 4));
        pass_explicit(machine, &(KernelParameter){.offset = offset, .size = size}, argument, i);
        offset += size;
    }
}

uint64_t emu_map_copy(Machine *machine, const void *data, size_t size, const char *name) {
    return emu_map_region(machine->arena, &machine->space, arena_copy(machine->arena, data, size),
                          size, false, name);
}

static uint64_t map_packet(Machine *machine) {
    enum { PACKET_KERNEL_DISPATCH = 2 };
    DispatchPacket packet = {.header = PACKET_KERNEL_DISPATCH,
                             .dimensions = (uint16_t)machine->launch.dimensions,
                             .scratch_size = machine->scratch_size,
                             .lds_size = machine->lds_size,
                             .descriptor = machine->code->address + machine->kernel->descriptor,
                             .kernarg = machine->kernarg_address};
    for (unsigned i = 0; i < 3; i++) {
        packet.block[i] = (uint16_t)machine->launch.block[i];
        packet.grid[i] = machine->launch.grid[i];
    }
    return emu_map_copy(machine, &packet, sizeof packet, "the dispatch packet");
}

void emu_pass_arguments(Machine *machine) {
    const KernelSetup *setup = &machine->setup;
    if (setup->kernarg_size > MAX_KERNARG_SIZE)
        REFUSE_LAUNCH(machine, "%s has more than %d bytes of arguments", machine->kernel->name,
                      MAX_KERNARG_SIZE);
    size_t size = align_up(setup->kernarg_size, KERNARG_ALIGNMENT);
    if ((setup->preload_offset + setup->preload_count) * 4u > size)
        REFUSE_LAUNCH(machine, "%s preloads more than its %u bytes of arguments",
                      machine->kernel->name, setup->kernarg_size);
    machine->kernarg = arena_allocate(machine->arena, size);
    emu_fill_garbage(machine->kernarg, size, 0);
    machine->kernarg_address = emu_map_region(machine->arena, &machine->space, machine->kernarg,
                                              size, false, "the kernel arguments");
    if (setup->preload_count)
        machine->preloaded = machine->kernarg + 4 * setup->preload_offset;
    DispatchQueue queue = {.shared_aperture = APERTURE_SHARED,
                           .private_aperture = APERTURE_PRIVATE};
    machine->queue_address = emu_map_copy(machine, &queue, sizeof queue, "the queue");
    emu_reserve_lds(machine, setup->lds_size, machine->launch.dynamic_lds);
    if (machine->kernel->has_metadata)
        pass_by_metadata(machine);
    else
        pass_in_order(machine);
    machine->packet_address = map_packet(machine);
}
