#!/usr/bin/python3
"""Checks every rewrite rule and declared property: check_rules.py [-v] [-j N] [TEXT]"""

import argparse
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

from check import METHODS, PROOFS, Verdict, check_rule, property_rules
from rule_syntax import Rule
from sources import read_rules


def place(rule: Rule) -> str:
    return f"{rule.path}:{rule.line}:"


def timed_check(rule: Rule) -> tuple[Verdict, float]:
    start = time.process_time()
    return check_rule(rule), time.process_time() - start


def report(verdict: Verdict, seconds: float, verbose: bool) -> None:
    rule = verdict.rule
    if verdict.error:
        print(f"{place(rule)} error: {verdict.error}\n    {rule.text}", flush=True)
    elif verbose or verdict.weakest not in PROOFS:
        methods = ", ".join(f"{type} {method}" for type, method in dict.fromkeys(verdict.methods))
        print(f"{place(rule)} {methods} ({seconds:.2f} s)\n    {rule.text}", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", nargs="?", default="", help="only rules whose place or text has it")
    parser.add_argument("-v", "--verbose", action="store_true", help="list the proved rules too")
    parser.add_argument("-j", "--jobs", type=int, help="how many processes (default: one a core)")
    arguments = parser.parse_args()
    rules = [x for x in read_rules() + property_rules() if arguments.text in f"{place(x)} {x.text}"]
    if not rules:
        parser.error(f"no rule has '{arguments.text}'")
    counts = Counter()
    with ProcessPoolExecutor(arguments.jobs) as pool:
        for verdict, seconds in pool.map(timed_check, rules):
            report(verdict, seconds, arguments.verbose)
            counts["failed" if verdict.error else verdict.weakest] += 1
    print(f"\n{len(rules)} rules and properties, by the weakest method that each needed:")
    for method, description in (METHODS | {"failed": "wrong, or without a check"}).items():
        print(f"{counts[method]:5}  {method:10}  {description}")
    return 1 if counts["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
