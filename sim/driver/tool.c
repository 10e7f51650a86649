// Learns from the runtime what a kernel driver is never told: the size that a program asked for,
// and the file that loaded code came from. ROCr takes any loaded library that exports
// HSA_AMD_TOOL_PRIORITY for a tool, and lets it replace entries in the tables of its API.
#include "driver/driver.h"

// HSA's handles are structs of one uint64_t, which are passed as that is.
typedef uint64_t Handle;
typedef int Status;
enum { SUCCESS = 0, OUT_OF_RESOURCES = 0x1008 };

typedef void Function(void);
typedef Status Allocate(Handle region, size_t size, void **memory);
typedef Status AllocateInPool(Handle pool, size_t size, uint32_t flags, void **memory);
typedef Status Freeze(Handle executable, const char *options);
typedef Status GetExtension(uint16_t extension, uint16_t version, size_t size, void *table);

typedef struct FunctionTable {
    uint32_t version[4];
    Function *entries[];
} FunctionTable;

typedef struct ApiTables {
    uint32_t version[4];
    FunctionTable *core, *amd;
} ApiTables;

// Tables only ever grow at their ends.
enum { CORE_ALLOCATE = 33, CORE_FREEZE = 86, CORE_GET_EXTENSION = 98, AMD_ALLOCATE_IN_POOL = 13 };

// hsa_ven_amd_loader_1_01_pfn_t
typedef struct Loader {
    Function *unused[3];
    Status (*for_each_code_object)(Handle executable,
                                   Status (*visit)(Handle executable, Handle code, void *context),
                                   void *context);
    Status (*get_info)(Handle code, int attribute, void *value);
} Loader;

enum { EXTENSION_LOADER = 0x201, INFO_FILE = 5, INFO_FILE_SIZE = 6, INFO_ADDRESS = 9 };

static struct {
    Allocate *allocate;
    AllocateInPool *allocate_in_pool;
    Freeze *freeze;
    GetExtension *get_extension;
} runtime;

static Status note_size(Status status, void *const *memory, size_t size) {
    if (status == SUCCESS && current_device())
        set_requested_size(current_device(), (uintptr_t)*memory, size);
    return status;
}

static Status allocate(Handle region, size_t size, void **memory) {
    return note_size(runtime.allocate(region, size, memory), memory, size);
}

static Status allocate_in_pool(Handle pool, size_t size, uint32_t flags, void **memory) {
    return note_size(runtime.allocate_in_pool(pool, size, flags, memory), memory, size);
}

static Status note_code(Handle executable, Handle loaded, void *context) {
    (void)executable;
    const Loader *loader = context;
    const void *file;
    uint64_t size, address;
    Status status;
    if ((status = loader->get_info(loaded, INFO_FILE, (void *)&file)) ||
        (status = loader->get_info(loaded, INFO_FILE_SIZE, &size)) ||
        (status = loader->get_info(loaded, INFO_ADDRESS, &address)))
        return status;
    Code *code = new_code(address, file, size);
    if (!code)
        return OUT_OF_RESOURCES;
    attach_code(current_device(), code);
    return SUCCESS;
}

// A program may free the file once this has returned, so it is copied now.
static Status freeze(Handle executable, const char *options) {
    Loader loader;
    Status status = runtime.freeze(executable, options);
    if (status != SUCCESS || !current_device())
        return status;
    status = runtime.get_extension(EXTENSION_LOADER, 1, sizeof loader, &loader);
    return status ? status : loader.for_each_code_object(executable, note_code, &loader);
}

static Function *replace(FunctionTable *table, unsigned index, Function *own) {
    Function *earlier = table->entries[index];
    table->entries[index] = own;
    return earlier;
}

EXPORTED const uint32_t HSA_AMD_TOOL_PRIORITY = 0;

EXPORTED bool OnLoad(ApiTables *tables, uint64_t version, uint64_t failed_count,
                     const char *const *failed_tools) {
    (void)version, (void)failed_count, (void)failed_tools;
    if (tables->core->entries[CORE_FREEZE] == (Function *)freeze)
        return true;
    runtime.allocate = (Allocate *)replace(tables->core, CORE_ALLOCATE, (Function *)allocate);
    runtime.allocate_in_pool =
        (AllocateInPool *)replace(tables->amd, AMD_ALLOCATE_IN_POOL, (Function *)allocate_in_pool);
    runtime.freeze = (Freeze *)replace(tables->core, CORE_FREEZE, (Function *)freeze);
    runtime.get_extension = (GetExtension *)tables->core->entries[CORE_GET_EXTENSION];
    return true;
}
