"""Picks the window or a command."""

import io
import os
import sys
from collections.abc import Sequence

from medreview.cli.declaring import OpenWindow, RunSelfCheck
from medreview.cli.parser import COMMANDS, parse
from medreview.domain.errors import MedReviewError, in_plain_words


def main(arguments: Sequence[str] | None = None) -> int:
    if arguments is None:
        sys.excepthook = _apologise
    options = parse(sys.argv[1:] if arguments is None else arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        if options.version:
            from importlib.metadata import version

            print(version("medreview"))
            return 0
        match COMMANDS[options.command].run(options):
            case OpenWindow(project, demo):
                from medreview.ui.shell.application import run

                return run(project, demo)
            case RunSelfCheck(as_json, with_3d):
                from medreview.ui.shell.application import self_check

                self_check(as_json, with_3d)
            case None:
                sys.stdout.flush()
    except BrokenPipeError:  # As in `medreview samples P | head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (MedReviewError, OSError) as error:
        print(f"medreview: {in_plain_words(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def _apologise(kind: object, error: BaseException, trace: object) -> None:
    from medreview.runtime.error_log import log_error

    print(f"medreview: {log_error(error)}", file=sys.stderr)


if __name__ == "__main__":
    sys.exit(main())
