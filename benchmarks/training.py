"""Tunes SmolVLM-256M to tell head, chest and abdomen apart, interrupted once. It needs the extra `train`.

    python benchmarks/training.py VQA_RAD_QUESTIONS.json VQA_RAD_IMAGES NEW_FOLDER [--letters]

Each case gives one picture, labelled by VQA-RAD's `image_organ`. Half of each region's cases are held out.
The answer is the region's name or, with --letters, its letter among three options.
"""

import argparse
import json
import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

from huggingface_hub import snapshot_download

from medreview.training.folder import TrainingFolder

REGIONS = {"HEAD": "A", "CHEST": "B", "ABD": "C"}
OPTIONS = {"A": "Head", "B": "Chest", "C": "Abdomen"}
CASES_OF_A_REGION, STOP_AFTER_STEP = 20, 10
SETTINGS = "--pixels 256 --epochs 3 --batch 3 --learning-rate 0.0005 --rank 8 --save-every 5 --max-tokens 16"
MEDREVIEW = [sys.executable, "-m", "medreview"]


def freeze_release(questions: Path, images: Path, project: Path, letters: bool) -> None:
    rows = json.loads(questions.read_bytes())
    cases = {row["image_case_url"]: row for row in rows if (images / row["image_name"]).exists()}
    samples, held_out = [], []
    for organ, key in REGIONS.items():
        if letters:
            asked = {"question": "Which part of the body is shown?", "options": OPTIONS, "key": key}
        else:
            asked = {"question": "Is this the head, the chest or the abdomen?", "answer": OPTIONS[key]}
        own = sorted(case for case, row in cases.items() if row["image_organ"] == organ)
        for place, case in enumerate(random.Random(0).sample(own, CASES_OF_A_REGION)):
            image = images.resolve() / cases[case]["image_name"]
            samples.append(
                {"id": image.stem, "patient": case, "task": "body region", "images": [str(image)]} | asked
            )
            if place % 2:
                held_out.append(image.stem)
    source, verdicts = project.with_name("regions.jsonl"), project.with_name("verdicts.csv")
    source.write_text("".join(json.dumps(each) + "\n" for each in samples), encoding="utf-8")
    # Only accepted samples enter a test set. The source's own label stands in for a reader's verdict.
    accepted = "".join(f"{name},VQA-RAD's label,consistent\n" for name in held_out)
    verdicts.write_text("sample,reader,verdict\n" + accepted, encoding="utf-8")
    subprocess.run([*MEDREVIEW, "import", project, source], check=True)
    subprocess.run([*MEDREVIEW, "decisions", project, verdicts], check=True)
    subprocess.run([*MEDREVIEW, "export", project, project.with_name("v1"), "--release", "v1"], check=True)


def small_picture_model(folder: Path) -> Path:
    """The published weights, shown 256 pixels in 16 tokens and not 512 in 64, at a fraction of the work."""
    model = folder / "SmolVLM-256M-Instruct"
    published = snapshot_download(f"HuggingFaceTB/{model.name}", ignore_patterns="onnx/*")
    shutil.copytree(published, model)
    side = {"longest_edge": 256}
    changes = {
        "preprocessor_config.json": {"size": side, "max_image_size": side},
        "processor_config.json": {"image_seq_len": 16},
    }
    for name, changed in changes.items():
        (model / name).write_text(json.dumps(json.loads((model / name).read_bytes()) | changed))
    return model


def main(questions: Path, images: Path, folder: Path, letters: bool) -> None:
    folder.mkdir(parents=True)
    project, out = folder / "regions.medreview", TrainingFolder(folder / "regions")
    freeze_release(questions, images, project, letters)
    os.environ["OMP_NUM_THREADS"] = "1"
    command = [*MEDREVIEW, "train", project, "--base", small_picture_model(folder)]
    command += ["--out", out.path, *SETTINGS.split()]
    with subprocess.Popen(command) as first:
        while out.saved_step() < STOP_AFTER_STEP:
            if first.poll() is not None:
                sys.exit("The training ended before it could be interrupted.")
            time.sleep(0.5)
        first.send_signal(signal.SIGINT)
    print(f"Interrupted after step {out.saved_step()}, with exit code {first.returncode}.", flush=True)
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    print(f"The resumed command took {seconds:.0f} s of processor time.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("questions", "images", "folder"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--letters", action="store_true")
    main(**vars(parser.parse_args()))
