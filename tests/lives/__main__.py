"""Plays many lives: `python -m tests.lives COUNT [FIRST_SEED]`."""

import gc
import sys
import time

from tests.lives.life import Life
from tests.lives.through_settle import ThroughSettle

count, first = int(sys.argv[1]), int((*sys.argv, 0)[2])
runs, failed = 0, []
gc.freeze()  # so that what was imported is not searched for garbage again and again
for played, seed in enumerate(range(first, first + count), 1):
    life = Life(seed, ThroughSettle())
    try:
        life.play()
    except AssertionError as error:
        failed.append(seed)
        print(f"Seed {seed}: {error}", *life.log, sep="\n")
    runs += life.runs
    if played % 5_000 == 0 or played == count:
        print(f"{played:,} lives, {runs:,} runs, {len(failed)} failed, {time.process_time():.0f} s of CPU", flush=True)
sys.exit(bool(failed))
