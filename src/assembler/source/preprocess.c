#include "assembler/source/preprocess.h"

#include "base/bits.h"

enum { DEEPEST_IN_STATEMENT = 32, DEEPEST_IN_FILE = 100, MOST_GROWTH = 16 << 20 };

const NamedValue asm_data_sizes[] = {{".byte", 1},  {".short", 2}, {".2byte", 2}, {".value", 2},
                                     {".long", 4},  {".int", 4},   {".4byte", 4}, {".quad", 8},
                                     {".8byte", 8}, {""}};

void preprocess_refuse(const Preprocessor *preprocessor, String line, const char *problem) {
    preprocessor->refuse(preprocessor->context, line, problem);
    diag_fail(preprocessor->arena->diag, NO_LOCATION, "internal error: a refusal returned");
}

Location preprocess_location(const Preprocessor *preprocessor, const char *at) {
    uintptr_t offset = (uintptr_t)at - (uintptr_t)preprocessor->text.data;
    return offset <= preprocessor->text.length ? (Location)offset + 1 : preprocessor->place;
}

static void require_room(const Preprocessor *preprocessor, String line, uint64_t bytes) {
    if (preprocessor->bytes + bytes > preprocessor->most_bytes)
        preprocess_refuse(preprocessor, line,
                          preprocessor->is_file
                              ? "macros and repetitions make more than the limit of 16 MiB"
                              : "the statement grows past 16 MiB");
}

void preprocess_charge(Preprocessor *preprocessor, String line, uint64_t bytes) {
    require_room(preprocessor, line, bytes);
    preprocessor->bytes += bytes;
}

static String take_statement(Preprocessor *preprocessor, String *text) {
    uint32_t length = text->length;
    String line = asm_take_statement(text);
    preprocess_charge(preprocessor, line, length - text->length);
    return line;
}

// Empty for a label.
static String first_word(Scanner *scanner) {
    String word = scanner_word(scanner);
    return scanner_peek(scanner) == ':' ? (String){0} : word;
}

static int64_t read_last_number(const Preprocessor *preprocessor, Scanner *scanner) {
    uint64_t value = scanner_integer(scanner);
    if (scanner_peek(scanner))
        scanner_fail(scanner, "unexpected text after the directive");
    if (scanner->error)
        preprocess_refuse(preprocessor, scanner->line, scanner->error);
    return (int64_t)value;
}

static bool is_repetition(String word) {
    return string_is(word, ".rept") || string_is(word, ".rep") || string_is(word, ".irp") ||
           string_is(word, ".irpc");
}

static bool ends_macro(String word) {
    return string_is(word, ".endm") || string_is(word, ".endmacro");
}

// The text up to the statement that closes or divides the directive. `*line` becomes that
// statement.
static String take_body(Preprocessor *preprocessor, String *text, String *line) {
    const char *start = text->data;
    for (uint32_t depth = 0; text->length;) {
        String next = take_statement(preprocessor, text), word = first_word(&(Scanner){next});
        bool closes = string_is(word, ".endr") || string_is(word, ".endif") || ends_macro(word);
        if (!depth && (closes || string_is(word, ".else") || string_is(word, ".elseif"))) {
            *line = next;
            return (String){start, (uint32_t)(next.data - start)};
        }
        depth +=
            is_repetition(word) || string_starts_with(word, ".if") || string_is(word, ".macro");
        depth -= closes;
    }
    preprocess_refuse(preprocessor, *line,
                      preprocessor->is_file ? "the directive has no end"
                                            : "the directive has no end in this statement");
}

static void run_text(Preprocessor *preprocessor, String text, unsigned depth);

// Refuses as soon as the rounds to come are sure to pass the limit. Each looks at each line, and
// all that follow a round which changes no name do just what it did.
static void run_rounds(Preprocessor *preprocessor, String line, String body, int64_t count,
                       unsigned depth) {
    body = asm_trimmed(body);
    for (uint64_t least_bytes = body.length;
         count && least_bytes && !preprocessor->is_leaving_macro; count--) {
        require_room(preprocessor, line, (uint64_t)MIN(count, INT32_MAX) * least_bytes);
        uint64_t bytes = preprocessor->bytes, changes = preprocessor->changes;
        run_text(preprocessor, body, depth);
        if (preprocessor->changes == changes)
            least_bytes = preprocessor->bytes - bytes;
    }
}

static void repeat(Preprocessor *preprocessor, String word, Scanner *scanner, String *text,
                   unsigned depth) {
    String line = scanner->line, end = line, body = take_body(preprocessor, text, &end);
    if (!string_is(end, ".endr"))
        preprocess_refuse(preprocessor, end, "expected .endr");
    if (string_starts_with(word, ".irp")) {
        MacroParameter parameter = {scanner_word(scanner)};
        if (!parameter.name.length || !scanner_accept(scanner, ","))
            preprocess_refuse(preprocessor, line, "expected a name and its values");
        for (String rest = scanner_rest(scanner); rest.length;) {
            parameter.value =
                string_is(word, ".irpc") ? string_take_bytes(&rest, 1) : asm_take_argument(&rest);
            run_text(preprocessor, asm_substituted(preprocessor, body, &parameter, 1), depth);
        }
        return;
    }
    int64_t count = read_last_number(preprocessor, scanner);
    if (count < 0)
        preprocess_refuse(preprocessor, line, "the count is negative");
    run_rounds(preprocessor, line, body, count, depth);
}

static bool holds(const Preprocessor *preprocessor, String line) {
    enum { BELOW = 1, ZERO = 2, ABOVE = 4 };
    static const NamedValue tests[] = {
        {".if", BELOW | ABOVE},  {".elseif", BELOW | ABOVE}, {".ifne", BELOW | ABOVE},
        {".ifeq", ZERO},         {".iflt", BELOW},           {".ifle", BELOW | ZERO},
        {".ifge", ZERO | ABOVE}, {".ifgt", ABOVE},           {""}};
    const IsaSymbols *symbols = preprocessor->symbols;
    Scanner scanner = {line, .symbols = symbols};
    String word = scanner_word(&scanner), rest = scanner_rest(&scanner);
    if (string_is(word, ".ifdef") || string_is(word, ".ifndef") || string_is(word, ".ifnotdef"))
        return symbols->find(symbols->context, scanner_name(&scanner), &(IsaValue){0}) ==
               string_is(word, ".ifdef");
    if (string_is(word, ".ifb") || string_is(word, ".ifnb"))
        return !rest.length == string_is(word, ".ifb");
    if (string_is(word, ".ifc") || string_is(word, ".ifnc") || string_is(word, ".ifeqs") ||
        string_is(word, ".ifnes")) {
        String first = asm_trimmed(string_take_up_to(&rest, ','));
        return string_equal(first, asm_trimmed(rest)) != string_starts_with(word, ".ifn");
    }
    const NamedValue *test = named_value_find(tests, word);
    if (!test && !string_is(line, ".else"))
        preprocess_refuse(preprocessor, line, "this directive is not supported here");
    int64_t value = test ? read_last_number(preprocessor, &scanner) : 0;
    return !test || (test->value & (value < 0 ? BELOW : value ? ABOVE : ZERO));
}

static void choose(Preprocessor *preprocessor, String line, String *text, unsigned depth) {
    for (bool chosen = false; !string_is(line, ".endif");) {
        if (string_starts_with(line, ".end"))
            preprocess_refuse(preprocessor, line, "expected .endif");
        bool runs = !chosen && holds(preprocessor, line);
        String body = take_body(preprocessor, text, &line);
        if (runs)
            run_text(preprocessor, body, depth);
        chosen |= runs;
    }
}

static void pass_metadata(Preprocessor *preprocessor, String line, String *text) {
    while (text->length) {
        String end = take_statement(preprocessor, text);
        if (string_is(end, ".end_amdgpu_metadata")) {
            preprocessor->read(preprocessor->context,
                               (String){line.data, (uint32_t)(end.data - line.data)});
            return;
        }
    }
    preprocess_refuse(preprocessor, line, "the directive has no end");
}

// Returns whether the statement was one of those that only a file has.
static bool run_file_statement(Preprocessor *preprocessor, String word, Scanner *scanner,
                               String *text, unsigned depth) {
    String line = scanner->line;
    uint32_t macro = string_map_get(&preprocessor->macro_numbers, word);
    if (macro && scanner_peek(scanner) != '=') {
        preprocessor->open_macros++;
        run_text(preprocessor,
                 expand_macro(preprocessor, &preprocessor->macros.items[macro - 1], scanner),
                 depth);
        preprocessor->open_macros--;
        preprocessor->is_leaving_macro = false;
    } else if (string_is(word, ".macro")) {
        String body = take_body(preprocessor, text, &line);
        if (!ends_macro(line))
            preprocess_refuse(preprocessor, line, "expected .endm");
        define_macro(preprocessor, scanner, body);
    } else if (string_is(word, ".purgem")) {
        *string_map_at(&preprocessor->macro_numbers, scanner_word(scanner)) = 0;
    } else if (string_is(word, ".exitm") && preprocessor->open_macros) {
        preprocessor->is_leaving_macro = true;
    } else if (string_is(word, ".amdgpu_metadata")) {
        pass_metadata(preprocessor, line, text);
    } else {
        return false;
    }
    return true;
}

static void run_text(Preprocessor *preprocessor, String text, unsigned depth) {
    for (String line;
         !preprocessor->is_leaving_macro && (line = take_statement(preprocessor, &text)).length;) {
        preprocessor->place = preprocess_location(preprocessor, line.data);
        if (depth > (preprocessor->is_file ? DEEPEST_IN_FILE : DEEPEST_IN_STATEMENT))
            preprocess_refuse(preprocessor, line,
                              preprocessor->is_file
                                  ? "macros and directives are nested too deeply: the limit is 100"
                                  : "directives are nested too deeply: the limit is 32");
        Scanner scanner = {line, .symbols = preprocessor->symbols};
        bool may_be_special = line.data[0] == '.' || preprocessor->macros.count;
        String word = may_be_special ? first_word(&scanner) : (String){0};
        if (is_repetition(word))
            repeat(preprocessor, word, &scanner, &text, depth + 1);
        else if (string_starts_with(word, ".if"))
            choose(preprocessor, line, &text, depth + 1);
        else if (!word.length || !preprocessor->is_file ||
                 !run_file_statement(preprocessor, word, &scanner, &text, depth + 1))
            preprocessor->read(preprocessor->context, line);
    }
}

void preprocess(Preprocessor *preprocessor, String text) {
    enum { LOOKS_AT_A_FILE = 8 }; // each level of conditions takes one
    preprocessor->most_bytes =
        MOST_GROWTH + (preprocessor->is_file ? LOOKS_AT_A_FILE * (uint64_t)text.length : 0);
    preprocessor->macro_numbers.arena = preprocessor->arena;
    preprocessor->text = text;
    preprocessor->text = asm_without_comments(preprocessor, text);
    run_text(preprocessor, preprocessor->text, 0);
}
