// Metadata. Nodes are kept as records, and the few that matter are looked into where they are used.
#include "base/bits.h"
#include "read/bitcode/bitcode.h"

typedef enum MetadataCode {
    METADATA_VALUE = 2,
    METADATA_NODE = 3,
    METADATA_NAME = 4,
    METADATA_DISTINCT_NODE = 5,
    METADATA_KIND = 6,
    METADATA_NAMED_NODE = 10,
    METADATA_ATTACHMENT = 11,
    METADATA_STRINGS = METADATA_STRING, // so no other record has the code that its strings get
    METADATA_GLOBAL_ATTACHMENT = 36,
    METADATA_INDEX_OFFSET = 38,
    METADATA_INDEX = 39
} MetadataCode;

static Kept metadata_numbered(const Bitcode *reader, uint64_t id) {
    return *ITEM_AT(reader, reader->metadata, id, "metadata");
}

static bool is_node(Kept metadata) {
    return metadata.code == METADATA_NODE || metadata.code == METADATA_DISTINCT_NODE;
}

static Fields members_of(Bitcode *reader, Kept node) {
    if (!is_node(node))
        BITCODE_FAIL(reader, "expected a metadata node");
    spend(reader, node.count);
    return kept_fields(reader, node);
}

// A member is numbered from 1, and 0 is null.
static Kept take_member(const Bitcode *reader, Fields *members) {
    if (!members->left)
        BITCODE_FAIL(reader, "a metadata node has too few members");
    uint64_t id = take(reader, members);
    return id ? metadata_numbered(reader, id - 1) : (Kept){0};
}

static bool at_string(const Bitcode *reader, Fields members) {
    return members.left && take_member(reader, &members).code == METADATA_STRING;
}

static String take_string(const Bitcode *reader, Fields *members) {
    Kept member = take_member(reader, members);
    if (member.code != METADATA_STRING)
        BITCODE_FAIL(reader, "expected a string in this metadata");
    return metadata_text(reader, member);
}

String metadata_argument(Bitcode *reader, uint32_t id) {
    Kept argument = metadata_numbered(reader, id);
    if (argument.code == METADATA_NODE && argument.count) {
        Fields members = members_of(reader, argument);
        argument = take_member(reader, &members);
    }
    return argument.code == METADATA_STRING ? metadata_text(reader, argument) : (String){0};
}

// Returns the value's number.
static uint64_t take_constant(const Bitcode *reader, Fields *members, IrType *type) {
    Kept member = take_member(reader, members);
    if (member.code != METADATA_VALUE)
        BITCODE_FAIL(reader, "expected a constant in this metadata");
    Fields fields = kept_fields(reader, member);
    *type = type_numbered(reader, take(reader, &fields));
    return take(reader, &fields);
}

static uint64_t take_typed_number(const Bitcode *reader, Fields *members, IrType *type) {
    uint64_t bits;
    if (!integer_numbered(reader, take_constant(reader, members, type), &bits))
        BITCODE_FAIL(reader, "expected a number in this metadata");
    return bits;
}

static uint32_t take_number(const Bitcode *reader, Fields *members) {
    return (uint32_t)take_typed_number(reader, members, &(IrType){0});
}

static Range take_bounds(const Bitcode *reader, Fields *members) {
    IrType type;
    uint64_t low = take_typed_number(reader, members, &type);
    uint64_t high = take_typed_number(reader, members, &type);
    return range_between(low, high, info_at(reader, type)->bits);
}

static void apply_range(Bitcode *reader, IrValue value, Fields members) {
    Range hull = {UINT64_MAX, 0};
    do {
        Range part = take_bounds(reader, &members);
        if (part.low == part.high)
            return;
        hull = (Range){MIN(hull.low, part.low), MAX(hull.high, part.high)};
    } while (members.left);
    add_range(reader->emitter.function, value, hull);
}

// The node is one tag, or a list of tags.
static void apply_fence_spaces(Bitcode *reader, IrAccess *access, Fields members) {
    bool is_tag = at_string(reader, members);
    unsigned spaces = 0;
    while (members.left) {
        Fields tag = is_tag ? members : members_of(reader, take_member(reader, &members));
        String prefix = take_string(reader, &tag);
        spaces |= fence_tag_spaces(prefix, take_string(reader, &tag));
        if (is_tag)
            break;
    }
    limit_fence(access, spaces);
}

// A scope is known by its number.
static void apply_alias_scopes(Bitcode *reader, IrValue value, bool excludes, Kept node) {
    if (!ir_uses_alias_scopes(reader->emitter.function))
        return;
    ScopeDraft draft = {0};
    for (Fields members = members_of(reader, node); members.left;)
        add_scope(&draft, (uint32_t)take(reader, &members));
    add_alias_scopes(reader->emitter.function, value, excludes, &draft);
}

// Takes a node's first member, if that is a string, and leaves the others in `members`.
static bool enter_named_node(Bitcode *reader, Kept node, String *name, Fields *members) {
    *members = is_node(node) ? members_of(reader, node) : (Fields){0};
    if (!at_string(reader, *members))
        return false;
    *name = take_string(reader, members);
    return true;
}

// A tag is {base type, access type, offset}, and a scalar type {name, parent}.
static uint16_t read_type_class(Bitcode *reader, Kept tag) {
    Fields members = members_of(reader, tag);
    if (!members.left || !is_node(take_member(reader, &members)))
        return 0;
    TypePath path = {0};
    while (members.left)
        if (path.count == COUNT_OF(path.names) ||
            !enter_named_node(reader, take_member(reader, &members), &path.names[path.count++],
                              &members))
            return 0;
    return type_class_of(&path);
}

// Among the properties stand the node itself, and the loop's source lines.
static void apply_loop_properties(Bitcode *reader, IrInst *back_edge, Fields members) {
    for (unsigned count = 0; members.left && count < MOST_LOOP_PROPERTIES; count++) {
        String name;
        Fields rest;
        if (!enter_named_node(reader, take_member(reader, &members), &name, &rest))
            continue;
        bool has_count = string_is(name, "llvm.loop.unroll.count") && rest.left;
        set_loop_property(back_edge, name, has_count ? take_number(reader, &rest) : 0);
    }
}

static void attach_to_instruction(Bitcode *reader, IrValue value, String name, Kept node) {
    IrInst *inst = ir_inst(reader->emitter.function, value);
    if ((inst->op == IR_LOAD || inst->op == IR_STORE) && string_is(name, "tbaa")) {
        inst->flags |= read_type_class(reader, node);
    } else if ((inst->op == IR_JUMP || inst->op == IR_BRANCH) && string_is(name, "llvm.loop")) {
        apply_loop_properties(reader, inst, members_of(reader, node));
    } else if (string_is(name, "range")) {
        apply_range(reader, value, members_of(reader, node));
    } else if (is_scope_list(name) && ir_lds_pointer(reader->emitter.function, inst)) {
        apply_alias_scopes(reader, value, string_is(name, "noalias"), node);
    } else if (ir_op_has(inst->op, OP_POINTER_ACCESS)) {
        set_access_flag(&inst->access, name);
        if (string_is(name, "noalias.addrspace"))
            for (Fields members = members_of(reader, node); members.left;)
                exclude_spaces(&inst->access, take_bounds(reader, &members));
    } else if ((inst->op == IR_FDIV || inst->op == IR_SQRT) && string_is(name, "fpmath")) {
        Fields members = members_of(reader, node);
        inst->aux = half_ulps(take_number(reader, &members));
    } else if (inst->op == IR_FENCE && string_is(name, "mmra")) {
        apply_fence_spaces(reader, &inst->access, members_of(reader, node));
    }
}

static void take_sizes(Bitcode *reader, Fields members, uint32_t sizes[3]) {
    for (unsigned i = 0; i < 3; i++)
        sizes[i] = take_number(reader, &members);
}

// Returns the symbol plus one, or 0 if the node holds none.
static uint32_t take_associated(const Bitcode *reader, Fields members) {
    if (!members.left || !*members.next)
        return 0;
    uint64_t value = take_constant(reader, &members, &(IrType){0});
    return value < reader->symbols.count ? (uint32_t)value + 1 : 0;
}

static void attach_to_function(Bitcode *reader, String name, Kept node) {
    IrFunction *function = reader->emitter.function;
    if (string_is(name, "reqd_work_group_size")) {
        take_sizes(reader, members_of(reader, node), function->required_size);
    } else if (string_is(name, "work_group_size_hint")) {
        take_sizes(reader, members_of(reader, node), function->size_hint);
    } else if (string_is(name, "vec_type_hint")) {
        Fields members = members_of(reader, node);
        IrType type;
        take_constant(reader, &members, &type);
        function->vector_type_hint =
            spell_type_hint(reader->arena, info_at(reader, type), !take_number(reader, &members));
    } else if (string_is(name, "llvm.amdgcn.lds.kernel.id")) {
        Fields members = members_of(reader, node);
        function->lds_kernel_id = take_number(reader, &members) + 1;
    } else if (string_is(name, "associated") && function->convention == CONVENTION_KERNEL) {
        function->associated = take_associated(reader, members_of(reader, node));
    } else if (function->param_count && is_argument_info(name)) {
        Fields members = members_of(reader, node);
        for (uint32_t i = 0; i < function->param_count && members.left; i++)
            set_argument_info(reader->arena, function, i, name, take_string(reader, &members));
    }
}

// An instruction's record starts with its number. The function's has only pairs.
void read_attachments(Bitcode *reader, BitBlock *block) {
    for (BitRecord record; next_record(reader, block, &record);) {
        Fields fields = fields_of(&record);
        bool on_function = record.count % 2 == 0;
        if (record.code != METADATA_ATTACHMENT)
            continue;
        IrValue value = on_function ? 0
                                    : *ITEM_AT(reader, reader->instructions, take(reader, &fields),
                                               "an instruction");
        while (fields.left) {
            String name = *ITEM_AT(reader, reader->metadata_kinds, take(reader, &fields),
                                   "a kind of metadata");
            uint64_t id = take(reader, &fields);
            Kept node = metadata_numbered(reader, id);
            if (on_function && string_is(name, "dbg"))
                note_function_line(reader, id);
            else if (on_function)
                attach_to_function(reader, name, node);
            else if (value)
                attach_to_instruction(reader, value, name, node);
        }
    }
}

static void read_symbol_attachments(Bitcode *reader, Fields fields) {
    uint32_t symbol =
        checked_index(reader, take(reader, &fields), reader->symbols.count, "a symbol");
    while (fields.left) {
        String name =
            *ITEM_AT(reader, reader->metadata_kinds, take(reader, &fields), "a kind of metadata");
        uint64_t id = take(reader, &fields);
        if (string_is(name, "absolute_symbol")) {
            Fields members = members_of(reader, metadata_numbered(reader, id));
            set_absolute_address(reader->module, symbol, take_bounds(reader, &members));
        }
    }
}

static void read_module_flag(Bitcode *reader, Fields members) {
    take_member(reader, &members);
    String key = take_string(reader, &members);
    if (is_obeyed_flag(key))
        set_module_flag(reader->module, key, take_number(reader, &members));
}

// Linked modules each bring a version, and the first counts.
static void read_opencl_version(Bitcode *reader, Fields members) {
    unsigned *version = reader->module->opencl_version;
    if (version[0] || members.left < 2)
        return;
    version[0] = take_number(reader, &members);
    version[1] = take_number(reader, &members);
}

static void read_printf_format(Bitcode *reader, Fields members) {
    if (!members.left)
        return;
    String format = take_string(reader, &members);
    PUSH(reader->arena, reader->module->printf_formats, format);
}

// These come after the nodes that they list, which they number from 0.
static void read_named_node(Bitcode *reader, String name, Fields nodes) {
    void (*visit)(Bitcode *, Fields) = string_is(name, "llvm.module.flags")    ? read_module_flag
                                       : string_is(name, "opencl.ocl.version") ? read_opencl_version
                                       : string_is(name, "llvm.printf.fmts")   ? read_printf_format
                                                                               : NULL;
    while (visit && nodes.left)
        visit(reader, members_of(reader, metadata_numbered(reader, take(reader, &nodes))));
}

// The blob has a stream of the strings' lengths, and then their bytes.
static void read_strings(Bitcode *reader, Fields fields, String blob) {
    uint64_t count = take(reader, &fields), offset = take(reader, &fields);
    if (!blob.length || offset > blob.length)
        fail_malformed(reader, "the strings of metadata are out of place");
    uint32_t start = (uint32_t)((const uint8_t *)blob.data - reader->stream.data);
    Bitstream lengths = reader->stream;
    lengths.bit = 8 * (uint64_t)start;
    lengths.end = 8 * (start + offset);
    for (; count; count--) {
        uint64_t length = bitstream_read_vbr(&lengths, 6);
        if (length > blob.length - offset)
            fail_malformed(reader, "the strings of metadata are out of place");
        PUSH(reader->arena, reader->metadata,
             (Kept){METADATA_STRING, start + (uint32_t)offset, (uint32_t)length});
        offset += length;
    }
}

static void read_kind(Bitcode *reader, Fields fields) {
    uint64_t id = take(reader, &fields);
    if (id > reader->stream.size)
        fail_malformed(reader, "a kind of metadata has an impossible number");
    while (reader->metadata_kinds.count <= id)
        PUSH(reader->arena, reader->metadata_kinds, (String){0});
    reader->metadata_kinds.items[id] = take_text(reader, &fields, fields.left);
}

void read_metadata_kinds(Bitcode *reader, BitBlock *block) {
    for (BitRecord record; next_record(reader, block, &record);)
        if (record.code == METADATA_KIND)
            read_kind(reader, fields_of(&record));
}

void read_metadata(Bitcode *reader, BitBlock *block) {
    String name = {0};
    for (BitRecord record; next_record(reader, block, &record);) {
        Fields fields = fields_of(&record);
        switch (record.code) {
        case METADATA_STRINGS: read_strings(reader, fields, record.blob); break;
        case METADATA_NAME: name = take_text(reader, &fields, fields.left); break;
        case METADATA_NAMED_NODE: read_named_node(reader, name, fields); break;
        case METADATA_KIND: read_kind(reader, fields); break;
        case METADATA_GLOBAL_ATTACHMENT: read_symbol_attachments(reader, fields); break;
        case METADATA_INDEX_OFFSET:
        case METADATA_INDEX: break;
        case UINT32_MAX: fail_unknown(reader, "the kind of metadata", record.code);
        default: {
            Kept node = keep_fields(reader, record.code, fields);
            PUSH(reader->arena, reader->metadata, node);
        }
        }
    }
}
