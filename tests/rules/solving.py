"""Asks Z3."""

import z3
from arrays import is_variable, subterms

# In Z3's own units, so that the verdict doesn't depend on the machine's load.
SHORT_EFFORT, LONG_EFFORT = 5_000_000, 400_000_000


def solve(formula, effort: int):
    solver = z3.SolverFor("QF_UFBV")
    solver.set("rlimit", effort)
    solver.add(formula)
    answer = solver.check()
    return answer, solver.model() if answer == z3.sat else None


def values_in(model, formula) -> dict[str, int | bool]:
    variables = (term for _, term, _ in subterms(formula) if is_variable(term))
    values = {str(x): model.eval(x, model_completion=True) for x in variables}
    return {x: z3.is_true(y) if z3.is_bool(y) else y.as_long() for x, y in values.items()}
