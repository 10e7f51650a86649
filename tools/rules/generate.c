// Writes the C matcher of a file of rules: a function for each operation at a pattern's root, which
// tries that operation's rules in order. The file that includes it defines the RULE_ macros.
#include "rules.h"

#include <ctype.h>

typedef struct Operation {
    const char *name, *properties;
} Operation;

static const Operation operations[] = {
#define IR_OP(name, spelling, signature, properties) {#name, #properties},
#include "ir/ops.def"
#undef IR_OP
};

enum { MAX_NAMES = 32 };

typedef struct Name {
    String text;
    bool is_constant;
} Name;

typedef struct Generator {
    Buffer *out;
    const Rule *rule;
    Name names[MAX_NAMES];
    unsigned name_count;
    unsigned temporaries;
    unsigned swaps; // a bit for each commutative node that is still to be met
} Generator;

static String format_name(const Generator *generator, const char *prefix, String name) {
    Buffer text = {.arena = generator->out->arena};
    buffer_text(&text, prefix);
    for (uint32_t i = 0; i < name.length; i++)
        buffer_char(&text, (char)toupper((unsigned char)name.data[i]));
    return buffer_contents(&text);
}

static const Operation *find_operation(const Generator *generator, String name) {
    String upper = format_name(generator, "", name);
    for (size_t i = 0; i < COUNT_OF(operations); i++)
        if (string_is(upper, operations[i].name))
            return &operations[i];
    diag_fail(generator->out->arena->diag, generator->rule->location, "unknown operation '%.*s'",
              STRING_ARGS(name));
}

static bool is_constant_term(const Term *term) {
    return term->kind != TERM_NODE && term->kind != TERM_VARIABLE;
}

static bool is_machine_instruction(const Term *term) {
    return term->kind == TERM_NODE && isupper((unsigned char)term->text.data[0]);
}

static unsigned count_appearances(const Term *within, String name) {
    unsigned count = within->kind == TERM_VARIABLE && string_equal(within->text, name);
    for (unsigned i = 0; i < within->operand_count; i++)
        count += count_appearances(within->operands[i], name);
    return count;
}

static bool matches_anything(const Generator *generator, const Term *term) {
    return term->kind == TERM_VARIABLE &&
           (string_is(term->text, "_") ||
            count_appearances(generator->rule->pattern, term->text) == 1);
}

// The builder keeps a constant on the right.
static bool needs_both_orders(const Generator *generator, const Term *term) {
    if (!strstr(find_operation(generator, term->text)->properties, "COMMUTATIVE") ||
        is_constant_term(term->operands[1]))
        return false;
    return !matches_anything(generator, term->operands[0]) ||
           !matches_anything(generator, term->operands[1]);
}

static unsigned count_swaps(const Generator *generator, const Term *term) {
    if (term->kind != TERM_NODE)
        return 0;
    unsigned count = needs_both_orders(generator, term);
    for (unsigned i = 0; i < term->operand_count; i++)
        count += count_swaps(generator, term->operands[i]);
    return count;
}

static const Name *find_name(const Generator *generator, String text) {
    for (unsigned i = 0; i < generator->name_count; i++)
        if (string_equal(generator->names[i].text, text))
            return &generator->names[i];
    return NULL;
}

// A name's second appearance must match the same thing as its first.
static void bind(Generator *generator, String name, bool is_constant, String expression) {
    if (string_is(name, "_"))
        return;
    if (find_name(generator, name)) {
        buffer_format(generator->out, "        if (%.*s != %.*s) break;\n", STRING_ARGS(name),
                      STRING_ARGS(expression));
        return;
    }
    if (generator->name_count == MAX_NAMES)
        diag_fail(generator->out->arena->diag, generator->rule->location, "too many names");
    generator->names[generator->name_count++] = (Name){name, is_constant};
    buffer_format(generator->out, "        const %s %.*s = %.*s; (void)%.*s;\n",
                  is_constant ? "uint64_t" : "IrValue", STRING_ARGS(name), STRING_ARGS(expression),
                  STRING_ARGS(name));
}

static String join(const Generator *generator, const char *before, String middle,
                   const char *after) {
    Buffer text = {.arena = generator->out->arena};
    buffer_format(&text, "%s%.*s%s", before, STRING_ARGS(middle), after);
    return buffer_contents(&text);
}

static String new_temporary(Generator *generator) {
    Buffer text = {.arena = generator->out->arena};
    buffer_format(&text, "t%u_", generator->temporaries++);
    return buffer_contents(&text);
}

// An aux in capitals is a C constant.
static bool is_aux_name(const Term *aux) {
    return aux->kind == TERM_VARIABLE && islower((unsigned char)aux->text.data[0]);
}

static void match_types(Generator *generator, const Term *term, String node, String usual_type) {
    Buffer *out = generator->out;
    if (!term->type_count && usual_type.length)
        buffer_format(out, "        if (%.*s->type != %.*s) break;\n", STRING_ARGS(node),
                      STRING_ARGS(usual_type));
    if (!term->type_count || string_is(term->types[0], "any"))
        return;
    buffer_text(out, "        if (");
    for (unsigned i = 0; i < term->type_count; i++) {
        String type = format_name(generator, "IR_", term->types[i]);
        buffer_format(out, "%s%.*s->type != %.*s", i ? " && " : "", STRING_ARGS(node),
                      STRING_ARGS(type));
    }
    buffer_text(out, ") break;\n");
}

static void match(Generator *generator, const Term *term, String value, String type);

static void match_node(Generator *generator, const Term *term, String node, String usual_type) {
    match_types(generator, term, node, usual_type);
    if (term->aux && is_aux_name(term->aux))
        bind(generator, term->aux->text, true, join(generator, "", node, "->aux"));
    else if (term->aux)
        buffer_format(generator->out, "        if (%.*s->aux != (%.*s)) break;\n",
                      STRING_ARGS(node), STRING_ARGS(term->aux->text));
    bool swapped = false;
    if (needs_both_orders(generator, term)) {
        swapped = generator->swaps & 1;
        generator->swaps >>= 1;
    }
    static const char *const fields[MAX_OPERANDS] = {"->args[0]", "->args[1]", "->args[2]"};
    for (unsigned i = 0; i < term->operand_count; i++) {
        const char *field = fields[swapped && i < 2 ? 1 - i : i];
        if (!field)
            diag_fail(generator->out->arena->diag, generator->rule->location, "too many operands");
        match(generator, term->operands[i], join(generator, "", node, field),
              join(generator, "", node, "->type"));
    }
}

static void print_constant(Generator *generator, const Term *term, String type) {
    if (term->kind == TERM_REAL)
        buffer_format(generator->out, "legal_real_bits(%.*s, %.*s)", STRING_ARGS(type),
                      STRING_ARGS(term->text));
    else
        buffer_format(generator->out, "(uint64_t)(%.*s)", STRING_ARGS(term->text));
}

static void match(Generator *generator, const Term *term, String value, String type) {
    Buffer *out = generator->out;
    if (term->kind == TERM_VARIABLE) {
        bind(generator, term->text, false, value);
        return;
    }
    String node = new_temporary(generator);
    buffer_format(out, "        const IrInst *%.*s = RULE_INST(%.*s);\n", STRING_ARGS(node),
                  STRING_ARGS(value));
    if (term->kind != TERM_NODE && term->kind != TERM_CONSTANT) {
        buffer_format(out, "        if (!RULE_IS_LITERAL(%.*s, %.*s, ", STRING_ARGS(node),
                      STRING_ARGS(type));
        print_constant(generator, term, type);
        buffer_text(out, ")) break;\n");
        return;
    }
    String op =
        term->kind == TERM_NODE ? format_name(generator, "IR_", term->text) : STRING("IR_CONST");
    buffer_format(out, "        if (%.*s->op != %.*s) break;\n", STRING_ARGS(node),
                  STRING_ARGS(op));
    if (term->kind == TERM_CONSTANT) {
        bind(generator, term->text, true, join(generator, "ir_const_bits(", node, ")"));
        return;
    }
    if (term->single_use)
        buffer_format(out, "        if (!RULE_SINGLE_USE(%.*s)) break;\n", STRING_ARGS(value));
    if (term->binding.length)
        bind(generator, term->binding, false, value);
    match_node(generator, term, node, type);
}

static void require_instructions(Generator *generator, const Term *term) {
    if (is_machine_instruction(term))
        buffer_format(generator->out, "        if (!RULE_AVAILABLE(%.*s)) break;\n",
                      STRING_ARGS(term->text));
    for (unsigned i = 0; i < term->operand_count; i++)
        require_instructions(generator, term->operands[i]);
}

// Each part goes in a temporary of its own, because C leaves the order of arguments open.
static String construct(Generator *generator, const Term *term, String type) {
    Buffer *out = generator->out;
    if (term->type_count)
        type = format_name(generator, "IR_", term->types[0]);
    Buffer operands = {.arena = out->arena};
    for (unsigned i = 0; i < term->operand_count; i++) {
        String operand = construct(generator, term->operands[i], type);
        buffer_format(&operands, ", %.*s", STRING_ARGS(operand));
    }
    if (!term->operand_count)
        buffer_text(&operands, ", 0");
    const Name *name = term->kind == TERM_VARIABLE ? find_name(generator, term->text) : NULL;
    if (term->kind == TERM_VARIABLE && !name)
        diag_fail(out->arena->diag, generator->rule->location, "the pattern doesn't bind '%.*s'",
                  STRING_ARGS(term->text));
    String result = new_temporary(generator);
    buffer_format(out, "        RuleResult %.*s = ", STRING_ARGS(result));
    if (term->kind == TERM_NODE) {
        bool is_machine = is_machine_instruction(term);
        String op = format_name(generator, is_machine ? "" : "IR_", term->text);
        String aux = term->aux ? term->aux->text : STRING("0");
        buffer_format(out, "%s(%.*s, %.*s, (%.*s), %u%.*s);\n",
                      is_machine ? "RULE_MACHINE" : "RULE_BUILD", STRING_ARGS(op),
                      STRING_ARGS(type), STRING_ARGS(aux), term->operand_count,
                      STRING_ARGS(buffer_contents(&operands)));
    } else if (name && !name->is_constant) {
        buffer_format(out, "RULE_VALUE(%.*s);\n", STRING_ARGS(term->text));
    } else {
        buffer_format(out, "RULE_CONST(%.*s, ", STRING_ARGS(type));
        print_constant(generator, term, type);
        buffer_text(out, ");\n");
    }
    return result;
}

// On one line, as a C string.
static void print_quoted(Buffer *out, String text) {
    buffer_char(out, '"');
    for (uint32_t i = 0; i < text.length; i++) {
        if (!isspace((unsigned char)text.data[i]))
            buffer_char(out, text.data[i]);
        else if (LAST(*out) != ' ')
            buffer_char(out, ' ');
    }
    buffer_char(out, '"');
}

static void generate_rule(Buffer *out, const Rule *rule) {
    unsigned orders = 1U << count_swaps(&(Generator){.out = out, .rule = rule}, rule->pattern);
    for (unsigned swaps = 0; swaps < orders; swaps++) {
        Generator generator = {.out = out, .rule = rule, .swaps = swaps};
        buffer_format(out, "    do { // line %u\n", rule->line);
        match_node(&generator, rule->pattern, STRING("root"), (String){0});
        if (rule->guard.length)
            buffer_format(out, "        if (!(%.*s)) break;\n", STRING_ARGS(rule->guard));
        require_instructions(&generator, rule->result);
        String result = construct(&generator, rule->result, STRING("root->type"));
        buffer_format(out, "        *result = %.*s;\n        return ", STRING_ARGS(result));
        print_quoted(out, rule->text);
        buffer_text(out, ";\n    } while (0);\n");
    }
}

static bool is_first_with_its_root(RuleVector rules, const Rule *rule) {
    for (const Rule *earlier = rules.items; earlier != rule; earlier++)
        if (string_equal(earlier->pattern->text, rule->pattern->text))
            return false;
    return true;
}

void generate_matcher(Buffer *out, RuleVector rules) {
    const char *parameters = "(RuleContext *context, const IrInst *root, RuleResult *result) {\n";
    FOR_EACH (Rule, first, rules) {
        if (!is_first_with_its_root(rules, first))
            continue;
        String op = first->pattern->text;
        buffer_format(out, "static const char *RULE_NAME(match_%.*s)%s    (void)context;\n",
                      STRING_ARGS(op), parameters);
        FOR_EACH (Rule, rule, rules) {
            if (string_equal(rule->pattern->text, op))
                generate_rule(out, rule);
        }
        buffer_text(out, "    return 0;\n}\n\n");
    }
    buffer_format(out,
                  "// The text of the rule that fired, or null.\n"
                  "static const char *RULE_NAME(match)%s    switch (root->op) {\n",
                  parameters);
    FOR_EACH (Rule, rule, rules) {
        if (!is_first_with_its_root(rules, rule))
            continue;
        String op = format_name(&(Generator){.out = out}, "IR_", rule->pattern->text);
        buffer_format(out, "    case %.*s: return RULE_NAME(match_%.*s)(context, root, result);\n",
                      STRING_ARGS(op), STRING_ARGS(rule->pattern->text));
    }
    buffer_text(out, "    default: return 0;\n    }\n}\n");
}
