// Reads an action's options for clang, and runs it with others. comgr can't copy an action's
// settings, some of which have no getter, so the options are changed in place and put back.
#include "comgr.h"

#include <stdlib.h>
#include <string.h>

// hashcat 6.2 gives these to hipRTC. They did nothing in ROCm 5, and are errors since.
static bool is_obsolete(const char *option) {
    return strcmp(option, "-flegacy-pass-manager") == 0 || strcmp(option, "-nocudalib") == 0;
}

// comgr splits the string at spaces, and knows no quotes.
static Status read_one_string(const Comgr *comgr, ActionInfo info, ClangOptions *options) {
    size_t size;
    Status status = comgr->action_info_get_options(info, &size, NULL);
    if (status)
        return status;
    options->one_string = calloc(size + 1, 1);
    options->words = calloc(size + 1, sizeof *options->words);
    if (!options->one_string || !options->words)
        return STATUS_OUT_OF_RESOURCES;
    status = comgr->action_info_get_options(info, &size, options->one_string);
    for (const char *word = options->one_string; *(word += strspn(word, " "));) {
        size_t length = strcspn(word, " ");
        if (!(options->words[options->count++] = strndup(word, length)))
            return STATUS_OUT_OF_RESOURCES;
        word += length;
    }
    return status;
}

Status clang_options_read(const Comgr *comgr, ActionInfo info, ClangOptions *options) {
    *options = (ClangOptions){0};
    size_t count;
    Status status = comgr->action_info_get_option_list_count(info, &count);
    if (status)
        return comgr->action_info_get_options ? read_one_string(comgr, info, options) : status;
    if (!(options->words = calloc(count + 1, sizeof *options->words)))
        return STATUS_OUT_OF_RESOURCES;
    for (size_t i = 0; !status && i < count; i++) {
        size_t size;
        status = comgr->action_info_get_option_list_item(info, i, &size, NULL);
        if (status)
            break;
        if (!(options->words[options->count++] = calloc(size + 1, 1)))
            return STATUS_OUT_OF_RESOURCES;
        status = comgr->action_info_get_option_list_item(info, i, &size, options->words[i]);
    }
    return status;
}

void clang_options_free(ClangOptions *options) {
    for (size_t i = 0; i < options->count; i++)
        free(options->words[i]);
    free(options->words);
    free(options->one_string);
}

static Status put_back(const Comgr *comgr, ActionInfo info, const ClangOptions *options) {
    if (options->one_string)
        return comgr->action_info_set_options(info, options->one_string);
    return comgr->action_info_set_option_list(info, (const char *const *)options->words,
                                              options->count);
}

Status run_with_options(const Comgr *comgr, unsigned kind, ActionInfo info, DataSet inputs,
                        DataSet outputs, const ClangOptions *options, const char *const *further) {
    size_t further_count = 0, count = 0;
    while (further[further_count])
        further_count++;
    const char **words = calloc(options->count + further_count + 1, sizeof *words);
    if (!words)
        return STATUS_OUT_OF_RESOURCES;
    for (size_t i = 0; i < options->count; i++)
        if (!is_obsolete(options->words[i]))
            words[count++] = options->words[i];
    for (size_t i = 0; i < further_count; i++)
        words[count++] = further[i];
    Status status = comgr->action_info_set_option_list(info, words, count);
    free(words);
    if (status)
        return status;
    status = comgr->do_action(kind, info, inputs, outputs);
    Status restored = put_back(comgr, info, options);
    return status ? status : restored;
}
