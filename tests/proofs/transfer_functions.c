// The compiler's transfer functions, with entry points that take and give plain numbers.
// check_facts.py runs this file symbolically.
#include "combine/demanded_bits.c"
#include "ir/evaluate_integer.c"
#include "ir/ir.c"
#include "rewrite/known_bits.c"

enum { VALUE_COUNT = 9 };

static IrInst insts[VALUE_COUNT];
static KnownBits known[VALUE_COUNT];
static uint32_t uses[VALUE_COUNT], pool[VALUE_COUNT];
static uint64_t demanded[VALUE_COUNT];
static LegalFunction function;

void start(void) {
    function.ir.insts.items = insts;
    function.ir.pool.items = pool;
    function.known = known;
    function.uses = uses;
}

void put_inst(IrValue value, unsigned op, IrType type, uint32_t aux, unsigned flags,
              uint32_t count) {
    insts[value] = (IrInst){(uint16_t)op, (uint16_t)flags, type, {aux}, count};
}

// Or a dword of a constant.
void put_operand(IrValue value, uint32_t index, IrValue operand) {
    ir_operands(&function.ir, &insts[value])[index] = operand;
}

void put_known_bits(IrValue value, uint64_t zero, uint64_t one) {
    known[value] = (KnownBits){zero, one};
}

KnownBits known_bits_of(IrValue value) {
    return compute_known_bits(&function, &insts[value]);
}

unsigned sign_bits_at(IrValue value, unsigned depth) {
    return sign_bits(&function, value, depth);
}

unsigned derived_sign_bits_of(IrValue value, unsigned width) {
    return sign_bits_by_operation(&function, &insts[value], width, 1);
}

unsigned holds_sign_of(IrValue sign, IrValue word) {
    return is_sign_of(&function, sign, word);
}

void demand_of(IrValue value, uint64_t wanted) {
    demand_operands(&(Demands){&function, demanded}, &insts[value],
                    wanted & all_bits(&insts[value]));
}

uint64_t demanded_bits_of(IrValue value) {
    return demanded[value] & all_bits(&insts[value]);
}

typedef struct Folded {
    uint64_t is_constant, bits;
} Folded;

Folded fold(IrValue value) {
    uint64_t bits = 0;
    bool is_constant = evaluate(&function, &insts[value], &bits);
    return (Folded){is_constant, bits};
}
