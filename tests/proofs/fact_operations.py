"""Every operation that a transfer function is proved for: those that rules know, and the rest."""

from dataclasses import dataclass

import z3
from guards import constant
from legal_floats import LEGAL
from numbering import I8, OPERATIONS
from value_types import I1, I16, I32, I64, TUPLES, Type
from world import Operation, Value, join, resize

FLAGS = z3.BitVec("flags", 16)  # the instruction's. No fact may rest on a wrap flag


@dataclass
class Case:
    name: str
    type: Type
    operation: Operation
    has_effect: bool = False  # then its result stands for the effect, and is all demanded


def whole(name: str, type: Type, sources, result: Type, meaning, has_effect=False) -> Case:
    def on_values(node, *operands):
        return Value(meaning(node, *(x.bits for x in operands)))

    return Case(name, type, Operation(tuple(sources), result, on_values, True), has_effect)


def phi(node, *operands):
    chosen = operands[0]
    for operand in operands[1:]:
        chosen = z3.If(node.world.unknown_truth("edge"), operand, chosen)
    return chosen


def freeze(node, x):
    """With an aux its operand may be poison, of which no fact is true."""
    return z3.If(node.aux == 0, x, node.world.unknown("frozen", x.size()))


def loose(node, x):
    mask = (1 << node.aux) - 1
    return x & mask | node.world.unknown("loose", 32) & ~mask


def bounded(node, x):
    node.world.promises.append(z3.LShR(x, node.aux) == 0)
    return x


def load(type: Type, may_extend_sign: bool):
    def meaning(node, *address):
        memory = z3.Function("memory", *(x.sort() for x in address), z3.BitVecSort(type.bits))
        is_signed = z3.And(may_extend_sign, FLAGS & constant("IR_NSW") != 0)
        return z3.If(is_signed, *(resize(memory(*address), type.width, x) for x in (True, False)))

    return meaning


def store(type: Type):
    return lambda node, *operands: join([*operands[:-1], resize(operands[-1], type.bits)])


def accesses():
    buffer_place = [TUPLES[2], I32, I32, I32, I64]
    for type in (I8, I16, I32, I64, TUPLES[1]):
        for name, place in (("", [I64, I64]), ("buffer_", buffer_place)):
            yield whole(f"{name}load", type, place, type, load(type, not name))
            yield whole(f"{name}store", type, [*place, type], type, store(type), True)
        yield whole("buffer_ordered_load", type, buffer_place, type, load(type, False))


def anything(node, *operands):
    return z3.Function("anything", *(x.sort() for x in operands), z3.BitVecSort(32))(*operands)


def others():
    yield whole("image_read", I32, [I32] * 4, I32, anything)  # one with many operands
    for type in (I1, I32, *TUPLES):
        yield from (whole("phi", type, [type] * count, type, phi) for count in (1, 2, 4))
    for type in (I32, *TUPLES):
        yield whole("freeze", type, [type], type, freeze)
    for type in TUPLES[1:]:
        yield whole("tuple", type, [I32] * (type.bits // 32), type, lambda node, *xs: join(xs))
    yield whole("loose", I32, [I32], I32, loose)
    yield whole("bounded", I32, [I32], I32, bounded)
    # It gives the operand of some lane, and facts are true in all.
    yield whole("readfirstlane", I32, [I32], I32, lambda node, x: x)
    # A stack is less than 16 MiB a lane, and its frames are whole dwords.
    for name in ("frame_base", "frame_end", "stack_top"):
        yield whole(name, I32, [], I32, lambda node: node.world.unknown("sp", 32) & 0xFFFFFC)
    yield whole("hardware_input", I32, [], I32, lambda node: node.world.unknown("input", 32))


def is_legal(name: str, operation: Operation) -> bool:
    """The verifier refuses a part that is its whole, and what exists only before lowering."""
    return not name.endswith("_overflow") and (name, operation.sources) != (
        "part",
        (operation.result,),
    )


def all_cases() -> list[Case]:
    known = [
        Case(name, type, operation)
        for name in OPERATIONS
        for type, operations in LEGAL.get(name, {}).items()
        for operation in operations
        if is_legal(name, operation)
    ]
    return [*known, *accesses(), *others()]
