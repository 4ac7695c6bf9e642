"""Whole commands, timed from start to exit."""

import os
import subprocess
import tempfile
import time
from statistics import median

import psutil

from benchmarks.browser import COMMAND


def timed_command(
    label: str, home: str, *options: str, repeats: int = 3
) -> tuple[dict[str, str], bytes]:
    seconds, peak, output = [], 0, b""
    for _ in range(repeats):
        began, environment = time.perf_counter(), os.environ | {"WHYPLAN_HOME": home}
        with tempfile.TemporaryFile() as saved:
            command = psutil.Popen([*COMMAND, *options], stdout=saved, env=environment)
            while command.poll() is None:
                peak = max(
                    peak, sum(map(resident_mb, [command, *command.children(recursive=True)]))
                )
                time.sleep(0.01)
            seconds.append(time.perf_counter() - began)
            if command.returncode:
                raise subprocess.CalledProcessError(command.returncode, options)
            saved.seek(0)
            output = saved.read()
    return {"command": label, "seconds": f"{median(seconds):.2f}", "peak MB": str(peak)}, output


def resident_mb(process: psutil.Process) -> int:
    try:
        return int(process.memory_info().rss) >> 20
    except psutil.NoSuchProcess:
        return 0
