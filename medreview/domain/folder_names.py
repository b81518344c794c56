"""Folders are often named after patients, so whoever sends paths out is told which names go with them."""

import re

_SHOWN = 3


class FolderNames:
    def __init__(self) -> None:
        self._folders: dict[str, None] = {}

    def add(self, path: str) -> None:
        """The path of an image or mask. One with no ending may be a DICOM folder."""
        parts = re.split(r"[/\\]", path)
        if "." in parts[-1]:
            parts.pop()
        if any(part.strip(".") for part in parts):
            self._folders["/".join(parts)] = None

    def warnings(self, holder: str) -> list[str]:
        """`holder` is a plural, such as "The packets"."""
        if not self._folders:
            return []
        examples = ", ".join(f"“{folder}”" for folder in list(self._folders)[:_SHOWN])
        if len(self._folders) > _SHOWN:
            examples += f" and {len(self._folders) - _SHOWN:,} more"
        return [
            f"{holder} hold the images' paths, with the names of their folders: {examples}. "
            "Before you pass them on, check that no folder or file is named after a patient."
        ]
