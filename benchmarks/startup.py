"""Times from the start of the process, and what a long transcript costs.

    xvfb-run python benchmarks/startup.py RECORDING TRANSCRIPT [--hours 1 10]

Run it twice, so that the models are installed and in the file cache. The long transcripts are made
up, with a cue of ten words every four seconds. Linux only; the window is found with xdotool.
"""

import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from resource import struct_rusage

from common import TAF, add_options, command_line, given_flags

CUE_S = 4
TIMEOUT_S = 600


def start(arguments: Sequence[str | Path]) -> subprocess.Popen[bytes]:
    return subprocess.Popen([TAF, *arguments], stdout=subprocess.DEVNULL)


def run(*arguments: str | Path) -> tuple[float, struct_rusage]:
    """The seconds until `taf` ends, and what it used."""
    started = time.perf_counter()
    with start(arguments) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit("taf failed.")
    return time.perf_counter() - started, usage


def seconds_until(reached: Callable[[int], bool], *arguments: str | Path) -> float:
    """Run `taf` until `reached`, which is given its process id, is true."""
    started = time.perf_counter()
    with start(arguments) as process:
        try:
            while not reached(process.pid):
                if process.poll() is not None or time.perf_counter() - started > TIMEOUT_S:
                    raise SystemExit("taf did not get that far.")
                time.sleep(0.02)
            return time.perf_counter() - started
        finally:
            process.kill()


def shows_a_window(pid: int) -> bool:
    search = ["xdotool", "search", "--onlyvisible", "--pid", str(pid)]
    return subprocess.run(search, capture_output=True).returncode == 0


def is_ready(log: Path) -> bool:
    return log.exists() and b'"ready"' in log.read_bytes()


def write_transcript(path: Path, hours: float) -> None:
    def stamp(seconds: int) -> str:
        return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02},000"

    with path.open("w", encoding="utf-8") as file:
        for number, start_s in enumerate(range(0, int(hours * 3600), CUE_S), start=1):
            print(number, file=file)
            print(stamp(start_s), "-->", stamp(start_s + CUE_S), file=file)
            print(f"This is sentence {number} of a very long talk today.\n", file=file)


def measure(
    recording: Path, transcript: Path, lengths: list[float], flags: list[str], scratch: Path
) -> None:
    wall_s, _ = run("--help")
    print(f"taf --help: {wall_s:.1f} s")
    print(f"The window shows: {seconds_until(shows_a_window, *flags):.1f} s")

    log = scratch / "ready.jsonl"
    wall_s = seconds_until(lambda _: is_ready(log), "replay", recording, "--events", log, *flags)
    print(f"Ready to caption {recording.name}: {wall_s:.1f} s")

    to_srt = ("-o", str(scratch / "out.srt"), "--overwrite")
    wall_s, _ = run("replay", transcript, *to_srt, *flags)
    print(f"{transcript.name} to SRT: {wall_s:.1f} s")
    wall_s, _ = run("replay", transcript, *to_srt, *flags, "--policy=sentence")
    print(f"The same under --policy sentence: {wall_s:.1f} s")

    for hours in lengths:
        long = scratch / "long.srt"
        write_transcript(long, hours)
        _, usage = run("replay", long, "--to=en", *to_srt, "--events", scratch / "long.jsonl")
        cpu_s = usage.ru_utime + usage.ru_stime
        megabytes = usage.ru_maxrss * 1024 / 1e6
        print(f"{hours:g} h to SRT and events: {cpu_s:.1f} s of CPU, {megabytes:.0f} MB")


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("recording", type=Path)
    parser.add_argument("transcript", type=Path)
    parser.add_argument("--hours", type=float, nargs="*", default=[1, 10])
    add_options(parser)
    arguments = parser.parse_args()
    flags = given_flags(arguments)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["TAF_CONFIG"] = os.environ["TAF_JOURNALS"] = scratch
        measure(arguments.recording, arguments.transcript, arguments.hours, flags, Path(scratch))


if __name__ == "__main__":
    main()
