// Finds the real comgr's functions, and copies data in and out of its objects.
#include "comgr.h"

#include <stdlib.h>

bool comgr_bind(Comgr *comgr, void *library, void *(*find)(void *library, const char *name)) {
#define BIND(name) (*(void **)&comgr->name = find(library, "amd_comgr_" #name))
    if (!(BIND(get_version) && BIND(do_action) && BIND(create_data) && BIND(release_data) &&
          BIND(set_data) && BIND(get_data) && BIND(set_data_name) && BIND(get_data_name) &&
          BIND(create_data_set) && BIND(destroy_data_set) && BIND(data_set_add) &&
          BIND(action_data_count) && BIND(action_data_get_data) && BIND(action_info_get_isa_name) &&
          BIND(action_info_get_logging) && BIND(action_info_get_option_list_count) &&
          BIND(action_info_get_option_list_item) && BIND(action_info_set_option_list)))
        return false;
    size_t minor_version;
    comgr->get_version(&comgr->major_version, &minor_version);
    if (comgr->major_version == 2)
        return BIND(action_info_get_options) && BIND(action_info_set_options);
    return comgr->major_version == 3;
#undef BIND
}

size_t comgr_count(const Comgr *comgr, DataSet set, DataKind kind) {
    size_t count;
    return comgr->action_data_count(set, kind, &count) == STATUS_SUCCESS ? count : 0;
}

static Status copy_out(Status (*get)(Data, size_t *, char *), Data data, char **bytes,
                       size_t *size) {
    Status status = get(data, size, NULL);
    if (status)
        return status;
    *bytes = calloc(*size + 1, 1);
    return *bytes ? get(data, size, *bytes) : STATUS_OUT_OF_RESOURCES;
}

Status comgr_read(const Comgr *comgr, DataSet set, DataKind kind, size_t index,
                  Contents *contents) {
    *contents = (Contents){0};
    Data data;
    Status status = comgr->action_data_get_data(set, kind, index, &data);
    if (status)
        return status;
    size_t name_size;
    status = copy_out(comgr->get_data_name, data, &contents->name, &name_size);
    if (!status)
        status = copy_out(comgr->get_data, data, &contents->bytes, &contents->size);
    comgr->release_data(data);
    return status;
}

void contents_free(Contents *contents) {
    free(contents->name);
    free(contents->bytes);
}

Status comgr_add(const Comgr *comgr, DataSet set, DataKind kind, const char *name,
                 const void *bytes, size_t size) {
    Data data;
    Status status = comgr->create_data(kind, &data);
    if (status)
        return status;
    status = comgr->set_data_name(data, name);
    if (!status)
        status = comgr->set_data(data, size, bytes);
    if (!status)
        status = comgr->data_set_add(set, data);
    comgr->release_data(data);
    return status;
}

Status comgr_share(const Comgr *comgr, DataSet from, DataSet to, DataKind kind) {
    Status status = STATUS_SUCCESS;
    for (size_t i = 0; !status && i < comgr_count(comgr, from, kind); i++) {
        Data data;
        status = comgr->action_data_get_data(from, kind, i, &data);
        if (status)
            break;
        status = comgr->data_set_add(to, data);
        comgr->release_data(data);
    }
    return status;
}
