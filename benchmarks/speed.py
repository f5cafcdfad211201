"""Time every feature beside its peers, on one core.

    python benchmarks/speed.py [FEATURE...] [--sizes one usual tenfold] [--inputs DIRECTORY]

A peer that is not on PATH, or cannot be imported, is reported as missing.
"""

import argparse
import compileall
import importlib.util
import os
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

from contenders.features import FEATURES, SIZES, Contender, Feature
from harness import MTPREP, Cost, measure_command, run_command

Entry = tuple[Contender, str]  # With one of INTERFACES.

BENCHMARKS_DIRECTORY = Path(__file__).absolute().parent
SECONDS_FOR_REPEATS = 5
INTERFACES = ("command", "Python")
_MTPREP = f'#!/bin/sh\nexec {" ".join(map(repr, MTPREP))} "$@"\n'


def is_installed(needs: str) -> bool:
    return all(
        shutil.which(name) or (name.isidentifier() and importlib.util.find_spec(name))
        for name in needs.split()
    )


def time_once(contender: Contender, interface: str, directory: Path) -> Cost:
    """Each run has a process of its own, in its inputs' directory, and an empty `out` there."""
    shutil.rmtree(directory / "out", ignore_errors=True)
    (directory / "out").mkdir()
    cores = sorted(os.sched_getaffinity(0))[-contender.cores :]
    options = {
        "cwd": directory,
        "repeats": 1,
        "preexec_fn": partial(os.sched_setaffinity, 0, cores),
    }
    call = [sys.executable, BENCHMARKS_DIRECTORY / "contenders/calls.py", contender.call]
    if interface == "Python" and contender.call:
        cost = measure_command([*call, "time"], **options)
        wall, cpu = map(float, (directory / "out/seconds").read_text().split())
        return Cost(wall, cpu, cost.peak_megabytes)
    return measure_command(
        ["sh", "-ec", contender.command] if contender.command else call, **options
    )


def time_all(entries: list[Entry], directory: Path, rounds: int) -> dict[Entry, Cost]:
    """Return the best of `rounds` runs per entry. Runs are interleaved to even out machine load."""
    costs: dict[Entry, list[Cost]] = {entry: [] for entry in entries}
    for _ in range(rounds):
        for (contender, interface), samples in list(costs.items()):
            try:
                if sum(cost.wall_seconds for cost in samples) < SECONDS_FOR_REPEATS:
                    samples.append(time_once(contender, interface, directory))
            except ChildProcessError as error:
                if not contender.needs:
                    raise
                print(f"{contender.name} is left out: {error}", file=sys.stderr)
                del costs[contender, interface]
    return {
        entry: min(samples, key=lambda cost: cost.cpu_seconds) for entry, samples in costs.items()
    }


def format_duration(seconds: float) -> str:
    scale, unit = (1e6, "µs") if seconds < 1e-3 else (1e3, "ms") if seconds < 0.1 else (1, "s")
    return f"{seconds * scale:.3g} {unit}"


def print_report(name: str, feature: Feature, directory: Path, rounds: int) -> None:
    """A peer that is only a program stands for both interfaces. Lead is its CPU time over ours."""
    contenders = [contender for contender in feature.contenders if is_installed(contender.needs)]
    entries = [
        (contender, interface)
        for contender in contenders
        for interface in INTERFACES[: 1 + bool(contender.call)]
    ]
    costs = time_all(entries, directory, rounds)
    for interface in INTERFACES[: 1 + bool(contenders[0].call)]:
        mtprep_cost = costs[contenders[0], interface]
        for contender in contenders:
            if cost := costs.get(
                (contender, interface), contender.needs and costs.get((contender, INTERFACES[0]))
            ):
                speedup = (
                    f"{cost.cpu_seconds / mtprep_cost.cpu_seconds:.3g}" if contender.needs else ""
                )
                times = map(format_duration, (cost.cpu_seconds, cost.wall_seconds))
                cells = (
                    name,
                    directory.name,
                    interface,
                    contender.name,
                    *times,
                    f"{cost.peak_megabytes:.0f} MB",
                    speedup,
                )
                print(f"| {' | '.join(cells)} |", flush=True)


def run_all(names: list[str], sizes: list[str], inputs: Path, rounds: int) -> None:
    # An installed package has its bytecode, even where Python is told to write none.
    compileall.compile_dir(Path(importlib.util.find_spec("mtprep").origin).parent, quiet=1)
    if not (inputs / "bin").exists():
        run_command(sys.executable, BENCHMARKS_DIRECTORY / "speed_inputs.py", inputs)
        (inputs / "bin").mkdir()
    (inputs / "bin/mtprep").write_text(_MTPREP)
    (inputs / "bin/mtprep").chmod(0o755)
    os.environ["PATH"] = f"{inputs / 'bin'}{os.pathsep}{os.environ['PATH']}"
    os.environ |= {
        "OMP_NUM_THREADS": "1",
        "PYTHON": sys.executable,
        "BENCHMARKS": str(BENCHMARKS_DIRECTORY),
    }
    print(
        "| feature | input | interface | what | CPU | wall | peak memory | lead |\n"
        + "|---" * 8
        + "|"
    )
    for name in names:
        feature = FEATURES[name]
        for contender in feature.contenders:
            if not is_installed(contender.needs):
                print(f"{name}: {contender.name} is missing", file=sys.stderr)
            elif not contender.needs:
                time_once(contender, INTERFACES[0], inputs / SIZES[0])  # Compile its kernels.
        for size in sizes if feature.has_input else sizes[:1]:
            print_report(name, feature, inputs / size, rounds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("features", nargs="*", metavar="FEATURE", help=", ".join(FEATURES))
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=SIZES)
    parser.add_argument(
        "--inputs", type=Path, help="a directory to keep the inputs in, for next time"
    )
    parser.add_argument(
        "--rounds", type=int, default=3, help="maximum number of runs to take the best of"
    )
    options = parser.parse_args()
    if unknown := set(options.features) - FEATURES.keys():
        parser.error(f"there is no feature {min(unknown)}")
    with tempfile.TemporaryDirectory() as temporary_directory:
        inputs = (options.inputs or Path(temporary_directory)).absolute()
        run_all(options.features or list(FEATURES), options.sizes, inputs, options.rounds)


if __name__ == "__main__":
    main()
