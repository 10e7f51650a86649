// The assembler's integer expressions, with its precedences, which are not C's.
#include "base/bits.h"
#include "isa/syntax/scanner.h"

enum { DEEPEST_NESTING = 64 };

typedef enum Operator {
    EITHER,
    BOTH,
    EQUAL,
    UNEQUAL,
    AT_MOST,
    AT_LEAST,
    LESS,
    GREATER,
    ADD,
    SUBTRACT,
    OR,
    XOR,
    AND,
    MULTIPLY,
    DIVIDE,
    REMAINDER,
    SHIFT_LEFT,
    SHIFT_RIGHT
} Operator;

// One that starts with another comes before it.
static const struct {
    char text[3];
    uint8_t which, precedence;
} operators[] = {
    {"||", EITHER, 1},      {"&&", BOTH, 2},    {"==", EQUAL, 3},    {"!=", UNEQUAL, 3},
    {"<>", UNEQUAL, 3},     {"<=", AT_MOST, 3}, {">=", AT_LEAST, 3}, {"<<", SHIFT_LEFT, 6},
    {">>", SHIFT_RIGHT, 6}, {"<", LESS, 3},     {">", GREATER, 3},   {"+", ADD, 4},
    {"-", SUBTRACT, 4},     {"|", OR, 5},       {"^", XOR, 5},       {"&", AND, 5},
    {"*", MULTIPLY, 6},     {"/", DIVIDE, 6},   {"%", REMAINDER, 6}};

// A comparison that holds is -1.
static uint64_t apply(Scanner *scanner, Operator which, uint64_t a, uint64_t b) {
    int64_t signed_a = (int64_t)a, signed_b = (int64_t)b;
    if ((which == DIVIDE || which == REMAINDER) && !b) {
        scanner_fail(scanner, "division by zero");
        return 0;
    }
    switch (which) {
    case EITHER: return a || b;
    case BOTH: return a && b;
    case EQUAL: return -(uint64_t)(a == b);
    case UNEQUAL: return -(uint64_t)(a != b);
    case AT_MOST: return -(uint64_t)(signed_a <= signed_b);
    case AT_LEAST: return -(uint64_t)(signed_a >= signed_b);
    case LESS: return -(uint64_t)(signed_a < signed_b);
    case GREATER: return -(uint64_t)(signed_a > signed_b);
    case ADD: return a + b;
    case SUBTRACT: return a - b;
    case OR: return a | b;
    case XOR: return a ^ b;
    case AND: return a & b;
    case MULTIPLY: return a * b;
    case DIVIDE: return signed_b == -1 ? -a : (uint64_t)(signed_a / signed_b);
    case REMAINDER: return signed_b == -1 ? 0 : (uint64_t)(signed_a % signed_b);
    default: break;
    }
    if (b >= 64)
        scanner_fail(scanner, "the shift is out of range");
    return which == SHIFT_LEFT ? a << (b & 63) : a >> (b & 63);
}

// Addresses in one section cancel each other.
static IsaValue add_addresses(Scanner *scanner, IsaValue a, IsaValue b) {
    if (a.section == b.subtracted && !a.relocation)
        a.section = b.subtracted = 0;
    if (b.section == a.subtracted && !b.relocation)
        b.section = a.subtracted = 0;
    if ((a.section && b.section) || (a.subtracted && b.subtracted) ||
        (a.relocation && b.relocation))
        scanner_fail(scanner, "no relocation can express this value");
    return (IsaValue){
        a.number + b.number,         a.section | b.section,       a.section ? a.symbol : b.symbol,
        a.subtracted | b.subtracted, a.relocation | b.relocation, .uses_labels = true};
}

static void require_number(Scanner *scanner, IsaValue value) {
    if (value.is_unknown)
        scanner_fail(scanner, "expected a number, or a name that .set has given one");
    else if (!isa_value_is_number(value))
        scanner_fail(scanner,
                     "expected a number, and not an address or a name that is not defined");
}

static IsaValue combine(Scanner *scanner, Operator which, IsaValue a, IsaValue b) {
    if (a.is_unknown || b.is_unknown)
        return (IsaValue){.is_unknown = true};
    bool are_numbers = isa_value_is_number(a) && isa_value_is_number(b);
    if (!are_numbers && which == ADD)
        return add_addresses(scanner, a, b);
    if (!are_numbers && which == SUBTRACT && !b.subtracted && !b.relocation)
        return add_addresses(scanner, a, (IsaValue){-b.number, .subtracted = b.section});
    require_number(scanner, a);
    require_number(scanner, b);
    return (IsaValue){apply(scanner, which, a.number, b.number),
                      .uses_labels = a.uses_labels || b.uses_labels};
}

static IsaValue read_binary(Scanner *scanner, unsigned precedence, unsigned depth);

// What llc writes for a kernel's resources, where they depend on functions that come later.
typedef enum Function {
    MAXIMUM,
    MINIMUM,
    BITWISE_OR,
    ALIGN_TO,
    TOTAL_VGPRS,
    EXTRA_SGPRS,
    PREFETCH_SIZE
} Function;

static const NamedValue *function_at(Scanner *scanner, String name) {
    static const NamedValue functions[] = {{"max", MAXIMUM},
                                           {"min", MINIMUM},
                                           {"or", BITWISE_OR},
                                           {"alignto", ALIGN_TO},
                                           {"totalnumvgprs", TOTAL_VGPRS},
                                           {"extrasgprs", EXTRA_SGPRS},
                                           {"instprefsize", PREFETCH_SIZE},
                                           {""}};
    const Target *target = scanner->symbols->target;
    return target && target->processor && scanner_peek(scanner) == '('
               ? named_value_find(functions, name)
               : NULL;
}

static uint64_t apply_function(Scanner *scanner, Function which, const uint64_t *arguments,
                               unsigned count) {
    enum { PREFETCH_GRANULE = 128 };
    const Target *target = scanner->symbols->target;
    uint64_t a = arguments[0], b = arguments[1];
    if (which == ALIGN_TO && count == 2 && b)
        return divide_up(a, b) * b;
    if (which == TOTAL_VGPRS && count == 2) // of the AGPRs and the VGPRs
        return a && target_has(target, FEATURE_UNIFIED_AGPRS) ? align_up(b, 4) + a : MAX(a, b);
    if (which == EXTRA_SGPRS && count == 3)
        return target_extra_sgprs(target, a, b, arguments[2]);
    if (which == PREFETCH_SIZE && count == 1)
        return MIN(divide_up(a, PREFETCH_GRANULE), target->generation == GEN_GFX11 ? 63U : 255U);
    if (which > BITWISE_OR)
        scanner_fail(scanner, "the function has the wrong arguments");
    return a;
}

static IsaValue read_call(Scanner *scanner, Function which, unsigned depth) {
    uint64_t arguments[3] = {0};
    unsigned count = 0;
    IsaValue result = {0};
    scanner_expect(scanner, '(');
    do {
        IsaValue next = read_binary(scanner, 1, depth + 1);
        result = combine(scanner, OR, result, next);
        bool is_less = (int64_t)next.number < (int64_t)arguments[0];
        if (!count || (which == MAXIMUM && !is_less) || (which == MINIMUM && is_less))
            arguments[0] = next.number;
        else if (count < COUNT_OF(arguments))
            arguments[count] = next.number;
        count++;
    } while (scanner_accept(scanner, ","));
    scanner_expect(scanner, ')');
    if (!result.is_unknown && which != BITWISE_OR)
        result.number = apply_function(scanner, which, arguments, count);
    return result;
}

// 1b and 1f name the nearest label 1, backwards and forwards.
static String read_name(Scanner *scanner) {
    Scanner ahead = *scanner;
    String name = scanner_label(&ahead);
    if (ahead.at > name.length && ahead.line.data[ahead.at - 1] == '"')
        return scanner_name(scanner);
    if (name.length && name.data[0] >= '0' && name.data[0] <= '9') {
        String letter = scanner_word(&ahead);
        if (letter.data != name.data + name.length ||
            !(string_is(letter, "b") || string_is(letter, "f")))
            return (String){0};
        name.length++;
    }
    *scanner = ahead;
    return name;
}

static IsaValue read_symbol(Scanner *scanner, String name) {
    const IsaSymbols *symbols = scanner->symbols;
    IsaValue value;
    if (!symbols->find || !symbols->find(symbols->context, name, &value))
        value = (IsaValue){.is_unknown = true};
    if (!symbols->suffixes) {
        require_number(scanner, value);
    } else if (scanner_accept(scanner, "@")) {
        String suffix = scanner_rest(scanner);
        do
            scanner_word(scanner);
        while (scanner_accept(scanner, "@"));
        suffix.length = (uint32_t)(scanner->line.data + scanner->at - suffix.data);
        while (suffix.length && suffix.data[suffix.length - 1] <= ' ')
            suffix.length--;
        const NamedValue *found = named_value_find(symbols->suffixes, suffix);
        if (!found)
            scanner_fail(scanner, "this kind of relocation is not supported");
        value.relocation = found ? (uint8_t)found->value : 0;
    }
    return value;
}

static IsaValue read_term(Scanner *scanner, unsigned depth) {
    if (depth > DEEPEST_NESTING) {
        scanner_fail(scanner, "the expression is nested too deeply");
        return (IsaValue){0};
    }
    if (scanner_accept(scanner, "-"))
        return combine(scanner, SUBTRACT, (IsaValue){0}, read_term(scanner, depth + 1));
    if (scanner_accept(scanner, "~"))
        return combine(scanner, XOR, (IsaValue){UINT64_MAX}, read_term(scanner, depth + 1));
    if (scanner_accept(scanner, "!")) {
        IsaValue value = combine(scanner, OR, (IsaValue){0}, read_term(scanner, depth + 1));
        value.number = !value.number;
        return value;
    }
    if (scanner_accept(scanner, "+"))
        return read_term(scanner, depth + 1);
    if (scanner_accept(scanner, "(")) {
        IsaValue value = read_binary(scanner, 1, depth + 1);
        scanner_expect(scanner, ')');
        return value;
    }
    String name = read_name(scanner);
    if (name.length) {
        const NamedValue *function = function_at(scanner, name);
        return function ? read_call(scanner, function->value, depth) : read_symbol(scanner, name);
    }
    IsaValue value = {scanner_literal(scanner)};
    // C's suffixes mean nothing.
    for (unsigned i = 0; i < 3 && scanner->at < scanner->line.length &&
                         (scanner->line.data[scanner->at] | 32) == "ull"[i];
         i++)
        scanner->at++;
    return value;
}

static IsaValue read_binary(Scanner *scanner, unsigned precedence, unsigned depth) {
    IsaValue value = read_term(scanner, depth);
    for (char next; (next = scanner_peek(scanner));) {
        Scanner ahead = *scanner;
        unsigned i = 0;
        while (i < COUNT_OF(operators) &&
               (operators[i].text[0] != next || !scanner_accept(&ahead, operators[i].text)))
            i++;
        if (i == COUNT_OF(operators) || operators[i].precedence < precedence)
            break;
        *scanner = ahead;
        IsaValue right = read_binary(scanner, operators[i].precedence + 1U, depth + 1);
        value = combine(scanner, operators[i].which, value, right);
    }
    return value;
}

IsaValue scanner_value(Scanner *scanner) {
    uint64_t number;
    if (scanner_accept_plain_number(scanner, &number))
        return (IsaValue){number};
    return scanner->symbols ? read_binary(scanner, 1, 0) : (IsaValue){scanner_literal(scanner)};
}

uint64_t scanner_term(Scanner *scanner) {
    IsaValue value = scanner->symbols ? read_term(scanner, 0) : scanner_value(scanner);
    require_number(scanner, value);
    return value.number;
}

uint64_t scanner_integer(Scanner *scanner) {
    IsaValue value = scanner_value(scanner);
    require_number(scanner, value);
    return value.number;
}

bool scanner_at_integer(Scanner *scanner) {
    Scanner ahead = *scanner;
    scanner_accept(&ahead, "-");
    char next = scanner_peek(&ahead);
    if (next >= '0' && next <= '9')
        return true;
    const IsaSymbols *symbols = scanner->symbols;
    if (!symbols || !next)
        return false;
    if (strchr("(~!+-'", next))
        return true;
    String name = scanner_word(&ahead);
    IsaValue value;
    return symbols->find &&
           (function_at(&ahead, name) ||
            (symbols->find(symbols->context, name, &value) && isa_value_is_number(value)));
}
