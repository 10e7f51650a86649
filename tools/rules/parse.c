#include "rules.h"

#include <ctype.h>

typedef struct Parser {
    Arena *arena;
    String source;
    uint32_t at;
    unsigned line;
} Parser;

static char peek(const Parser *parser) {
    if (parser->at < parser->source.length)
        return parser->source.data[parser->at];
    return '\0';
}

static _Noreturn void expected(const Parser *parser, const char *what) {
    diag_fail(parser->arena->diag, parser->at + 1, "expected %s", what);
}

static bool looking_at(const Parser *parser, const char *text) {
    String rest = {parser->source.data + parser->at, parser->source.length - parser->at};
    return string_starts_with(rest, text);
}

static bool accept(Parser *parser, const char *text) {
    if (!looking_at(parser, text))
        return false;
    parser->at += (uint32_t)strlen(text);
    return true;
}

static void advance(Parser *parser) {
    parser->line += peek(parser) == '\n';
    parser->at++;
}

static void skip_space(Parser *parser) {
    while (isspace((unsigned char)peek(parser)) || looking_at(parser, "//")) {
        if (accept(parser, "//"))
            while (peek(parser) && peek(parser) != '\n')
                advance(parser);
        else
            advance(parser);
    }
}

static String since(const Parser *parser, uint32_t start) {
    return (String){parser->source.data + start, parser->at - start};
}

static String parse_word(Parser *parser, const char *also) {
    uint32_t start = parser->at;
    while (isalnum((unsigned char)peek(parser)) || (peek(parser) && strchr(also, peek(parser))))
        parser->at++;
    if (parser->at == start)
        expected(parser, "a name or a number");
    return since(parser, start);
}

static String parse_until(Parser *parser, const char *end) {
    uint32_t start = parser->at;
    for (; !looking_at(parser, end); advance(parser))
        if (!peek(parser))
            expected(parser, end);
    String text = since(parser, start);
    accept(parser, end);
    return text;
}

static Term *parse_term(Parser *parser);

static void parse_node(Parser *parser, Term *term) {
    term->kind = TERM_NODE;
    term->text = parse_word(parser, "_");
    term->single_use = accept(parser, "!");
    if (accept(parser, ".")) {
        do
            term->types[term->type_count++] = parse_word(parser, "_");
        while (term->type_count < MAX_TYPES && accept(parser, "|"));
    }
    if (accept(parser, ":"))
        term->aux = parse_term(parser);
    for (skip_space(parser); !accept(parser, ")"); skip_space(parser)) {
        if (term->operand_count == MAX_OPERANDS)
            expected(parser, "')'");
        term->operands[term->operand_count++] = parse_term(parser);
    }
}

static Term *parse_term(Parser *parser) {
    Term *term = NEW(parser->arena, Term);
    skip_space(parser);
    if (accept(parser, "(")) {
        parse_node(parser, term);
    } else if (accept(parser, "[")) {
        term->kind = TERM_COMPUTED;
        term->text = parse_until(parser, "]");
    } else if (accept(parser, "#")) {
        term->kind = TERM_CONSTANT;
        term->text = parse_word(parser, "_");
    } else if (isdigit((unsigned char)peek(parser)) || peek(parser) == '-') {
        term->text = parse_word(parser, "-.");
        term->kind = memchr(term->text.data, '.', term->text.length) ? TERM_REAL : TERM_INTEGER;
    } else {
        term->kind = TERM_VARIABLE;
        term->text = parse_word(parser, "_");
        if (accept(parser, "@(")) {
            term->binding = term->text;
            parse_node(parser, term);
        }
    }
    return term;
}

RuleVector parse_rules(Arena *arena, String source) {
    Parser parser = {arena, source, 0, 1};
    RuleVector rules = {0};
    for (skip_space(&parser); peek(&parser); skip_space(&parser)) {
        Rule rule = {.location = parser.at + 1, .line = parser.line};
        if (peek(&parser) != '(')
            expected(&parser, "a pattern");
        rule.pattern = parse_term(&parser);
        skip_space(&parser);
        if (accept(&parser, "if"))
            rule.guard = parse_until(&parser, "=>");
        else if (!accept(&parser, "=>"))
            expected(&parser, "'if' or '=>'");
        rule.result = parse_term(&parser);
        rule.text = since(&parser, rule.location - 1);
        PUSH(arena, rules, rule);
    }
    return rules;
}
