"""Picks the window or a command."""

import io
import os
import sys
from collections.abc import Sequence

from medreview.cli.commands import COMMANDS
from medreview.cli.parser import parse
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
        elif options.command == "open" or (options.command == "demo" and options.to is None):
            from medreview.ui.shell.application import run

            return run(getattr(options, "project", None), demo=options.command == "demo")
        elif options.command == "self-check":
            from medreview.ui.shell.application import self_check

            self_check(options.json, not options.without_3d)
        else:
            COMMANDS[options.command](options)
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
