// Reads generic machine IR as legal IR, so that the selector can be run alone. It takes functions
// of one block, on 32-bit values that are copied from registers and that S_ENDPGM reads.
#include "driver/generic_mir.h"

#include "combine/passes.h"
#include "isa/syntax/scanner.h"
#include "read/intrinsics/intrinsics.h"
#include "read/read.h"

enum { MAX_VALUE_NUMBER = 1 << 20, MAX_SGPR = 101, MAX_VGPR = 255 };

typedef struct Reader {
    Arena *arena;
    const PlanOptions *options;
    String text;
    Scanner line;
    Builder builder;
    IndexVector values; // by their numbers in the text
    bool is_open;       // a function has begun, and has not met its S_ENDPGM
} Reader;

typedef struct Generic {
    char name[12];
    uint16_t op;
    uint8_t type, count;
} Generic;

static Location place(const Reader *reader) {
    return (Location)(reader->line.line.data - reader->text.data) + reader->line.at + 1;
}

static void require(const Reader *reader, bool holds, const char *problem) {
    if (!holds || reader->line.error)
        diag_fail(reader->arena->diag, place(reader), "%s",
                  reader->line.error ? reader->line.error : problem);
}

// It gets the plan and the one block of a shader that does nothing.
static void begin_function(Reader *reader) {
    Arena *arena = reader->arena;
    require(reader, !reader->is_open, "the function before has no S_ENDPGM");
    IrModule *module = read_text(arena, STRING("define amdgpu_cs void @f() { ret void }"));
    IrSymbol *symbol = module->symbols.items;
    symbol->location = place(reader);
    symbol->name = scanner_word(&reader->line);
    const FunctionPlan *plan = plan_of(plan_module(module, reader->options), symbol->function);
    LegalFunction model = {*symbol->function, lower_block_order(symbol->function, arena), plan,
                           &plan->target};
    lower_uniformity(symbol->function, &model.flow, false, arena);
    reader->builder = builder_start(&model, 64, arena, arena);
    reader->values.count = 0;
    reader->is_open = true;
}

static uint32_t read_number(Reader *reader) {
    require(reader, scanner_accept(&reader->line, "%"), "expected a virtual register");
    uint32_t number = (uint32_t)scanner_in_range(&reader->line, 0, MAX_VALUE_NUMBER);
    if (scanner_accept(&reader->line, ":"))
        scanner_word(&reader->line);
    require(reader, scanner_peek(&reader->line) != '(' || scanner_accept(&reader->line, "(s32)"),
            "only s32 is supported in generic machine IR");
    return number;
}

static IrValue read_value(Reader *reader) {
    uint32_t number = read_number(reader);
    require(reader, number < reader->values.count && reader->values.items[number],
            "the register is not defined");
    return reader->values.items[number];
}

static IrValue read_copy(Reader *reader) {
    bool is_vector = scanner_accept(&reader->line, "$vgpr");
    if (!is_vector && !scanner_accept(&reader->line, "$sgpr"))
        return read_value(reader);
    uint32_t number = (uint32_t)scanner_in_range(&reader->line, 0, is_vector ? MAX_VGPR : MAX_SGPR);
    return build_inst(&reader->builder, &(IrInst){.op = IR_LIVE_IN,
                                                  .flags = is_vector ? IR_DIVERGENT : 0,
                                                  .type = IR_I32,
                                                  .aux = number});
}

static Generic read_opcode(Reader *reader) {
    static const Generic generics[] = {
        {"G_ADD", IR_ADD, IR_I32, 2},       {"G_SUB", IR_SUB, IR_I32, 2},
        {"G_MUL", IR_MUL, IR_I32, 2},       {"G_UMULH", IR_MULHI_U, IR_I32, 2},
        {"G_SMULH", IR_MULHI_I, IR_I32, 2}, {"G_AND", IR_AND, IR_I32, 2},
        {"G_OR", IR_OR, IR_I32, 2},         {"G_XOR", IR_XOR, IR_I32, 2},
        {"G_SHL", IR_SHL, IR_I32, 2},       {"G_LSHR", IR_LSHR, IR_I32, 2},
        {"G_ASHR", IR_ASHR, IR_I32, 2},     {"G_UMIN", IR_UMIN, IR_I32, 2},
        {"G_UMAX", IR_UMAX, IR_I32, 2},     {"G_SMIN", IR_SMIN, IR_I32, 2},
        {"G_SMAX", IR_SMAX, IR_I32, 2},     {"G_FADD", IR_FADD, IR_F32, 2},
        {"G_FSUB", IR_FSUB, IR_F32, 2},     {"G_FMUL", IR_FMUL, IR_F32, 2},
        {"G_FMA", IR_FMA, IR_F32, 3},       {"G_FNEG", IR_FNEG, IR_F32, 1},
        {"G_FABS", IR_FABS, IR_F32, 1},     {"G_FMINNUM", IR_MINNUM, IR_F32, 2},
        {"G_FMAXNUM", IR_MAXNUM, IR_F32, 2}};
    String name = scanner_word(&reader->line);
    for (size_t i = 0; i < COUNT_OF(generics); i++)
        if (string_is(name, generics[i].name))
            return generics[i];
    require(reader, string_is(name, "G_INTRINSIC") && scanner_accept(&reader->line, "intrinsic(@"),
            "this generic instruction is not supported");
    Intrinsic intrinsic = intrinsic_named(scanner_word(&reader->line));
    bool is_multiply = intrinsic == IR_MUL_U24 || intrinsic == IR_MUL_I24 ||
                       intrinsic == IR_MULHI_U24 || intrinsic == IR_MULHI_I24;
    require(reader,
            (is_multiply || intrinsic == IR_PERM || intrinsic == IR_ALIGNBYTE) &&
                scanner_accept(&reader->line, "),"),
            "this intrinsic is not supported in generic machine IR");
    return (Generic){"", (uint16_t)intrinsic, IR_I32, is_multiply ? 2 : 3};
}

static IrValue read_operation(Reader *reader) {
    if (scanner_accept_word(&reader->line, "COPY"))
        return read_copy(reader);
    if (scanner_accept(&reader->line, "G_CONSTANT i32"))
        return build_word(&reader->builder, (uint32_t)scanner_integer(&reader->line));
    Generic generic = read_opcode(reader);
    IrValue operands[3] = {0};
    for (unsigned i = 0; i < generic.count; i++) {
        require(reader, !i || scanner_accept(&reader->line, ","), "expected another operand");
        operands[i] = read_value(reader);
    }
    return build3(&reader->builder, generic.op, generic.type, operands[0], operands[1],
                  operands[2]);
}

static void read_definition(Reader *reader) {
    uint32_t number = read_number(reader);
    require(reader, scanner_accept(&reader->line, "="), "expected =");
    IrValue value = read_operation(reader);
    while (reader->values.count <= number)
        PUSH(reader->arena, reader->values, 0);
    reader->values.items[number] = value;
}

static LegalFunction *end_function(Reader *reader) {
    Builder *builder = &reader->builder;
    IndexVector values = {0};
    VECTOR(LegalPlace) places = {0};
    while (scanner_accept(&reader->line, ", implicit")) {
        IrValue value = read_value(reader);
        PUSH(reader->arena, values, value);
        PUSH(reader->arena, places,
             (LegalPlace){is_vector(builder, value) ? PLACE_VGPR : PLACE_SGPR, ANY_REGISTER, 1});
    }
    uint32_t signature =
        build_signature(builder, &(LegalSignature){0, values.count, 0}, places.items, NULL);
    build_list(builder, IR_RETURN, IR_VOID, signature, values.items, values.count);
    reader->is_open = false;
    return combine(builder->function, reader->arena, reader->arena);
}

static bool says_nothing(Scanner *line) {
    char first = scanner_peek(line);
    return !first || first == ';' || first == '#' || !line->at ||
           scanner_accept(line, "liveins:") || scanner_accept(line, "bb.0") ||
           scanner_accept(line, "- {");
}

LegalFunctions read_generic_mir(Arena *arena, const PlanOptions *options, String text) {
    Reader reader = {arena, options, text};
    LegalFunctions functions = {0};
    for (uint32_t at = 0; at < text.length; at += reader.line.line.length + 1) {
        const char *end = memchr(text.data + at, '\n', text.length - at);
        reader.line =
            (Scanner){{text.data + at, end ? (uint32_t)(end - text.data) - at : text.length - at}};
        if (string_starts_with(reader.line.line, "name:") &&
            scanner_accept(&reader.line, "name:")) {
            begin_function(&reader);
        } else if (reader.is_open && !says_nothing(&reader.line)) {
            reader.builder.location = place(&reader);
            if (scanner_accept(&reader.line, "S_ENDPGM 0"))
                PUSH(arena, functions, end_function(&reader));
            else
                read_definition(&reader);
            require(&reader, !scanner_peek(&reader.line) || scanner_peek(&reader.line) == ';',
                    "expected the end of the line");
        }
    }
    require(&reader, !reader.is_open, "the function has no S_ENDPGM");
    return functions;
}
