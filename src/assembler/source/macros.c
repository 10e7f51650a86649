// The parameters and arguments of .macro and .irp.
#include "assembler/source/preprocess.h"

enum { MOST_PARAMETERS = 256 };

static bool is_operator(char character) {
    return character && strchr("+-~/*=|^&!<>%", character);
}

// A comma ends one, and so do blanks that have no operator beside them. Quotes are dropped.
String asm_take_argument(String *list) {
    Scanner scanner = {*list};
    String argument = {0};
    if (scanner_peek(&scanner) == '"') {
        argument = scanner_name(&scanner);
    } else {
        uint32_t start = scanner.at, end = start;
        for (unsigned depth = 0; scanner.at < list->length;) {
            char next = scanner_peek(&scanner);
            bool is_apart =
                scanner.at > end && !is_operator(next) && !is_operator(list->data[end - 1]);
            if (scanner.at == list->length || (!depth && (next == ',' || is_apart)))
                break;
            depth += (next == '(' || next == '[') - (depth && (next == ')' || next == ']'));
            end = ++scanner.at;
        }
        argument = (String){list->data + start, end - start};
    }
    scanner_accept(&scanner, ",");
    scanner_peek(&scanner);
    string_take_bytes(list, scanner.error ? list->length : scanner.at);
    return argument;
}

// `count` if there is none.
static uint32_t find_parameter(const MacroParameter *parameters, uint32_t count, String name) {
    uint32_t index = 0;
    while (index < count && !string_equal(parameters[index].name, name))
        index++;
    return index;
}

// \() only ends a name, and \@ counts the macros that have been expanded.
String asm_substituted(Preprocessor *preprocessor, String body, const MacroParameter *parameters,
                       uint32_t count) {
    Buffer out = {.arena = preprocessor->arena};
    preprocess_charge(preprocessor, body, body.length + 1);
    RESERVE(out.arena, out, body.length + 1);
    for (String rest = body; rest.length;) {
        const char *slash = memchr(rest.data, '\\', rest.length);
        buffer_string(&out, string_take_up_to(&rest, '\\'));
        if (!slash || string_take(&rest, "()"))
            continue;
        if (preprocessor->open_macros && string_take(&rest, "@")) {
            buffer_decimal(&out, preprocessor->expansions);
            continue;
        }
        Scanner ahead = {rest};
        uint32_t index = find_parameter(parameters, count, scanner_word(&ahead));
        preprocess_charge(preprocessor, body, count);
        if (index == count) {
            buffer_char(&out, '\\');
            continue;
        }
        preprocess_charge(preprocessor, body, parameters[index].value.length);
        buffer_string(&out, parameters[index].value);
        string_take_bytes(&rest, ahead.at);
    }
    return buffer_contents(&out);
}

static MacroParameter read_parameter(const Preprocessor *preprocessor, Scanner *scanner) {
    MacroParameter parameter = {scanner_word(scanner)};
    if (scanner_accept(scanner, ":")) {
        parameter.is_required = scanner_accept_word(scanner, "req");
        parameter.takes_rest = scanner_accept_word(scanner, "vararg");
    }
    if (!parameter.name.length)
        preprocess_refuse(preprocessor, scanner->line, "expected a parameter's name");
    if (scanner_accept(scanner, "=")) {
        String rest = scanner_rest(scanner);
        parameter.value = asm_take_argument(&rest);
        scanner->at = scanner->line.length - rest.length;
    }
    scanner_accept(scanner, ",");
    return parameter;
}

void define_macro(Preprocessor *preprocessor, Scanner *scanner, String body) {
    String name = scanner_word(scanner);
    if (!name.length || string_map_get(&preprocessor->macro_numbers, name))
        preprocess_refuse(preprocessor, scanner->line, "expected a name that no macro has yet");
    Macro macro = {.body = body};
    for (scanner_accept(scanner, ","); scanner_peek(scanner);) {
        MacroParameter parameter = read_parameter(preprocessor, scanner);
        if (macro.parameters.count == MOST_PARAMETERS)
            preprocess_refuse(preprocessor, scanner->line, "a macro can have 256 parameters");
        PUSH(preprocessor->arena, macro.parameters, parameter);
    }
    PUSH(preprocessor->arena, preprocessor->macros, macro);
    *string_map_at(&preprocessor->macro_numbers, name) = preprocessor->macros.count;
}

// An argument is in its parameter's position, or has its name and = before it.
String expand_macro(Preprocessor *preprocessor, const Macro *macro, Scanner *scanner) {
    uint32_t count = macro->parameters.count;
    MacroParameter parameters[MOST_PARAMETERS];
    preprocess_charge(preprocessor, scanner->line, count);
    for (uint32_t i = 0; i < count; i++)
        parameters[i] = macro->parameters.items[i];
    String rest = scanner_rest(scanner);
    for (uint32_t position = 0; rest.length; position++) {
        Scanner ahead = {rest};
        uint32_t index = find_parameter(parameters, count, scanner_word(&ahead));
        if (index < count && scanner_accept(&ahead, "=") && scanner_peek(&ahead) != '=')
            rest = scanner_rest(&ahead);
        else
            index = position;
        if (index >= count)
            preprocess_refuse(preprocessor, scanner->line, "the macro has too many arguments");
        String value = parameters[index].takes_rest ? string_take_bytes(&rest, rest.length)
                                                    : asm_take_argument(&rest);
        if (value.length)
            parameters[index].value = value;
    }
    for (uint32_t i = 0; i < count; i++)
        if (parameters[i].is_required && !parameters[i].value.length)
            preprocess_refuse(preprocessor, scanner->line, "a required argument is missing");
    String text = asm_substituted(preprocessor, macro->body, parameters, count);
    preprocessor->expansions++;
    return text;
}
