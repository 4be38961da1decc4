"""The shared library, reading from memory, gives the program's JSON."""
import json
import locale
import shlex
import subprocess
import sys
from pathlib import Path

from explain import Argument, run

CALLS: list[str] = [
    "list",
    "list connectx-6",
    "predict --scenario=long-cable.ini --vls=8 --packets=5000",
    "predict --scenario=long-cable.ini --scenario=ddr-slot.ini",
    "explain long-cable.csv --check",
    "explain --link=QDR --measured=3.39GB/s@5m --measured=1.9GB/s@200m",
    "import verbs-and-mpi.csv --mtu=2048",
    "fabric fat-tree:k=4 --link=100GbE --seed=7 --seeds=2 --method=flows",
    "plan --target=90Gb/s --link=EDR --cable=2.5m",
    "accept fleet.csv --link=HDR --hosts=host[0-31] --tolerance=7.5%",
]


def argument(word: str) -> Argument:
    """Convert a word of the command line, with the file that it names."""
    name, _, value = word[2:].partition("=")
    if not word.startswith("--"):
        name, value = "", word
    text = Path(value).read_bytes() if Path(value).is_file() else None
    return Argument(name.encode() or None, value.encode() or None,
                    text, len(text or b""))


def is_same(call: str) -> bool:
    """Run one call both ways."""
    words = shlex.split(call)
    printed = subprocess.run([sys.argv[1], *words, "--json"], check=False,
                             capture_output=True).stdout
    answer = run(words[0], [argument(word) for word in words[1:]])
    return bool(answer == json.loads(printed))


locale.setlocale(locale.LC_ALL, "")
DIFFERENT: list[str] = [call for call in CALLS if not is_same(call)]
if DIFFERENT:
    sys.exit(f"the library and the program differ on {DIFFERENT}")
