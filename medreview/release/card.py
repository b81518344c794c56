"""The dataset card: what a host shows, and what tells `datasets` which files are the splits."""

import re
from collections.abc import Mapping
from typing import Any

import yaml

from medreview.release.image_copies import ReleaseImages
from medreview.release.manifest import Manifest
from medreview.release.report import TEMPLATES
from medreview.release.split_tables import columns_of, table_files

CARD = "README.md"
# Hugging Face takes only its own ids. Any other licence is "other" there, and stands in the card's text.
_LICENCE_ID = re.compile(
    r"mit|apache-2\.0|bsd-[23]-clause|cc0-1\.0|odbl|odc-by|pddl|cc-by(-sa|-nc|-nd|-nc-sa|-nc-nd)?-4\.0"
    r"|cc-by(-sa|-nc|-nc-sa|-nc-nd)?-3\.0"
)
# An underscore inside a word is no markup, and escaping it would break a web address.
_MARKUP = re.compile(r"[\\`*\[\]<>&|~$#]|(?<![^\W_])_|_(?![^\W_])|^[-+=:]", re.MULTILINE)
_LIST_NUMBER = re.compile(r"^(\d+)([.)])", re.MULTILINE)


def dataset_card(manifest: Manifest, images: ReleaseImages | None) -> str:
    assert manifest.publication
    header = yaml.safe_dump(_header(manifest), sort_keys=False, allow_unicode=True, width=10**6)
    text = TEMPLATES.get_template("card.md").render(
        manifest.summary,
        publication=manifest.publication,
        images=images,
        columns=columns_of(with_images=images is not None),
        as_text=_as_text,
        as_code=_as_code,
    )
    return f"---\n{header}---\n\n{text}"


def _header(manifest: Manifest) -> Mapping[str, Any]:
    assert manifest.publication
    title = f"{manifest.summary['project']} {manifest.name}"
    header: dict[str, Any] = {"pretty_name": " ".join(title.split())}
    licence = "-".join(manifest.publication.licence.lower().split())
    if licence:
        header["license"] = licence if _LICENCE_ID.fullmatch(licence) else "other"
    files = [{"split": split, "path": path} for split, path in table_files(manifest).items()]
    return header | {
        "task_categories": ["visual-question-answering"],
        "tags": ["medical"],
        "configs": [{"config_name": "default", "data_files": files}],
    }


def _as_text(text: str) -> str:
    """Markdown that shows as the text itself."""
    unindented = "\n".join(line.strip() for line in text.splitlines())
    return _LIST_NUMBER.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", unindented))


def _as_code(text: str) -> str:
    longest = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * max(3, longest + 1)
    return f"{fence}\n{text}\n{fence}"
