"""Describes a release in Croissant 1.0, the metadata that dataset hosts and conferences ask for."""

import re
from collections.abc import Mapping
from typing import Any

from medreview.release.manifest import Manifest

_SPLITS = {"test": "The curated test set.", "development": "The other samples, each with its review_status."}
_FIELDS = {"id": "The sample's id.", "question": "The question.", "answer": "Its answer."}
_OWN_TERMS = (
    "citeAs column equivalentProperty extract field fileProperty fileObject fileSet format includes "
    "isLiveDataset jsonPath key md5 parentField path recordSet references regex repeated replace "
    "samplingRate separator source subField transform "
)
_CONTEXT = {
    "@language": "en",
    "@vocab": "https://schema.org/",
    "sc": "https://schema.org/",
    "cr": "http://mlcommons.org/croissant/",
    "rai": "http://mlcommons.org/croissant/RAI/",
    "dct": "http://purl.org/dc/terms/",
    "conformsTo": "dct:conformsTo",
    "data": {"@id": "cr:data", "@type": "@json"},
    "examples": {"@id": "cr:examples", "@type": "@json"},
    "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
    **{term: f"cr:{term}" for term in _OWN_TERMS.split()},
}


def croissant(manifest: Manifest, sha256: Mapping[str, str]) -> dict[str, Any]:
    """The licence and the citation are the publisher's to add."""
    summary = manifest.summary
    splits = [split for split in _SPLITS if summary[split]]
    version = re.fullmatch(r"v?(\d+)(?:\.(\d+))?(?:\.(\d+))?", manifest.name)
    return {
        "@context": _CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        "name": re.sub(r"[^A-Za-z0-9_.-]+", "_", f"{summary['project']}-{manifest.name}")[:200],
        "description": summary["methods"],
        "datePublished": summary["made_at"][:10],
        **({"version": ".".join(version.groups("0"))} if version else {}),
        "distribution": [
            {
                "@type": "cr:FileObject",
                "@id": f"{split}.jsonl",
                "name": f"{split}.jsonl",
                "contentUrl": f"{split}.jsonl",
                "encodingFormat": "application/jsonlines",
                "sha256": sha256[f"{split}.jsonl"],
            }
            for split in splits
        ],
        "recordSet": [
            {
                "@type": "cr:RecordSet",
                "@id": split,
                "name": split,
                "description": _SPLITS[split],
                "field": [_field(split, name) for name in _FIELDS],
            }
            for split in splits
        ],
    }


def _field(split: str, name: str) -> dict[str, Any]:
    return {
        "@type": "cr:Field",
        "@id": f"{split}/{name}",
        "name": name,
        "description": _FIELDS[name],
        "dataType": "sc:Text",
        "source": {"fileObject": {"@id": f"{split}.jsonl"}, "extract": {"column": name}},
    }
