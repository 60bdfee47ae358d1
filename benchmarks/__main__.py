"""Run the benchmarks named on the command line (default: all), each in a separate process."""

import subprocess
import sys

BENCHMARKS = (
    "methods",
    "scale",
    "feature_timings",
    "dashboard",
    "concurrent_sessions",
    "reading",
    "topics",
    "feeds",
    "verdict",
)

for name in sys.argv[1:] or BENCHMARKS:
    print(f"\n## {name}\n", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
