"""Do verdicts hold on a busy machine?

Keeps every core busy, runs `juror verify --fresh` on the native reference solutions again and
again, and counts the different verdicts that each one gets.

    cargo build --release && python3 benches/under_load.py [RUNS]
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parent.parent
JUROR = REPOSITORY / "target/release/juror"

# Copies more than the caches hold, which slows neighbours more than spinning does. It ends by
# itself when this script does.
LOAD = """
import os, sys
source, target = bytes(64 << 20), bytearray(64 << 20)
while os.getppid() == int(sys.argv[1]):
    target[:] = source
"""
PROBLEMS = ["make-one", "make-one-path"]


def copy_native(workspace: Path) -> None:
    for part in ("cases", "solutions"):
        slow = shutil.ignore_patterns("*.py", "*.java", "*.kt")
        shutil.copytree(REPOSITORY / part, workspace / part, ignore=slow)
    for manifest in workspace.glob("cases/*/problem.toml"):
        manifest.write_text(re.sub(r'(?m)^".*\.py" = .*\n', "", manifest.read_text()))


def verify(workspace: Path) -> tuple[dict[str, str], int]:
    """Each solution's verdict, and how many cases had to be run again."""
    ran = subprocess.run(
        [JUROR, "verify", "--fresh", "--format", "json", *PROBLEMS],
        cwd=workspace,
        env={**os.environ, "JUROR_CACHE": str(workspace / "cache")},
        capture_output=True,
        text=True,
        check=False,
    )
    if ran.returncode > 1:
        sys.exit(ran.stderr)
    verdicts, reruns = {}, 0
    for problem in json.loads(ran.stdout)["problems"]:
        for solution in problem["submissions"]:
            verdicts[f"{problem['name']} {solution['name']}"] = solution["verdict"]
            reruns += sum(case["runs"] > 1 for case in solution["cases"])
    return verdicts, reruns


def main() -> int:
    runs = int(sys.argv[1]) if len(sys.argv) > 1 else 100
    seen: dict[str, Counter[str]] = defaultdict(Counter)
    reruns = 0
    with tempfile.TemporaryDirectory() as folder:
        workspace = Path(folder)
        copy_native(workspace)
        quiet, _ = verify(workspace)
        command = [sys.executable, "-c", LOAD, str(os.getpid())]
        loads = [subprocess.Popen(command) for _ in os.sched_getaffinity(0)]
        started = time.monotonic()
        try:
            for _ in range(runs):
                verdicts, repeated = verify(workspace)
                reruns += repeated
                for name in quiet:
                    seen[name][verdicts.get(name, "missing")] += 1
        finally:
            for load in loads:
                load.kill()
                load.wait()

    changed = [name for name in quiet if seen[name][quiet[name]] != runs]
    for name in changed:
        print(f"{name}: {quiet[name]} when quiet, {dict(seen[name])} under load")
    print(
        f"{runs} runs of {len(quiet)} solutions beside {len(loads)} busy processes, "
        f"{(time.monotonic() - started) / runs:.1f} s each: "
        f"{len(changed)} ever changed verdict; {reruns} cases were run again alone"
    )
    return 1 if changed else 0


if __name__ == "__main__":
    sys.exit(main())
