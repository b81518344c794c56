"""The command that tunes a model on a release."""

import sys
from argparse import Namespace
from dataclasses import asdict
from pathlib import Path

from medreview.cli.declaring import PROJECT, any_number, argument, command, from_flags, group, number, switch
from medreview.cli.output import opened, print_result, warn


@command(
    "train",
    "tune a model on a release's development split, and add its replies as a run",
    PROJECT,
    argument("--base", required=True, metavar="MODEL", help="a Hugging Face model's name or folder"),
    argument("--out", required=True, type=Path, metavar="DIR", help="give it again to resume"),
    argument("--release", metavar="NAME", help="default: the newest"),
    argument("--task", action="append", metavar="NAME", help="teach only this task; may be repeated"),
    switch("--without-traces", "teach the answers alone"),
    argument("--name", metavar="RUN", help="of the tuned model's run (default: MODEL + DIR)"),
    group(
        "settings",
        "A training resumes only with the settings that it began with.",
        number("--pixels", "the most along a picture's side (default: 768)"),
        number("--slices", "of a volume (default: 8)"),
        number("--epochs", "default: 1"),
        number("--batch", "samples in one step, over all GPUs (default: 8)"),
        argument("--learning-rate", type=any_number, metavar="RATE", help="default: 0.0001"),
        number("--rank", "of LoRA (default: 16)"),
        argument("--precision", choices=("bfloat16", "float32"), help="default: bfloat16"),
        number("--seed", "default: 0"),
        number("--save-every", "steps between checkpoints (default: 100)"),
        number("--max-tokens", "in a reply (default: 1024)"),
    ),
)
def train(options: Namespace) -> None:
    from medreview.training import job
    from medreview.training.settings import TrainSettings

    settings = from_flags(TrainSettings, options, task=tuple(options.task or ()))
    try:
        with opened(options) as (project, progress):
            report = job.train(project, options.out, settings, options.name, progress, warn)
    except KeyboardInterrupt:
        print("Stopped. The same command resumes from what was last saved.", file=sys.stderr)
        raise
    print_result(options, asdict(report), report)
