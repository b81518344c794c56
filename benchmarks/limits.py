"""Tries input past the stated limits, under a cap on memory and time: python benchmarks/limits.py

Each must end within the cap with a message and no traceback. It needs Linux.
"""

import gzip
import json
import os
import resource
import subprocess
import sys
import time
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

import PIL.Image

MEMORY_BYTES, SECONDS = 1024**3, 20
MEGABYTE = 1024**2


def write_files() -> None:
    Path("good.jsonl").write_text(
        '{"id": "1", "question": "Which?", "options": {"A": "x", "B": "y"}, "key": "A"}'
    )
    Path("deep.json").write_text("[" * MEGABYTE)
    Path("deep.jsonl").write_text(('{"question": "Q?", "more": ' + "[" * 65 + "]" * 65 + "}\n") * 2)
    Path("deep_cell.csv").write_text(f"question,options,key\nQ?,{'[' * MEGABYTE},A\n")
    Path("endless.json").write_text('[{"question": "' + "a" * 200 * MEGABYTE)
    Path("endless.csv").write_text('id,question,response\n1,"' + "a" * 200 * MEGABYTE)
    Path("options.json").write_text(json.dumps([{"question": "Q?", "choices": list(map(str, range(10**6)))}]))
    with (
        zipfile.ZipFile("bomb.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book,
        book.open("xl/worksheets/sheet1.xml", "w") as sheet,
    ):
        sheet.writelines(b" " * MEGABYTE for _ in range(1100))
    with gzip.open("bomb.medreturn", "wb", 1) as work:
        work.writelines(b" " * MEGABYTE for _ in range(2000))
    PIL.Image.new("1", (40_000, 40_000)).save("bomb.png")


def attempt(*arguments: str) -> tuple[int, str]:
    def cap() -> None:
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))

    command = [sys.executable, "-m", "medreview", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, timeout=SECONDS, preexec_fn=cap)
    return done.returncode, done.stderr


def main() -> None:
    write_files()
    assert attempt("import", "p.medreview", "good.jsonl")[0] == 0
    questions = ("deep.json", "deep.jsonl", "deep_cell.csv", "endless.json", "endless.csv", "options.json")
    for arguments in (
        *(("import", "p.medreview", file) for file in (*questions, "bomb.xlsx")),
        *(("predictions", "p.medreview", file, "--model", "m") for file in ("deep.json", "endless.csv")),
        ("decisions", "p.medreview", "endless.csv"),
        ("generate", "longitudinal", "p.medreview", "endless.csv"),
        ("merge", "p.medreview", "bomb.medreturn"),
        ("inspect", "bomb.png"),
    ):
        start = time.perf_counter()
        code, message = attempt(*arguments)
        print(f"{time.perf_counter() - start:4.1f} s  {arguments[0]}: {message.strip()[:150]}", flush=True)
        assert code == 1 and "Traceback" not in message and "went wrong" not in message


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["MEDREVIEW_HOME"] = folder
        main()
