"""The study lead's command for readers' questions."""

from argparse import Namespace
from pathlib import Path

from medreview.cli.declaring import PROJECT, argument, command, number
from medreview.cli.output import opened, print_result
from medreview.domain.errors import MedReviewError


@command(
    "inbox",
    "list the readers' questions, reply, and write the replies' files",
    PROJECT,
    number("--reply", "the number of the question to reply to", least=1),
    argument("--text", help="the reply"),
    argument("--out", type=Path, metavar="DIR", help="write a file of replies to send to each reader"),
)
def inbox(options: Namespace) -> None:
    from medreview.rounds.inbox import inbox_of, reply, write_replies

    if (options.reply is None) != (options.text is None):
        raise MedReviewError("A reply needs both --reply and --text.")
    with opened(options) as (project, _):
        if options.reply:
            reply(project, options.reply, options.text)
        files = [str(each) for each in write_replies(project, options.out)] if options.out else []
        found = inbox_of(project)
    print_result(options, found.to_record() | {"files": files}, "\n".join([str(found), *files]))
