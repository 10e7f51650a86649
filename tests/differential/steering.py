"""Graphs steered by values that only their paths make divergent.

The variables start as constants, and change by constants and by each other. So a wrong claim that
one is uniform sends lanes down the wrong side of a later branch.
"""

from programs import Program, start
from values import I1, I16, I32, I64, constant


class Steered(Program):
    def get(self, kind):
        if self.pool and self.random.random() < 0.3:
            return self.f.resize(self.random.choice(self.pool[-4:]), kind.bits)
        slot, held = self.random.choice(self.variables)
        return self.f.resize(self.f.make(held, f"load {held}, {slot}"), kind.bits)

    def add_variables(self, count):
        for number in range(count):
            kind = self.random.choice((I1, I16, I32, I32, I32, I64))
            self.variables.append((self.f.alloca(kind), kind))
            self.f.put(f"store {constant(kind, number % 2)}, {self.variables[-1][0]}")

    def assign(self):
        slot, kind = self.random.choice(self.variables)
        own = self.f.make(kind, f"load {kind}, {slot}")
        base = own if self.random.random() < 0.7 else self.get(kind)
        value = self.f.binary("add", base, 1 if kind == I1 else self.random.choice((1, 3, 5)))
        self.f.put(f"store {value}, {slot}")
        self.pool.append(value)

    def test_variable(self):
        bits = self.f.binary("and", self.get(I32), self.random.choice((1, 3, 6, 7)))
        return self.f.compare("ne", bits, self.random.choice((1, 2, 3)))

    def condition(self):
        chance = self.random.random()
        return self.f.read(I1, chance < 0.2) if chance < 0.35 else self.test_variable()

    def loop(self, depth):
        """It is left at its top or its bottom, on a count of its own, and maybe on a variable."""
        f = self.f
        header, body, latch, done = (f.fresh(name) for name in ("loop", "body", "latch", "done"))
        slot, kept = self.counter(), len(self.pool)
        is_divergent = self.random.random() < (0.15 if depth > 1 else 0.7)
        limit = f.binary("and", f.read(I32, False), 3) if is_divergent else 4
        tests_first = self.random.random() < 0.6
        f.put(f"br label %{header}")
        f.label(header)
        if tests_first:
            self.branch(self.goes_on(slot, limit), body, done)
            f.label(body)
        self.exits += [latch, done]
        self.statements(depth - 1)
        del self.exits[-2:], self.pool[kept:]
        f.put(f"br label %{latch}")
        f.label(latch)
        if tests_first:
            f.put(f"br label %{header}")
        else:
            self.branch(self.goes_on(slot, limit), header, done)
        del self.pool[kept:]
        f.label(done)

    def goes_on(self, slot, limit):
        is_under = self.count(slot, limit)
        if self.random.random() < 0.3:
            return is_under
        return self.f.binary("and", is_under, self.test_variable())

    def statements(self, depth):
        for _ in range(self.random.randint(1, 2)):
            chance = self.random.random()
            if depth > 0 and chance < 0.6:
                self.loop(depth)
            elif depth > 0 and chance < 0.8:
                self.random.choice((self.choice, self.choice, self.switch, self.tangle))(depth)
            elif chance > 0.9:
                self.leave(depth)
            else:
                self.assign()


def write_steered(f):
    program = Steered(f, [I32], "u")
    program.add_variables(f.random.randint(1, 3))
    program.exits = [f.fresh("after")]
    f.random.choice((program.loop, program.loop, program.tangle))(f.random.randint(2, 3))
    f.put(f"br label %{program.exits[0]}")
    f.label(program.exits[0])
    program.emit_variables()


def steered(random, _):
    f = start(random, 37)
    f.case.passes = random.choice(("mem2reg", "mem2reg,simplifycfg", None))
    for _ in range(10):
        write_steered(f)
    f.finish_kernel()
    return f.case
