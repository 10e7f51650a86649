"""Short programs of every kind, which are quick enough to run by the hundred thousand."""

from idioms import float_idioms, integer_idioms
from kernel import Case, Function
from memory import Array, Memory
from operations import operations_on
from programs import SPACES, Program, add_callee, exchange, some_types, write_body
from steering import write_steered
from values import FLOATS, I8, I16, I32, I64, random_type

SHAPED = "dot_product merge_fields nested field multiply_high chain fast_math with_modifiers clamp"


def expressions(program):
    program.cheap = 0.5
    for _ in range(6):
        program.compute()
    for value in program.pool[-3:]:
        program.f.emit(value)


def shapes(program):
    """What the rewrites look for, in narrow and packed types."""
    random = program.random
    kind = random.choice([I8, I16, I32, I32, I32, I64, *FLOATS])
    kind = kind.with_lanes(random.choice((0, 0, 0, 2, 4)))
    operations = operations_on(kind)
    names = [name for name in SHAPED.split() if name in operations]
    for name in random.choices(names, k=3):
        program.keep([operations[name](program.f, kind, program.get)], 1)


def control(program):
    if program.random.random() < 0.2:
        program.memory = Array(program.f, random_type(program.random, 0.15, is_plain=True))
    write_body(program, 3, 1, program.random.randint(1, 2), True)


def graph(program):
    program.add_variables(2)
    program.exits = [program.f.fresh("after")]
    program.tangle(0)
    program.f.put(f"br label %{program.exits[0]}")
    program.f.label(program.exits[0])
    program.emit_variables()


def steered(program):
    write_steered(program.f)


def memory(program):
    program.memory = Memory(program.f, [program.random.choice(SPACES)])
    for _ in range(4):
        program.keep(program.memory.step(program.get), 0.9)
    program.memory.emit()


def pressure(program):
    """More values than -stress leaves registers for."""
    held = [
        program.f.source(program.random.choice((I64, I32.with_lanes(4))), "du") for _ in range(9)
    ]
    program.pool += held
    write_body(program, 2, 1, 1)
    for value in held:
        program.f.emit(value)


def calls(program):
    add_callee(program.f.case, program.callees, 0, is_small=True)
    program.compute()
    program.call()
    for value in program.pool[:2]:
        program.f.emit(value)


def barriers(program):
    program.f.case.host_rounds = 2
    exchange(program, 0)


KINDS = [expressions, shapes] * 4 + [
    control,
    control,
    graph,
    steered,
    memory,
    memory,
    pressure,
    calls,
    barriers,
    integer_idioms,
    float_idioms,
]


def small(random, _):
    kind = random.choice(KINDS)
    block = 70 if kind is barriers else random.choice((1, 5, 37))
    f = Function(Case(random, block, 3 if block > 5 else 12))
    f.case.is_small = True
    program = Program(f, some_types(random), random.choice(("d", "dddu", "dduu", "u")))
    program.cheap = 0.9
    kind(program)
    f.finish_kernel()
    return f.case
