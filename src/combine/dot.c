// Turns sums of products of small fields into dot products.
//
// A sum is a tree of 32-bit adds that nothing else reads. A product in it joins a dot product only
// if each factor is proved equal to its own low field, zero- or sign-extended, in all the bits that
// the sum's users read. Nothing is assumed of a bit that can't be proved.
#include "combine/combine.h"

enum { MAX_TERMS = 64, AS_UNSIGNED = 1, AS_SIGNED = 2 };

typedef struct Factor {
    IrValue value;
    IrValue source;    // where its field first comes from
    unsigned place;    // counted in fields
    unsigned readings; // AS_UNSIGNED and AS_SIGNED
} Factor;

typedef struct Product {
    Factor factors[2];
    unsigned term;
} Product;

typedef struct Sum {
    Builder *builder;
    unsigned length; // of the bits that are read
    IrValue terms[MAX_TERMS];
    unsigned count;
} Sum;

typedef struct Shape {
    IrOp op;
    unsigned width;
    uint16_t opcodes[3]; // unsigned, signed, and with a sign for each operand
} Shape;

static bool is_product(const IrInst *inst) {
    return inst->type == IR_I32 &&
           (inst->op == IR_MUL || inst->op == IR_MUL_U24 || inst->op == IR_MUL_I24);
}

// Returns the number of products.
static unsigned collect_terms(Sum *sum, IrValue root) {
    const LegalFunction *function = sum->builder->function;
    unsigned products = 0;
    sum->terms[sum->count++] = root;
    for (unsigned i = 0; i < sum->count;) {
        const IrInst *inst = built(sum->builder, sum->terms[i]);
        if (inst->op == IR_ADD && inst->type == IR_I32 && sum->count < MAX_TERMS &&
            (sum->terms[i] == root ||
             (function->uses[sum->terms[i]] == 1 && inst->block == sum->builder->block))) {
            sum->terms[i] = inst->args[0];
            sum->terms[sum->count++] = inst->args[1];
        } else {
            products += is_product(inst);
            i++;
        }
    }
    return products;
}

static unsigned readings_of(const Sum *sum, IrOp multiply, IrValue factor, unsigned width) {
    const LegalFunction *function = sum->builder->function;
    unsigned read = MIN(sum->length, multiply == IR_MUL ? 32 : 24), readings = 0;
    if (!(known_maximum(function, factor) & low_mask(read) & ~low_mask(width)))
        readings |= AS_UNSIGNED;
    // The unsigned 24-bit multiply drops a sign that the sum's upper byte would show.
    if (sum->length <= width || (known_signed_bits(function, factor, width) &&
                                 (multiply != IR_MUL_U24 || sum->length <= 24)))
        readings |= AS_SIGNED;
    return readings;
}

// Follows the low four bits back through masks and shifts.
static Factor trace_nibble(const Builder *builder, Factor factor) {
    unsigned bit = 0;
    for (factor.source = factor.value;;) {
        const IrInst *inst = built(builder, factor.source);
        if (inst->type != IR_I32 || inst->count != 2 || inst->op == IR_PHI ||
            !is_const(builder, inst->args[1]))
            break;
        uint64_t constant = const_of(builder, inst->args[1]);
        if ((inst->op == IR_LSHR || inst->op == IR_ASHR) && constant % 4 == 0 &&
            bit + constant <= 28)
            bit += (unsigned)constant;
        else if (inst->op == IR_SHL && constant % 4 == 0 && constant <= bit)
            bit -= (unsigned)constant;
        else if (inst->op != IR_AND || (constant >> bit & 15) != 15)
            break;
        factor.source = inst->args[0];
    }
    factor.place = bit / 4;
    return factor;
}

static Factor describe(const Sum *sum, IrOp multiply, IrValue value, unsigned width) {
    Factor factor = {value, .readings = readings_of(sum, multiply, value, width)};
    if (width == 4)
        return trace_nibble(sum->builder, factor);
    ByteSource origin = trace_byte(sum->builder, (ByteSource){value, 0});
    factor.source = is_const(sum->builder, value) ? 0 : origin.value;
    factor.place = origin.byte * 8U / width;
    return factor;
}

static bool comes_before(const Product *a, const Product *b) {
    const Factor *first = a->factors, *second = b->factors;
    return first->source != second->source ? first->source < second->source
                                           : first->place < second->place;
}

// Those whose factors can be read as `signs` asks, in the order of their first factors' fields.
static unsigned find_products(const Sum *sum, unsigned width, unsigned signs, Product *products) {
    unsigned count = 0, wanted[2] = {signs & DOT_SIGNED_A ? AS_SIGNED : AS_UNSIGNED,
                                     signs & DOT_SIGNED_B ? AS_SIGNED : AS_UNSIGNED};
    for (unsigned term = 0; term < sum->count; term++) {
        const IrInst *inst = built(sum->builder, sum->terms[term]);
        if (!is_product(inst))
            continue;
        Factor a = describe(sum, inst->op, inst->args[0], width),
               b = describe(sum, inst->op, inst->args[1], width);
        bool as_is = (a.readings & wanted[0]) && (b.readings & wanted[1]);
        bool swapped = (b.readings & wanted[0]) && (a.readings & wanted[1]);
        if (!as_is && !swapped)
            continue;
        bool swaps = swapped && (!as_is || a.source - 1 > b.source - 1); // constants go second
        Product product = {{swaps ? b : a, swaps ? a : b}, term};
        unsigned at = count++;
        for (; at && comes_before(&product, &products[at - 1]); at--)
            products[at] = products[at - 1];
        products[at] = product;
    }
    return count;
}

static unsigned count_sources(const Product *products, unsigned count, unsigned side) {
    unsigned sources = 0;
    for (unsigned i = 0; i < count; i++) {
        unsigned first = 0;
        while (products[first].factors[side].source != products[i].factors[side].source)
            first++;
        sources += first == i;
    }
    return sources;
}

// Nibbles are used only where they lie. Bytes are gathered if that costs less than it saves.
static bool is_worthwhile(const Product *products, unsigned count, unsigned width) {
    unsigned sources = count_sources(products, count, 0) + count_sources(products, count, 1);
    if (width != 4)
        return count >= 2 && sources <= count + (width == 8);
    for (unsigned i = 0; i < count; i++)
        if (products[i].factors[0].place != i || products[i].factors[1].place != i)
            return false;
    return count == 8 && sources == 2;
}

static IrValue gather(Builder *builder, const Product *products, unsigned count, unsigned width,
                      unsigned side) {
    if (width == 4)
        return products->factors[side].source;
    ByteSource bytes[4];
    for (unsigned i = 0; i < 4; i++) {
        unsigned lane = i * 8 / width;
        // One zero is enough to make an unused lane add nothing.
        bytes[i] = lane < count ? (ByteSource){products[lane].factors[side].value,
                                               (uint8_t)(i - lane * width / 8)}
                                : (ByteSource){0, side ? ANY_BYTE : 0};
    }
    return build_bytes(builder, bytes);
}

typedef struct Dot {
    IrOp op;
    unsigned signs;
    IrValue operands[2];
} Dot;

// Takes the products that it uses out of the sum. Returns the number of dots.
static unsigned form_dots(Sum *sum, Shape shape, unsigned signs, Dot *dots) {
    const Target *target = sum->builder->function->target;
    IsaOpcode exact = signs == 0              ? shape.opcodes[0]
                      : signs == DOT_SIGNED_A ? shape.opcodes[2]
                                              : shape.opcodes[1];
    if (!(exact && isa_available(target, exact)) &&
        !(signs && shape.opcodes[2] && isa_available(target, shape.opcodes[2])))
        return 0;
    Product products[MAX_TERMS];
    unsigned count = find_products(sum, shape.width, signs, products), lanes = 32 / shape.width,
             made = 0;
    for (unsigned first = 0; first < count; first += lanes) {
        const Product *group = products + first;
        unsigned size = MIN(lanes, count - first);
        if (!is_worthwhile(group, size, shape.width))
            continue;
        dots[made] = (Dot){shape.op, signs};
        for (unsigned side = 0; side < 2; side++)
            dots[made].operands[side] = gather(sum->builder, group, size, shape.width, side);
        made++;
        for (unsigned i = 0; i < size; i++)
            sum->terms[group[i].term] = 0;
    }
    return made;
}

IrValue build_dot_products(Builder *builder, IrValue root, uint32_t demanded) {
    static const Shape shapes[] = {{IR_DOT8, 4, {V_DOT8_U32_U4, V_DOT8_I32_I4, V_DOT8_I32_IU4}},
                                   {IR_DOT4, 8, {V_DOT4_U32_U8, V_DOT4_I32_I8, V_DOT4_I32_IU8}},
                                   {IR_DOT2, 16, {V_DOT2_U32_U16, V_DOT2_I32_I16, 0}}};
    static const unsigned all_signs[] = {0, DOT_SIGNED_A | DOT_SIGNED_B, DOT_SIGNED_A};
    Sum sum;
    sum.builder = builder;
    sum.length = bit_length(demanded);
    sum.count = 0;
    if (collect_terms(&sum, root) < 2)
        return 0;
    Dot dots[MAX_TERMS / 2];
    unsigned count = 0;
    for (unsigned shape = 0; shape < COUNT_OF(shapes); shape++)
        for (unsigned i = 0; i < COUNT_OF(all_signs); i++)
            count += form_dots(&sum, shapes[shape], all_signs[i], dots + count);
    if (!count)
        return 0;
    log_rule(builder->function->log, "a sum of products of fields => dot products");
    IrValue total = build_word(builder, 0);
    for (unsigned i = 0; i < sum.count; i++) {
        if (!sum.terms[i])
            continue;
        total = build2(builder, IR_ADD, IR_I32, sum.terms[i], total);
    }
    for (unsigned i = 0; i < count; i++)
        total = build_aux(builder, dots[i].op, IR_I32, dots[i].signs, dots[i].operands[0],
                          dots[i].operands[1], total);
    // The claim "dots": two values are the same in these bits.
    LOG_REWRITE(builder, "dots", root, total, demanded);
    return total;
}
