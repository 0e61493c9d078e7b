"""CPU and memory of `simulate --format json`, as a whole process.

python -m benchmarks.engine kueue DIR     against Kueue's own scheduler; DIR has make_inputs.py and kueue-reference.json
python -m benchmarks.engine scaling       each path of the engine at one size, and at ten times that
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

lazy from benchmarks.stress_inputs import INPUTS, mode_of

ROOT = Path(__file__).parent.parent


class Cost(NamedTuple):
    cpu: float
    mib: float


def measure(command: list[str], output: Path, repeats: int) -> Cost:
    """The median of several runs."""
    costs = []
    for _ in range(repeats):
        with output.open("wb") as sink:
            _, status, usage = os.wait4(subprocess.Popen(command, stdout=sink, cwd=ROOT).pid, 0)
        if status:
            sys.exit(f"failed: {' '.join(command)}")
        costs.append(Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024))
    return statistics.median_low(costs)


def simulate(path: Path, output: Path, repeats: int, mode: str = "replay") -> Cost:
    command = [sys.executable, "manage.py", "simulate", str(path), "--mode", mode, "--format", "json"]
    return measure(command, output, repeats)


def aggregates(source: Path, result: Path) -> dict[str, float]:
    """The figures that the reference records of Kueue's run."""
    items = (item["metadata"] for item in json.loads(source.read_bytes())["items"] if item["kind"] == "Workload")
    metadata = {(each["namespace"], each["name"]): each for each in items}
    answer = json.loads(result.read_bytes())
    waits, start = defaultdict(list), datetime.fromisoformat(answer["start"])
    for row in answer["workloads"]:
        each = metadata[row["namespace"], row["name"]]
        created = (datetime.fromisoformat(each["creationTimestamp"]) - start).total_seconds()
        waits[each["labels"]["class"]].append(row["admissions"][0]["at"] - created)
    figures = {"admissions": float(sum(len(row["admissions"]) for row in answer["workloads"]))}
    return figures | {f"wait {label}": round(statistics.fmean(each), 1) for label, each in sorted(waits.items())}


def against_kueue(folder: Path, scratch: Path, repeats: int, python: str) -> None:
    reference: dict[str, Any] = json.loads((folder / "kueue-reference.json").read_text())
    wanted, found = reference["calibration"]["python"], subprocess.check_output([python, "--version"], text=True)
    if found.split()[-1] != wanted.split()[-1]:
        sys.exit(f"The reference was calibrated with {wanted}, and others differ in speed: name one with --python.")
    calibration, output, ratios = [python, "-c", reference["calibration"]["program"]], scratch / "out", {}
    # A child's peak memory counts its parent's at the fork, so results are read only after everything is measured.
    for name, theirs in reference["inputs"].items():
        source = scratch / f"{name}.json"
        subprocess.run([sys.executable, folder / "make_inputs.py", name, "-o", source], check=True)
        pace = measure(calibration, output, repeats).cpu
        kueue = theirs["cpuSeconds"]["process"] * pace / theirs["cpuSeconds"]["calibration"]
        ours = simulate(source, scratch / f"{name}.result", repeats)
        ratios[name] = kueue / ours.cpu
        print(
            f"{name:12} {ours.cpu:5.2f} s against {kueue:5.1f} s (calibration {pace:.2f} s): {ratios[name]:4.1f}x; "
            f"{ours.mib:.0f} MiB against {theirs['peakRssMiB']}"
        )
    print(f"geometric mean {statistics.geometric_mean(ratios.values()):.1f}x")
    for name, theirs in reference["inputs"].items():
        spread = {"admissions": theirs["spread"]["admissions"]}
        spread |= {f"wait {label}": each["mean"] for label, each in theirs["spread"]["wait"].items()}
        for figure, value in aggregates(scratch / f"{name}.json", scratch / f"{name}.result").items():
            low, high = spread[figure]
            verdict = "" if low <= value <= high else "  OUTSIDE"
            print(f"{name:12} {figure:17} {value:9.1f}  Kueue {low} to {high}{verdict}")


def scaling(scratch: Path, repeats: int, seed: int, only: str) -> None:
    writer = "import sys, pathlib, benchmarks.stress_inputs as s; n, x, seed, to = sys.argv[1:]; "
    writer += "s.write_input(n, int(x), int(seed), pathlib.Path(to))"
    for index, name in enumerate(name for name in INPUTS if only.lower() in name.lower()):
        costs = []
        for scale in (1, 10):
            folder = scratch / f"{index}-{scale}"
            subprocess.run([sys.executable, "-c", writer, name, str(scale), str(seed), folder], check=True, cwd=ROOT)
            costs.append(simulate(folder, scratch / "out", repeats, mode_of(name)))
        small, large = costs
        print(
            f"{name:46} {large.cpu:6.2f} s {large.mib:5.0f} MiB   "
            f"{large.cpu / small.cpu:4.1f}x the time and {large.mib / small.mib:3.1f}x the memory of a tenth",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("benchmark", choices=["kueue", "scaling"])
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", default="", help="part of an input's name")
    parser.add_argument("--python", default=sys.executable, help="runs the calibration program, and nothing else")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.benchmark == "scaling":
            scaling(Path(scratch), options.repeats, options.seed, options.only)
        elif options.folder:
            against_kueue(options.folder.resolve(), Path(scratch), options.repeats, options.python)
        else:
            parser.error("name the folder of the reference")


if __name__ == "__main__":
    main()
