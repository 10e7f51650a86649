#include "ir/constraints.h"

IrConstraint ir_take_constraint(String *list) {
    IrConstraint constraint = {string_take_up_to(list, ',')};
    String codes = constraint.text;
    constraint.role = string_take(&codes, "=")   ? ASM_OUTPUT
                      : string_take(&codes, "~") ? ASM_CLOBBER
                                                 : ASM_INPUT;
    constraint.is_in_memory = string_take(&codes, "*");
    constraint.is_early = string_take(&codes, "&");
    constraint.codes = codes;
    return constraint;
}

String ir_take_constraint_code(String *codes) {
    uint32_t digits = 0;
    while (digits < codes->length && codes->data[digits] >= '0' && codes->data[digits] <= '9')
        digits++;
    String rest = *codes;
    if (string_take(&rest, "{"))
        string_take_up_to(&rest, '}');
    else
        string_take_bytes(&rest, digits ? digits : string_starts_with(rest, "^") ? 3 : 1);
    return string_take_bytes(codes, codes->length - rest.length);
}

// The bank, v, a or s, of the register that the code names in either case. 0 if it names none.
static char named_bank(String code) {
    enum { LOWER_CASE = 'a' - 'A' };
    if (code.length < 3 || code.data[0] != '{')
        return 0;
    int first = code.data[1] | LOWER_CASE, second = code.data[2] | LOWER_CASE;
    return first == 'a' ? 'a' : first == 'v' && second != 'c' ? 'v' : 's'; // vcc is scalar
}

bool ir_has_scalar_outputs(String list) {
    while (list.length) {
        IrConstraint constraint = ir_take_constraint(&list);
        while (constraint.role == ASM_OUTPUT && constraint.codes.length) {
            String code = ir_take_constraint_code(&constraint.codes);
            if (!string_is(code, "s") && !string_is(code, "r") && named_bank(code) != 's')
                return false;
        }
    }
    return true;
}

bool ir_names_a_vgpr(String list) {
    while (list.length)
        for (String codes = ir_take_constraint(&list).codes; codes.length;)
            if (named_bank(ir_take_constraint_code(&codes)) == 'v')
                return true;
    return false;
}
