"""Memory and CPU of `deskwork batch` as it works through a file. Linux only.

Run: python benchmarks/batch.py [ROWS]
"""

import re
import resource
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

FLOW = "steps: {total: {tool: calculate, input: {expression: '${{ input.amount }} * 2'}}}"


def main(rows: int) -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "flows").mkdir()
        (folder / "deskwork.yaml").write_text("models: {}")
        (folder / "flows" / "double.yaml").write_text(FLOW)
        (folder / "rows.csv").write_text("amount,note\n" + "".join(f"{row},{'x' * 2000}\n" for row in range(rows)))
        command = [sys.executable, "-m", "deskwork", "batch", "double", "rows.csv", "--json", "--out", "out.csv"]
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as batch:
            for done, _ in enumerate(batch.stdout, 1):
                if done % (rows // 5) == 0:
                    peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{batch.pid}/status").read_text())
                    print(f"{done:>8,} rows: peak memory {int(peak[1]) // 1024} MB", flush=True)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"exit status {batch.returncode}; {(used.ru_utime + used.ru_stime) / rows * 1000:.0f} ms of CPU a row")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 5000)
