"""Measures what a review costs, beside PR-Agent, and prints each target as met or missed. Linux only."""

import argparse
import compileall
import os
import platform
import socket
import subprocess
import sys
from pathlib import Path

from benchmarks import changes, context, growth, incremental, lookups, merge, ours, peer, pushes, side_by_side
from tests.repos import Repo

PARTS = ("peer", "growth", "incremental", "pushes", "context", "lookups", "merge")
OFFLINE = ("unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, help="run these parts alone")
    parser.add_argument("--repeats", type=int, default=3, help="runs behind each median (default: %(default)s)")
    parser.add_argument("--python", default="python3.12", help="PR-Agent's interpreter (default: %(default)s)")
    parser.add_argument("--directory", type=Path, default=ours.ROOT / "build/benchmarks", help="keeps the downloads")
    args = parser.parse_args()
    sphinx, peer_environment = args.directory.resolve() / "sphinx", args.directory.resolve() / "peer"

    if {"peer", "incremental"} & set(args.only):
        peer.install(peer_environment, args.python)
    changes.import_releases(sphinx)
    if any(name != "lo" for _, name in socket.if_nameindex()):
        sys.exit(subprocess.call([*OFFLINE, sys.executable, "-m", "benchmarks", *sys.argv[1:]]))

    compileall.compile_dir(ours.ROOT / "reviewer", quiet=1)  # as pip did for PR-Agent
    print(f"Python {platform.python_version()}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f} at the start.")
    repo = Repo(sphinx)
    parts = {
        "peer": lambda: side_by_side.report(repo, peer_environment, args.repeats),
        "growth": lambda: growth.report(repo, args.repeats),
        "incremental": lambda: incremental.report(repo, peer_environment),
        "lookups": lambda: lookups.report(args.repeats),
        "pushes": lambda: pushes.report(repo),
        "context": lambda: context.report(args.repeats),
        "merge": lambda: merge.report(args.repeats),
    }
    for name in args.only:
        parts[name]()
    print(f"\nLoad {os.getloadavg()[1]:.1f} over the last five minutes, this benchmark's own included.")


if __name__ == "__main__":
    main()
