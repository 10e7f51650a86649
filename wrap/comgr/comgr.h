// The part of comgr's interface that the stand-in uses, for its versions 2 and 3.
#ifndef GFXC_WRAP_COMGR_H
#define GFXC_WRAP_COMGR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum Status { STATUS_SUCCESS = 0, STATUS_ERROR = 1, STATUS_OUT_OF_RESOURCES = 3 } Status;

typedef enum DataKind {
    DATA_SOURCE = 1,
    DATA_LOG = 5,
    DATA_BITCODE = 6,
    DATA_RELOCATABLE = 7,
    DATA_EXECUTABLE = 8
} DataKind;

typedef struct Data {
    uint64_t handle;
} Data;
typedef struct DataSet {
    uint64_t handle;
} DataSet;
typedef struct ActionInfo {
    uint64_t handle;
} ActionInfo;

typedef Status DoAction(unsigned kind, ActionInfo info, DataSet inputs, DataSet outputs);

// The real library's functions. Each has its name there, after `amd_comgr_`.
typedef struct Comgr {
    size_t major_version;
    DoAction *do_action;
    void (*get_version)(size_t *major, size_t *minor);
    Status (*create_data)(DataKind, Data *);
    Status (*release_data)(Data);
    Status (*set_data)(Data, size_t size, const char *bytes);
    Status (*get_data)(Data, size_t *size, char *bytes);
    Status (*set_data_name)(Data, const char *name);
    Status (*get_data_name)(Data, size_t *size, char *name);
    Status (*create_data_set)(DataSet *);
    Status (*destroy_data_set)(DataSet);
    Status (*data_set_add)(DataSet, Data);
    Status (*action_data_count)(DataSet, DataKind, size_t *count);
    Status (*action_data_get_data)(DataSet, DataKind, size_t index, Data *);
    Status (*action_info_get_isa_name)(ActionInfo, size_t *size, char *name);
    Status (*action_info_get_logging)(ActionInfo, bool *);
    Status (*action_info_get_option_list_count)(ActionInfo, size_t *count);
    Status (*action_info_get_option_list_item)(ActionInfo, size_t index, size_t *size, char *);
    Status (*action_info_set_option_list)(ActionInfo, const char *const *options, size_t count);
    // Version 2 also takes the options as one string. Version 3 lacks these.
    Status (*action_info_get_options)(ActionInfo, size_t *size, char *options);
    Status (*action_info_set_options)(ActionInfo, const char *options);
} Comgr;

// comgr.c: objects' contents

// Finds the functions in a library that dlopen gave. False if it is not comgr 2 or 3.
bool comgr_bind(Comgr *comgr, void *library, void *(*find)(void *library, const char *name));

// A copy of a data object. Both texts come from malloc, and end with a zero byte.
typedef struct Contents {
    char *name, *bytes;
    size_t size;
} Contents;

size_t comgr_count(const Comgr *comgr, DataSet set, DataKind kind);
// The contents must be freed even if this fails.
Status comgr_read(const Comgr *comgr, DataSet set, DataKind kind, size_t index, Contents *contents);
void contents_free(Contents *contents);
Status comgr_add(const Comgr *comgr, DataSet set, DataKind kind, const char *name,
                 const void *bytes, size_t size);
// Adds to `to` the objects of one kind in `from`.
Status comgr_share(const Comgr *comgr, DataSet from, DataSet to, DataKind kind);

// options.c: an action's options for clang

typedef struct ClangOptions {
    char **words;
    size_t count;
    char *one_string; // if the client gave them so
} ClangOptions;

// The options must be freed even if this fails.
Status clang_options_read(const Comgr *comgr, ActionInfo info, ClangOptions *options);
void clang_options_free(ClangOptions *options);
// Runs the real action with further options, which end with null. It leaves out those that no clang
// of ROCm 6 takes. Afterwards the action has its own options again.
Status run_with_options(const Comgr *comgr, unsigned kind, ActionInfo info, DataSet inputs,
                        DataSet outputs, const ClangOptions *options, const char *const *further);

// actions.c

// Does what amd_comgr_do_action does, with gfxc as the code generator.
Status do_action_with_gfxc(const Comgr *comgr, unsigned kind, ActionInfo info, DataSet inputs,
                           DataSet outputs);

#endif
