"""Compiles each shape at two sizes. Fails if ten times the input costs over 15 times as much."""

import argparse
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from shapes import SHAPES

LIMIT = 15
RUNS = 3


def cost(command: list[str], folder: Path) -> tuple[float, int]:
    """The least processor seconds of several runs, and the peak memory in kilobytes."""
    peak = folder / "peak"
    times = []
    for _ in range(RUNS):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run(["/usr/bin/time", "-f", "%M", "-o", peak, *command], check=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        times.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    return min(times), int(peak.read_text())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gfxc", default="build/gfxc")
    parser.add_argument("--cpu", default="gfx1100")
    parser.add_argument("--only", default="", help="the shapes whose names have this in them")
    options = parser.parse_args()
    print("| Shape | Size | Seconds | MB | Time grew | Memory grew |\n|---|---|---|---|---|---|")
    worst = 0.0
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        source = folder / "shape.ll"
        command = [options.gfxc, f"-mcpu={options.cpu}", "-filetype=hsaco", str(source)]
        command += ["-o", str(folder / "shape.hsaco")]
        for title, (shape, size) in SHAPES.items():
            if options.only not in title:
                continue
            costs = []
            for scaled in (size // 10, size):
                source.write_text("\n".join(shape(scaled)))
                costs.append(cost(command, folder))
            (small_time, small_peak), (time, peak) = costs
            growth = (time / small_time, peak / small_peak)
            worst = max(worst, *growth)
            print(
                f"| {title} | {size:,} | {time:.2f} | {peak // 1024} "
                f"| {growth[0]:.1f}× | {growth[1]:.1f}× |",
                flush=True,
            )
    return int(worst > LIMIT)


if __name__ == "__main__":
    sys.exit(main())
