from typing import TYPE_CHECKING

from medreview.ui.curate.step import Step

if TYPE_CHECKING:
    from medreview.ui.project_commands import ProjectCommands


class AuditStep(Step):
    def __init__(self, projects: "ProjectCommands") -> None:
        super().__init__(projects)
