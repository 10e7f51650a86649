// Metadata. Nodes are passed over, and only their places are kept. The few that matter are read at
// the end of the module, by going back to them.
#include "base/bits.h"
#include "read/text/numbers.h"
#include "read/text/text.h"

static bool at_node_number(const Reader *reader) {
    return looking_at(reader, TOKEN_METADATA) && token_of(reader)->numbered;
}

// !7, !{...}, !"text" or !DILocation(...)
static void skip_node(Reader *reader) {
    bool numbered = at_node_number(reader);
    if (!accept_token(reader, '!'))
        lexer_take(&reader->lexer, TOKEN_METADATA, "metadata");
    if (numbered || accept_token(reader, TOKEN_STRING))
        return;
    if (!looking_at(reader, '{') && !looking_at(reader, '('))
        lexer_fail_expected(&reader->lexer, "the members of a metadata node");
    lexer_skip_brackets(&reader->lexer);
}

void read_metadata_definition(Reader *reader) {
    Token name = *token_of(reader);
    lexer_pass_equals(&reader->lexer);
    accept_word(reader, "distinct");
    if (at_node_number(reader))
        lexer_fail_expected(&reader->lexer, "a metadata node");
    if (name.numbered)
        *names_find(&reader->node_names, &name) = here(reader);
    else if (string_is(name.text, "llvm.module.flags"))
        reader->module_flags = here(reader);
    else if (string_is(name.text, "opencl.ocl.version"))
        reader->opencl_version = here(reader);
    else if (string_is(name.text, "llvm.printf.fmts"))
        reader->printf_formats = here(reader);
    skip_node(reader);
}

void skip_attachment(Reader *reader) {
    lexer_take(&reader->lexer, TOKEN_METADATA, "metadata");
    skip_node(reader);
}

String read_metadata_argument(Reader *reader) {
    Location start = here(reader);
    if (accept_token(reader, '!') && looking_at(reader, TOKEN_STRING))
        return lexer_take_string(&reader->lexer);
    lexer_seek(&reader->lexer, start);
    skip_node(reader);
    return (String){0};
}

void read_function_attachment(Reader *reader) {
    Token name = *token_of(reader);
    next(reader);
    if (string_is(name.text, "dbg"))
        note_line(reader, LAST(reader->line_uses).location, reference_at_hand(reader));
    else
        add_fixup(reader, FIX_FUNCTION_METADATA, 0, name.location);
    skip_node(reader);
}

void read_variable_attachment(Reader *reader) {
    bool is_address = string_is(token_of(reader)->text, "absolute_symbol");
    next(reader);
    if (is_address)
        add_fixup(reader, FIX_ABSOLUTE_SYMBOL, reader->module->symbols.count, here(reader));
    skip_node(reader);
}

static void attach_to_access(Reader *reader, String name, IrValue value, Reference node) {
    IrAccess *access = &ir_inst(reader->emitter.function, value)->access;
    set_access_flag(access, name);
    if (string_is(name, "noalias.addrspace"))
        add_numbered_fixup(reader, FIX_EXCLUDED_SPACES, value, node);
}

void attach_node(Reader *reader, IrValue value, String name, Reference node) {
    const IrInst *inst = ir_inst(reader->emitter.function, value);
    unsigned op = inst->op;
    if (string_is(name, "dbg"))
        note_line(reader, reader->emitter.location, node);
    else if (string_is(name, "tbaa") && (op == IR_LOAD || op == IR_STORE))
        add_numbered_fixup(reader, FIX_TYPE_CLASS, value, node);
    else if ((op == IR_JUMP || op == IR_BRANCH) && string_is(name, "llvm.loop"))
        add_numbered_fixup(reader, FIX_LOOP, value, node);
    else if (is_scope_list(name) && ir_lds_pointer(reader->emitter.function, inst))
        add_numbered_fixup(reader,
                           string_is(name, "noalias") ? FIX_EXCLUDED_SCOPES : FIX_ALIAS_SCOPES,
                           value, node);
    else if (string_is(name, "range") && !ir_op_has(op, OP_FLOATING))
        add_numbered_fixup(reader, FIX_RANGE, value, node);
    else if (ir_op_has(op, OP_POINTER_ACCESS))
        attach_to_access(reader, name, value, node);
    else if ((op == IR_FDIV || op == IR_SQRT) && string_is(name, "fpmath"))
        add_numbered_fixup(reader, FIX_FPMATH, value, node);
    else if (op == IR_FENCE && string_is(name, "mmra"))
        add_numbered_fixup(reader, FIX_FENCE_SPACES, value, node);
}

void read_attachment(Reader *reader, IrValue value) {
    String name = token_of(reader)->text;
    lexer_take(&reader->lexer, TOKEN_METADATA, "metadata");
    Reference node = reference_at_hand(reader);
    attach_node(reader, value, name, node);
    skip_node(reader);
    Hole hole = {HOLE_NODE, (uint8_t)name.length, (uint32_t)(name.data - reader->lexer.source)};
    note_hole(reader, hole, node.location);
    if (node.number == NOT_DEFINED || hole.name_length != name.length)
        rule_out_pattern(reader);
}

// Where the node that is spelt or named here is spelt.
static Location body_of_node(Reader *reader) {
    if (!at_node_number(reader))
        return here(reader);
    Location body = *names_find(&reader->node_names, token_of(reader));
    if (!body)
        FAIL(reader, here(reader), "the metadata '!%.*s' is not defined",
             STRING_ARGS(token_of(reader)->text));
    return body;
}

// Goes to that node's members.
static void enter_node(Reader *reader) {
    lexer_seek(&reader->lexer, body_of_node(reader));
    expect(reader, '!');
    expect(reader, '{');
}

// The same, where something else may stand. Returns whether it is a list of members.
static bool try_to_enter_node(Reader *reader) {
    lexer_seek(&reader->lexer, body_of_node(reader));
    return accept_token(reader, '!') && accept_token(reader, '{');
}

// Enters a node and takes its first member, if that is a string.
static bool enter_named_node(Reader *reader, String *name) {
    if (!try_to_enter_node(reader) || !accept_token(reader, '!') ||
        !looking_at(reader, TOKEN_STRING))
        return false;
    *name = lexer_take_string(&reader->lexer);
    return true;
}

// Calls `visit` inside each of the nodes that are listed from here on.
static void visit_nodes(Reader *reader, void visit(Reader *, void *), void *context) {
    for (bool more = list_starts(reader, '}'); more; more = list_goes_on(reader, '}')) {
        Location member = here(reader);
        enter_node(reader);
        visit(reader, context);
        lexer_seek(&reader->lexer, member);
        skip_node(reader);
    }
}

static uint32_t read_number_member(Reader *reader) {
    read_type(reader);
    return (uint32_t)take_integer(&reader->lexer);
}

static String read_string_member(Reader *reader) {
    expect(reader, '!');
    return lexer_take_string(&reader->lexer);
}

static void apply_range(Reader *reader, IrFunction *function, IrValue value) {
    Range hull = {UINT64_MAX, 0};
    do {
        Range part = read_range_bounds(reader, true);
        if (part.low == part.high)
            return;
        hull = (Range){MIN(hull.low, part.low), MAX(hull.high, part.high)};
    } while (list_goes_on(reader, '}'));
    add_range(function, value, hull);
}

static uint32_t read_half_ulps(Reader *reader) {
    read_type(reader);
    return half_ulps((uint32_t)take_float_bits(&reader->lexer, IR_F32));
}

static void apply_excluded_spaces(Reader *reader, IrAccess *access) {
    do {
        exclude_spaces(access, read_range_bounds(reader, true));
    } while (list_goes_on(reader, '}'));
}

static void read_fence_tag(Reader *reader, void *context) {
    String prefix = read_string_member(reader);
    expect(reader, ',');
    *(unsigned *)context |= fence_tag_spaces(prefix, read_string_member(reader));
}

// The node is one tag, or a list of tags.
static void apply_fence_spaces(Reader *reader, IrAccess *access) {
    Location first = here(reader);
    bool is_tag = accept_token(reader, '!') && looking_at(reader, TOKEN_STRING);
    lexer_seek(&reader->lexer, first);
    unsigned spaces = 0;
    if (is_tag)
        read_fence_tag(reader, &spaces);
    else
        visit_nodes(reader, read_fence_tag, &spaces);
    limit_fence(access, spaces);
}

// A scope is known by the place of its members.
static void note_scope(Reader *reader, void *context) {
    add_scope(context, here(reader));
}

static void apply_alias_scopes(Reader *reader, const Fixup *fixup) {
    if (!ir_uses_alias_scopes(fixup->function))
        return;
    ScopeDraft draft = {0};
    enter_node(reader);
    visit_nodes(reader, note_scope, &draft);
    add_alias_scopes(fixup->function, fixup->value, fixup->kind == FIX_EXCLUDED_SCOPES, &draft);
}

// A tag is {base type, access type, offset}, and a scalar type {name, parent}.
static uint16_t read_type_class(Reader *reader) {
    if (!try_to_enter_node(reader) || !at_node_number(reader))
        return 0;
    next(reader);
    TypePath path = {0};
    while (accept_token(reader, ','))
        if (path.count == COUNT_OF(path.names) ||
            !enter_named_node(reader, &path.names[path.count++]))
            return 0;
    return type_class_of(&path);
}

static void apply_type_class(Reader *reader, const Fixup *fixup) {
    TypeClassCache *cache = &reader->type_classes;
    unsigned slot = fixup->number % COUNT_OF(cache->tags);
    if (fixup->number == NOT_DEFINED || cache->tags[slot] != fixup->number + 1) {
        lexer_seek(&reader->lexer, fixup->location);
        cache->tags[slot] = fixup->number + 1;
        cache->classes[slot] = read_type_class(reader);
    }
    ir_inst(fixup->function, fixup->value)->flags |= cache->classes[slot];
}

// Among the properties stand the node itself, and the loop's source lines.
static void apply_loop_properties(Reader *reader, IrInst *back_edge) {
    bool more = try_to_enter_node(reader);
    for (unsigned count = 0; more && count < MOST_LOOP_PROPERTIES; count++) {
        if (!looking_at(reader, TOKEN_METADATA) && !looking_at(reader, '!'))
            return;
        Location member = here(reader);
        String name;
        if (enter_named_node(reader, &name)) {
            bool has_count = string_is(name, "llvm.loop.unroll.count") && accept_token(reader, ',');
            set_loop_property(back_edge, name, has_count ? read_number_member(reader) : 0);
        }
        lexer_seek(&reader->lexer, member);
        skip_node(reader);
        more = accept_token(reader, ',');
    }
}

static void read_sizes(Reader *reader, uint32_t sizes[3]) {
    enter_node(reader);
    for (unsigned i = 0; i < 3; i++) {
        sizes[i] = read_number_member(reader);
        expect(reader, i < 2 ? ',' : '}');
    }
}

static String read_vector_type_hint(Reader *reader) {
    enter_node(reader);
    IrTypeInfo info = *type_info(reader, read_type(reader));
    next(reader);
    expect(reader, ',');
    bool is_unsigned = !read_number_member(reader);
    return spell_type_hint(reader->arena, &info, is_unsigned);
}

// Returns the symbol plus one, or 0 if the node holds none.
static uint32_t read_associated(Reader *reader) {
    enter_node(reader);
    if (looking_at(reader, TOKEN_NULL))
        return 0;
    read_type(reader);
    return looking_at(reader, TOKEN_GLOBAL) ? symbol_of(reader, take_global_name(reader)) + 1 : 0;
}

static void apply_function_metadata(Reader *reader, IrFunction *function) {
    String name = token_of(reader)->text;
    next(reader);
    if (string_is(name, "reqd_work_group_size")) {
        read_sizes(reader, function->required_size);
    } else if (string_is(name, "work_group_size_hint")) {
        read_sizes(reader, function->size_hint);
    } else if (string_is(name, "vec_type_hint")) {
        function->vector_type_hint = read_vector_type_hint(reader);
    } else if (string_is(name, "llvm.amdgcn.lds.kernel.id")) {
        enter_node(reader);
        function->lds_kernel_id = read_number_member(reader) + 1;
    } else if (string_is(name, "associated") && function->convention == CONVENTION_KERNEL) {
        function->associated = read_associated(reader);
    } else if (function->param_count && is_argument_info(name)) {
        enter_node(reader);
        for (uint32_t i = 0; i < function->param_count && looking_at(reader, '!'); i++) {
            set_argument_info(reader->arena, function, i, name, read_string_member(reader));
            accept_token(reader, ',');
        }
    }
}

void apply_metadata(Reader *reader, const Fixup *fixup) {
    if (fixup->kind == FIX_TYPE_CLASS) {
        apply_type_class(reader, fixup);
        return;
    }
    lexer_seek(&reader->lexer, fixup->location);
    if (fixup->kind == FIX_FUNCTION_METADATA) {
        apply_function_metadata(reader, fixup->function);
        return;
    }
    if (fixup->kind == FIX_ALIAS_SCOPES || fixup->kind == FIX_EXCLUDED_SCOPES) {
        apply_alias_scopes(reader, fixup);
        return;
    }
    if (fixup->kind == FIX_LOOP) {
        apply_loop_properties(reader, ir_inst(fixup->function, fixup->value));
        return;
    }
    enter_node(reader);
    if (fixup->kind == FIX_ABSOLUTE_SYMBOL) {
        set_absolute_address(reader->module, fixup->value, read_range_bounds(reader, true));
        return;
    }
    IrInst *inst = ir_inst(fixup->function, fixup->value);
    if (fixup->kind == FIX_RANGE)
        apply_range(reader, fixup->function, fixup->value);
    else if (fixup->kind == FIX_FPMATH)
        inst->aux = read_half_ulps(reader);
    else if (fixup->kind == FIX_REGISTER_NAME)
        inst->aux = register_named(read_string_member(reader));
    else if (fixup->kind == FIX_EXCLUDED_SPACES)
        apply_excluded_spaces(reader, &inst->access);
    else
        apply_fence_spaces(reader, &inst->access);
}

static void read_module_flag(Reader *reader, void *context) {
    read_number_member(reader);
    expect(reader, ',');
    String key = read_string_member(reader);
    expect(reader, ',');
    if (is_obeyed_flag(key))
        set_module_flag(context, key, read_number_member(reader));
}

// Linked modules each bring a version, and the first counts.
static void read_opencl_version(Reader *reader, void *context) {
    unsigned *version = ((IrModule *)context)->opencl_version;
    if (version[0] || looking_at(reader, '}'))
        return;
    unsigned major = read_number_member(reader);
    if (accept_token(reader, ',')) {
        version[0] = major;
        version[1] = read_number_member(reader);
    }
}

static void read_printf_format(Reader *reader, void *context) {
    if (looking_at(reader, '}'))
        return;
    String format = read_string_member(reader);
    PUSH(reader->arena, ((IrModule *)context)->printf_formats, format);
}

static void visit_named_node(Reader *reader, Location location, void visit(Reader *, void *)) {
    if (!location)
        return;
    lexer_seek(&reader->lexer, location);
    enter_node(reader);
    visit_nodes(reader, visit, reader->module);
}

void apply_named_metadata(Reader *reader) {
    visit_named_node(reader, reader->module_flags, read_module_flag);
    visit_named_node(reader, reader->opencl_version, read_opencl_version);
    visit_named_node(reader, reader->printf_formats, read_printf_format);
}
