// .amdgpu_metadata: checks that the YAML has what the runtime needs, and writes it as a note.
#include "assembler/state.h"
#include "assembler/yaml.h"
#include "base/bits.h"
#include "object/document.h"

#include <elf.h>
#include <stdlib.h>

static bool is_among(String word, const char *words) {
    for (String rest = string_from(words); rest.length;)
        if (string_equal(string_take_up_to(&rest, ' '), word))
            return true;
    return false;
}

static const YamlNode *find_child(const YamlNode *map, String key) {
    FOR_EACH (const YamlNode, child, map->children)
        if (map->kind == YAML_MAP && string_equal(child->key, key))
            return child;
    return NULL;
}

static void require_keys(Diag *diag, const YamlNode *map, const char *keys) {
    for (String rest = string_from(keys); rest.length;) {
        String key = string_take_up_to(&rest, ' ');
        if (!find_child(map, key))
            diag_fail(diag, map->location, "the metadata needs '%.*s' here", STRING_ARGS(key));
    }
}

static void check_keys(Diag *diag, const YamlNode *root) {
    require_keys(diag, root, "amdhsa.version amdhsa.kernels");
    const YamlNode *kernels = find_child(root, STRING("amdhsa.kernels"));
    if (kernels->kind != YAML_LIST)
        diag_fail(diag, kernels->location, "expected a list of kernels");
    FOR_EACH (const YamlNode, kernel, kernels->children) {
        require_keys(diag, kernel,
                     ".name .symbol .kernarg_segment_size .kernarg_segment_align "
                     ".group_segment_fixed_size .private_segment_fixed_size .wavefront_size "
                     ".sgpr_count .vgpr_count .max_flat_workgroup_size");
        const YamlNode *arguments = find_child(kernel, STRING(".args"));
        for (uint32_t i = 0; arguments && i < arguments->children.count; i++)
            require_keys(diag, &arguments->children.items[i], ".size .offset .value_kind");
    }
}

static int compare_keys(const void *left, const void *right) {
    String a = ((const YamlNode *)left)->key, b = ((const YamlNode *)right)->key;
    int order = a.length && b.length ? memcmp(a.data, b.data, MIN(a.length, b.length)) : 0;
    return order ? order : (a.length > b.length) - (a.length < b.length);
}

// A scalar is a number or a truth value if it reads as one, unless its key is for names.
static void write_scalar(Document *document, const char *key, const YamlNode *node) {
    bool is_string = node->is_string || is_among(node->key, ".name .symbol .type_name");
    Scanner scanner = {node->text};
    uint64_t number = scanner_literal(&scanner);
    bool is_true = is_among(node->text, "true True TRUE");
    if (!is_string && !scanner.error && !scanner_rest(&scanner).length) {
        if (number > UINT32_MAX)
            diag_fail(document->out->arena->diag, node->location,
                      "a number in metadata must be from 0 to %u", UINT32_MAX);
        document_number(document, key, (uint32_t)number);
    } else if (!is_string && (is_true || is_among(node->text, "false False FALSE"))) {
        document_boolean(document, key, is_true);
    } else if (node->key.length > 5 && !is_string &&
               is_among((String){node->key.data + node->key.length - 5, 5},
                        "_size .size count align")) {
        diag_fail(document->out->arena->diag, node->location, "expected a number");
    } else {
        document_string(document, key, node->text);
    }
}

// Keys are sorted, as LLVM has them.
static void write_node(Document *document, const char *key, YamlNode *node) {
    Arena *arena = document->out->arena;
    if (node->kind == YAML_SCALAR) {
        write_scalar(document, key, node);
        return;
    }
    bool is_map = node->kind == YAML_MAP;
    if (is_map && node->children.count)
        qsort(node->children.items, node->children.count, sizeof *node, compare_keys);
    document_open(document, key, is_map);
    FOR_EACH (YamlNode, child, node->children) {
        if (is_map && child != node->children.items && string_equal(child[-1].key, child->key))
            diag_fail(arena->diag, child->location, "'%.*s' is given twice",
                      STRING_ARGS(child->key));
        Buffer name = {.arena = arena};
        buffer_string(&name, child->key);
        buffer_char(&name, '\0');
        write_node(document, is_map ? name.items : NULL, child);
    }
    document_close(document);
}

void asm_metadata(Assembly *assembly, String yaml) {
    YamlNode root = read_yaml(&assembly->preprocessor, yaml, DOCUMENT_DEPTH);
    check_keys(assembly->arena->diag, &root);
    Buffer packed = {.arena = assembly->arena}, note = {.arena = assembly->arena};
    write_node(&(Document){&packed}, NULL, &root);
    object_write_note(&note, buffer_contents(&packed));
    uint32_t outer = assembly->section;
    assembly->section = asm_section(assembly, STRING(".note"), (ObjectElf){SHT_NOTE, SHF_ALLOC});
    asm_align(assembly, 4);
    asm_emit(assembly, note.items, note.count);
    assembly->section = outer;
}
