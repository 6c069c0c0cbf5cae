"""Times `search` beside evolution alone, a plain enumerator and cvc5.

    python3 bench/synthesis/run.py build/synthesis [FILE.sl...]

With no files it takes the problems of problems.py. It prints a row for each,
in which a blank is a problem not solved in 5 s.
"""

import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

from problems import Problem, made_here, read

LIMIT = 5.0
# `search` spends its budget, so its time is the least of these that is enough.
BUDGETS = [0.03, 0.08, 0.2, 0.5, 1.0, 2.0, LIMIT]


def ours(
    program: str, solver: str, problem: Problem, budgets: list[float]
) -> list[str]:
    for budget in budgets:
        done = subprocess.run(
            [program, solver, str(budget)],
            input=json.dumps(problem.for_us()),
            stdout=subprocess.PIPE,
            text=True,
            check=True,
        )
        if done.stdout:
            seconds, nodes = done.stdout.split()
            return [f"{float(seconds):.3f}", nodes]
    return ["", ""]


def cvc5(problem: Problem) -> str:
    start = time.perf_counter()
    try:
        done = subprocess.run(
            ["cvc5", "--lang=sygus2"],
            input=problem.for_cvc5(),
            timeout=LIMIT,
            capture_output=True,
            text=True,
        )
    except subprocess.TimeoutExpired:
        return ""
    if done.returncode != 0:
        raise RuntimeError(
            f"cvc5 failed on {problem.name}: " f"{done.stdout}{done.stderr}"
        )
    seconds = time.perf_counter() - start
    return f"{seconds:.3f}" if "define-fun" in done.stdout else ""


def main(program: str, *files: str) -> None:
    print("problem\tsearch\tnodes\tevolution\tnodes\tplain\tnodes\tcvc5")
    for source in [Path(name) for name in files] or made_here():
        try:
            problem = read(source) if isinstance(source, Path) else source
        except ValueError as error:
            print(error, file=sys.stderr)
            continue
        print(
            problem.name,
            *ours(program, "search", problem, BUDGETS),
            *ours(program, "evolution", problem, [LIMIT]),
            *ours(program, "plain", problem, [LIMIT]),
            cvc5(problem) if shutil.which("cvc5") else "absent",
            sep="\t",
            flush=True,
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
