"""What must be shown of each transfer function, for one operation. Each claim is an induction step:
if the facts of the operands are true, so is the fact that the C code works out from them."""

from itertools import product

import z3
from fact_operations import FLAGS, Case
from numbering import OPERATIONS, type_number, words_type
from products import LemmaWorld
from symbolic import Machine, term
from value_types import I1, I32, I64, Type
from world import Node, Value, field_of, join, number, resize

RESULT = 8  # the operands are the values from 1 on
AUX = z3.BitVec("aux", 32)


def shape_of(width: int) -> Type:
    return I1 if width == 1 else words_type(width // 32)


def has_known_bits(bits, zero, one):
    """As builder.h says: those past its width are zeros, and a long tuple has none."""
    if bits.size() > 64:
        return z3.And(zero == 0, one == 0)
    wide, past = resize(bits, 64), number(-1 << bits.size(), 64)
    return z3.And(wide & zero == 0, one & ~wide == 0, zero & past == past)


def has_sign_bits(bits, count):
    """A count past the width means all."""
    width = bits.size()
    spare = z3.If(z3.UGT(count, width), 0, width - resize(count, width))
    return z3.Or(count == 0, bits >> spare == bits >> width - 1)


def spread(demanded, width: int):
    """The mask that demanded bits stand for. In a long tuple a bit is a dword."""
    demanded = term(demanded, 64)
    if width <= 64:
        return resize(demanded, width)
    return join([resize(field_of(demanded, i, 1), 32, True) for i in range(width // 32)])


class Setting:
    """An empty function in the machine, with what is assumed of the values that are put in it."""

    def __init__(self, machine: Machine, has_bounds: bool = False):
        self.machine, self.world = machine, LemmaWorld(has_bounds)
        self.world.promises = []  # whose breach makes a result poison
        machine.memory, machine.replacements, machine.multiply = {}, {}, self.world.multiply
        machine.call("start")

    def put_inst(self, value: int, name: str, type: Type, operands=(), aux=0) -> None:
        fields = (OPERATIONS.index(name), type_number(type), aux, resize(FLAGS, 32), len(operands))
        self.machine.call("put_inst", value, *fields)
        for index, operand in enumerate(operands):
            self.machine.call("put_operand", value, index, operand)

    def put_known_bits(self, value: int, bits) -> None:
        zero, one = (z3.BitVec(f"{name}{value}", 64) for name in ("zero", "one"))
        self.world.facts.append(has_known_bits(bits, zero, one))
        self.machine.call("put_known_bits", value, zero, one)

    def put_unknown(self, value: int, width: int, is_constant: bool = False):
        bits = z3.BitVec(f"x{value}", width)
        self.put_inst(value, "const" if is_constant else "live_in", shape_of(width))
        for index in range(2 * is_constant):
            self.machine.call(
                "put_operand", value, index, field_of(resize(bits, 64), 32 * index, 32)
            )
        self.put_known_bits(value, bits)
        return bits

    def put_case(self, case: Case, constants) -> list:
        widths = [source.width for source in case.operation.sources]
        operands = [self.put_unknown(i + 1, x, constants[i]) for i, x in enumerate(widths)]
        self.put_inst(RESULT, case.name, case.type, range(1, len(widths) + 1), AUX)
        return operands

    def result(self, case: Case, operands):
        self.world.count = 0  # so that two results settle alike what the operation leaves open
        return case.operation.apply(Node(self.world, AUX), [Value(x) for x in operands]).bits

    def failure(self, claim):
        return z3.And(*self.world.facts, z3.Not(claim))

    def failure_unless_poison(self, claim):
        return self.failure(z3.Implies(z3.And(self.world.promises), claim))


def constant_choices(case: Case):
    """Which operands are constants. Transfer functions ask that only of integers' operands."""
    sources = case.operation.sources
    is_asked = case.type in (I1, I32, I64) and len(sources) <= 3 and case.name != "phi"
    return product(*((False, True) if is_asked and x.width <= 64 else (False,) for x in sources))


# Each of these gives what the C code worked out, and a function that gives the claim's failure.


def known_bits(machine: Machine, case: Case, constants):
    setting = Setting(machine, has_bounds=True)
    operands = setting.put_case(case, constants)
    machine.replacements["of_input"] = lambda *_: (0, 0)
    zero, one = (term(x, 64) for x in machine.call("known_bits_of", RESULT))

    def failure():
        width = case.operation.result.width
        if case.has_effect or width > 64:
            return z3.Or(zero != 0, one != 0)
        if z3.is_true(z3.simplify(z3.And(resize(zero, width) == 0, one == 0))):
            return z3.Not(has_known_bits(number(0, width), zero, one))  # it says nothing
        return setting.failure_unless_poison(
            has_known_bits(setting.result(case, operands), zero, one)
        )

    return (zero, one), failure


def sign_bits(machine: Machine, case: Case, constants):
    width = case.operation.result.width
    if width not in (32, 64) or case.has_effect:
        return None
    setting = Setting(machine)
    operands = setting.put_case(case, constants)

    def of_operand(function, value, depth):
        bits, count = operands[value - 1], z3.BitVec(f"signs{value}", 32)
        setting.world.facts += [count > 0, count <= bits.size(), has_sign_bits(bits, count)]
        return count

    def is_sign_of(function, sign, word):
        answer = z3.BitVec("is_sign", 1)
        setting.world.facts.append(
            z3.Implies(answer == 1, operands[sign - 1] == operands[word - 1] >> 31)
        )
        return answer

    machine.replacements = {"sign_bits": of_operand, "is_sign_of": is_sign_of}
    count = term(machine.call("derived_sign_bits_of", RESULT, width), 32)
    if z3.is_true(z3.simplify(z3.ULE(count, 1))):
        return None
    return (count,), lambda: setting.failure(has_sign_bits(setting.result(case, operands), count))


def demanded_bits(machine: Machine, case: Case, constants):
    """Operands that agree in their demanded bits give results that agree in the wanted ones. A
    constant stays as it is."""
    setting, wanted = Setting(machine), z3.BitVec("wanted", 64)
    operands = setting.put_case(case, constants)
    machine.call("demand_of", RESULT, 1 if case.has_effect else wanted)
    masks = [
        spread(machine.call("demanded_bits_of", i + 1), x.size()) for i, x in enumerate(operands)
    ]
    masks = [z3.simplify(mask) for mask in masks]
    if all(z3.is_true(z3.simplify(mask == -1)) for mask in masks):
        return None

    def failure():
        others = [
            x if is_constant else z3.simplify(x & mask | z3.BitVec(f"other_{x}", x.size()) & ~mask)
            for x, mask, is_constant in zip(operands, masks, constants, strict=True)
        ]
        a, b = setting.result(case, operands), setting.result(case, others)
        read = -1 if case.has_effect else spread(wanted, a.size())
        return setting.failure(z3.simplify(a ^ b) & read == 0)

    return masks, failure


def constants_folded(machine: Machine, case: Case, constants):
    if len(constants) > 3 or case.name == "phi":  # the builder evaluates neither
        return None
    setting = Setting(machine)
    operands = setting.put_case(case, constants)
    is_constant, bits = machine.call("fold", RESULT)
    if z3.is_true(z3.simplify(term(is_constant, 64) == 0)):
        return None

    def failure():
        expected = setting.result(case, operands)
        if case.name == "freeze":  # a constant is not poison
            setting.world.facts.append(AUX == 0)
        return setting.failure(resize(term(bits, 64), expected.size()) == expected)

    return (term(bits, 64),), failure


def claims_of(machine: Machine, case: Case):
    """Each with its subject. One that holds for any operands needs no proof for constants."""
    for subject in (known_bits, sign_bits, demanded_bits, constants_folded):
        proved = []
        for constants in constant_choices(case):
            found = subject(machine, case, constants)
            if not found:
                continue
            facts, failure = found
            if not any(
                all(x.eq(y) for x, y in zip(facts, earlier, strict=True))
                and all(now or not then for now, then in zip(constants, chosen, strict=True))
                for earlier, chosen in proved
            ):
                proved.append((facts, constants))
                yield subject.__name__.replace("_", " "), failure()


def claims_of_sign_bits(machine: Machine):
    """The count that is taken from known bits and from the operation, at the limit of depth too."""
    for width, is_deepest in product((32, 64), (False, True)):
        setting, derived = Setting(machine), z3.BitVec("derived", 32)
        bits = setting.put_unknown(1, width)
        setting.world.facts.append(has_sign_bits(bits, derived))
        machine.replacements["sign_bits_by_operation"] = lambda *_, count=derived: count
        count = machine.call("sign_bits_at", 1, 1000 * is_deepest)
        claim = z3.And(count > 0, count <= width, has_sign_bits(bits, count))
        yield "sign bits", setting.failure(claim)


def claims_of_is_sign_of(machine: Machine, cases: list[Case]):
    """The sign is a shift or not, and so is the word, of the same value or of another."""
    shifts = [x for x in cases if x.name in ("ashr", "lshr") and x.type.width == 32]
    for outer, inner, source, word in product(shifts, shifts, (1, 2), (1, 5)):
        setting = Setting(machine)
        bits = {value: setting.put_unknown(value, 32) for value in (1, 2, 3, 4)}
        for value, case, operands in ((5, inner, (source, 3)), (6, outer, (1, 4))):
            setting.put_inst(value, case.name, case.type, operands)
            bits[value] = setting.result(case, [bits[x] for x in operands])
        answer = term(machine.call("holds_sign_of", 6, word), 32)
        if not z3.is_true(z3.simplify(answer == 0)):
            yield (
                "is_sign_of",
                setting.failure(z3.Implies(answer != 0, bits[6] == bits[word] >> 31)),
            )
