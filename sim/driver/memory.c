// The GPU's address space. The runtime chooses the addresses, and maps the device's file there if
// the host is to see the memory too. The driver has its own mapping of each allocation.
#include "driver/driver.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// A fault this near an allocation is described by it. It is half the gap that the command asks for.
enum { NEAR_MISS = 1 << 19 };

struct Allocation {
    GfxcMemory memory; // whole pages; its address is its handle
    uint64_t requested_size;
    uint64_t offset; // in the device's file, or 0 for memory that the process already had
    bool is_devices, is_mapped;
    Code *code;
    Allocation *next_freed;
};

// How many allocations start at or below the address.
static size_t count_up_to(const AddressSpace *space, uint64_t address) {
    size_t low = 0;
    for (size_t high = space->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (space->allocations[middle]->memory.address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static Allocation *allocation_holding(const AddressSpace *space, uint64_t address) {
    size_t count = count_up_to(space, address);
    Allocation *last = count ? space->allocations[count - 1] : NULL;
    return last && address - last->memory.address < last->memory.size ? last : NULL;
}

static Allocation *allocation_at(const AddressSpace *space, uint64_t address) {
    Allocation *allocation = allocation_holding(space, address);
    return allocation && allocation->memory.address == address ? allocation : NULL;
}

static void outdate_answers(AddressSpace *space) {
    __atomic_fetch_add(&space->version, 1, __ATOMIC_RELEASE);
}

static bool make_room(AddressSpace *space) {
    if (space->count < space->capacity)
        return true;
    size_t capacity = 2 * space->capacity + 64;
    Allocation **grown = reallocarray(space->allocations, capacity, sizeof *grown);
    if (!grown)
        return false;
    space->allocations = grown;
    space->capacity = capacity;
    return true;
}

// Offsets are never used again, since the file is sparse.
static bool back_with_file(Device *device, Allocation *allocation) {
    GfxcMemory *memory = &allocation->memory;
    allocation->offset = device->memory.next_offset;
    if (memory->size > device->file_size || allocation->offset > device->file_size - memory->size) {
        fprintf(stderr,
                "gfxc-sim: error: all allocations so far exceed the limit on a file's size "
                "(ulimit -f), which is %" PRIu64 " bytes\n",
                device->file_size);
        return false;
    }
    memory->bytes = mmap(NULL, memory->size, PROT_READ | PROT_WRITE, MAP_SHARED, device->file,
                         (off_t)allocation->offset);
    if (memory->bytes == MAP_FAILED)
        return false;
    (void)madvise(memory->bytes, memory->size, MADV_DONTFORK);
    device->memory.next_offset += memory->size;
    return true;
}

static int add_allocation(Device *device, Allocation *allocation, KfdAllocate *request) {
    AddressSpace *space = &device->memory;
    *allocation = (Allocation){.memory = {request->address, request->size,
                                          .writable = request->flags & KFD_MEMORY_IS_WRITABLE},
                               .requested_size = request->size,
                               .is_devices = request->flags & KFD_MEMORY_IS_DEVICES};
    if (!request->address || !request->size || allocation_holding(space, request->address))
        return EINVAL;
    if (!make_room(space) ||
        (allocation->is_devices && request->size > DEVICE_MEMORY_SIZE - space->device_bytes))
        return ENOMEM;
    if (request->flags & KFD_MEMORY_IS_USERS)
        allocation->memory.bytes = (void *)(uintptr_t)request->offset;
    else if (!back_with_file(device, allocation))
        return ENOMEM;
    size_t index = count_up_to(space, request->address);
    memmove(&space->allocations[index + 1], &space->allocations[index],
            (space->count++ - index) * sizeof *space->allocations);
    space->allocations[index] = allocation;
    space->device_bytes += allocation->is_devices ? request->size : 0;
    request->handle = request->address;
    request->offset = allocation->offset;
    return 0;
}

int allocate_memory(Device *device, KfdAllocate *request) {
    Allocation *allocation = malloc(sizeof *allocation);
    if (!allocation)
        return ENOMEM;
    pthread_mutex_lock(&device->memory.lock);
    int error = add_allocation(device, allocation, request);
    pthread_mutex_unlock(&device->memory.lock);
    if (error)
        free(allocation);
    return error;
}

static void release_freed(AddressSpace *space) {
    while (!space->launches && space->freed) {
        Allocation *allocation = space->freed;
        space->freed = allocation->next_freed;
        if (allocation->offset)
            munmap(allocation->memory.bytes, allocation->memory.size);
        free_code(allocation->code);
        free(allocation);
    }
}

static void remove_allocation(Device *device, Allocation *allocation) {
    AddressSpace *space = &device->memory;
    size_t next = count_up_to(space, allocation->memory.address);
    memmove(&space->allocations[next - 1], &space->allocations[next],
            (space->count-- - next) * sizeof *space->allocations);
    space->device_bytes -= allocation->is_devices ? allocation->memory.size : 0;
    outdate_answers(space);
    if (allocation->offset)
        (void)fallocate(device->file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                        (off_t)allocation->offset, (off_t)allocation->memory.size);
    allocation->next_freed = space->freed;
    space->freed = allocation;
    release_freed(space);
}

int free_memory(Device *device, uint64_t handle) {
    pthread_mutex_lock(&device->memory.lock);
    Allocation *allocation = allocation_at(&device->memory, handle);
    int error = allocation ? 0 : EINVAL;
    if (allocation)
        remove_allocation(device, allocation);
    pthread_mutex_unlock(&device->memory.lock);
    return error;
}

int map_memory(Device *device, KfdMap *request, bool is_mapped) {
    pthread_mutex_lock(&device->memory.lock);
    Allocation *allocation = allocation_at(&device->memory, request->handle);
    if (allocation) {
        allocation->is_mapped = is_mapped;
        request->done_count = request->gpu_count;
        outdate_answers(&device->memory);
    }
    pthread_mutex_unlock(&device->memory.lock);
    return allocation ? 0 : EINVAL;
}

uint64_t available_memory(Device *device) {
    pthread_mutex_lock(&device->memory.lock);
    uint64_t available = DEVICE_MEMORY_SIZE - device->memory.device_bytes;
    pthread_mutex_unlock(&device->memory.lock);
    return available;
}

// An allocation with a page or more to spare is a block that the runtime cuts buffers from.
void set_requested_size(Device *device, uint64_t address, uint64_t size) {
    pthread_mutex_lock(&device->memory.lock);
    Allocation *allocation = allocation_at(&device->memory, address);
    if (allocation && allocation->memory.size - size < (uint64_t)getpagesize())
        allocation->requested_size = size;
    pthread_mutex_unlock(&device->memory.lock);
}

static const Allocation *allocation_near(const AddressSpace *space, uint64_t address) {
    const Allocation *holder = allocation_holding(space, address);
    if (holder)
        return holder;
    size_t count = count_up_to(space, address);
    const Allocation *below = count ? space->allocations[count - 1] : NULL;
    const Allocation *above = count < space->count ? space->allocations[count] : NULL;
    if (below && address - below->memory.address - below->memory.size < NEAR_MISS)
        return below;
    return above && above->memory.address - address < NEAR_MISS ? above : NULL;
}

bool find_memory(Device *device, uint64_t address, bool is_exact, GfxcMemory *memory) {
    pthread_mutex_lock(&device->memory.lock);
    const Allocation *allocation = allocation_near(&device->memory, address);
    bool is_found = allocation && allocation->is_mapped;
    if (is_found) {
        *memory = allocation->memory;
        memory->size = is_exact ? allocation->requested_size : memory->size;
    }
    pthread_mutex_unlock(&device->memory.lock);
    return is_found;
}

void begin_launch(Device *device) {
    pthread_mutex_lock(&device->memory.lock);
    device->memory.launches++;
    pthread_mutex_unlock(&device->memory.lock);
}

void end_launch(Device *device) {
    pthread_mutex_lock(&device->memory.lock);
    device->memory.launches--;
    release_freed(&device->memory);
    pthread_mutex_unlock(&device->memory.lock);
}

static void give_code(Allocation *allocation, Code *code) {
    uint64_t offset = code->image.address - allocation->memory.address;
    code->image.size = allocation->memory.size - offset;
    code->image.bytes = (char *)allocation->memory.bytes + offset;
    allocation->code = code;
}

void attach_code(Device *device, Code *code) {
    pthread_mutex_lock(&device->memory.lock);
    Allocation *allocation = allocation_holding(&device->memory, code->image.address);
    if (allocation && !allocation->code)
        give_code(allocation, code);
    else
        free_code(code);
    pthread_mutex_unlock(&device->memory.lock);
}

Code *code_at(Device *device, uint64_t address) {
    pthread_mutex_lock(&device->memory.lock);
    Allocation *allocation = allocation_holding(&device->memory, address);
    Code *code = allocation ? allocation->code : NULL;
    if (allocation && !code && (code = new_code(allocation->memory.address, NULL, 0)))
        give_code(allocation, code);
    pthread_mutex_unlock(&device->memory.lock);
    return code;
}
