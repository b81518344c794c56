"""Describes a release in Croissant 1.0, the metadata that dataset hosts and conferences ask for."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from pathlib import PurePath
from typing import Any

import pyarrow as pa

from medreview.release.manifest import Manifest
from medreview.release.publication import Publication
from medreview.release.split_tables import PICTURE, Column, columns_of, table_files

_SPLITS = {"test": "The curated test set.", "development": "The other samples, each with its review_status."}
_FIELDS = {"id": "The sample's id.", "question": "The question.", "answer": "Its answer."}
_STATEMENTS = {
    "licence": "license",
    "citation": "citeAs",
    "source": "isBasedOn",
    "ethics": "rai:personalSensitiveInformation",
}
_DATA_TYPES = {
    pa.string(): "sc:Text",
    pa.int32(): "sc:Integer",
    pa.float64(): "sc:Float",
    pa.bool_(): "sc:Boolean",
    pa.binary(): "sc:ImageObject",
}
_ENCODINGS = {".png": "image/png", ".jpg": "image/jpeg", ".tif": "image/tiff", ".dcm": "application/dicom"}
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


def croissant(manifest: Manifest, sha256: Mapping[str, str], with_images: bool) -> dict[str, Any]:
    summary = manifest.summary
    splits = [split for split in _SPLITS if summary[split]]
    version = re.fullmatch(r"v?(\d+)(?:\.(\d+))?(?:\.(\d+))?", manifest.name)
    files = [_file(f"{split}.jsonl", "application/jsonlines", sha256) for split in splits]
    if manifest.publication:
        tables, columns = table_files(manifest), columns_of(with_images)
        files += (_file(file, "application/x-parquet", sha256) for file in tables.values())
        files += _image_files(sha256)
        fields = {
            split: [_column(split, tables[split], *each) for each in columns.items()] for split in splits
        }
    else:
        fields = {split: [_text_field(split, name) for name in _FIELDS] for split in splits}
    statements = asdict(manifest.publication or Publication())
    return {
        "@context": _CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        "name": re.sub(r"[^A-Za-z0-9_.-]+", "_", f"{summary['project']}-{manifest.name}")[:200],
        "description": summary["methods"],
        "datePublished": summary["made_at"][:10],
        **({"version": ".".join(version.groups("0"))} if version else {}),
        **{_STATEMENTS[name]: text for name, text in statements.items() if text},
        "distribution": files,
        "recordSet": [
            {
                "@type": "cr:RecordSet",
                "@id": split,
                "name": split,
                "description": _SPLITS[split],
                "field": fields[split],
            }
            for split in splits
        ],
    }


def _file(path: str, encoding: str, sha256: Mapping[str, str]) -> dict[str, Any]:
    return {
        "@type": "cr:FileObject",
        "@id": path,
        "name": path,
        "contentUrl": path,
        "encodingFormat": encoding,
        "sha256": sha256[path],
    }


def _image_files(files: Iterable[str]) -> list[dict[str, Any]]:
    endings = {PurePath(file).suffix for file in files if file.startswith("images/")}
    if not endings:
        return []
    return [
        {
            "@type": "cr:FileSet",
            "@id": "image-files",
            "name": "image-files",
            "description": "Images and masks, to which the samples' paths lead.",
            "encodingFormat": sorted({_ENCODINGS.get(each, "application/octet-stream") for each in endings}),
            "includes": "images/**",
        }
    ]


def _text_field(split: str, name: str) -> dict[str, Any]:
    """As the releases of formats 1 to 3 have them."""
    return _field(f"{split}/{name}", _FIELDS[name]) | _source(f"{split}.jsonl", name, pa.string())


def _column(split: str, file: str, name: str, column: Column) -> dict[str, Any]:
    field, kind = _field(f"{split}/{name}", column.meaning), column.type
    if pa.types.is_list(kind):
        field["repeated"], kind = True, kind.value_type
    if kind == PICTURE:
        return field | _source(file, name, pa.binary(), "bytes")
    if not pa.types.is_struct(kind):
        return field | _source(file, name, kind)
    field["subField"] = [
        _field(f"{split}/{name}/{part.name}") | _source(file, name, part.type, part.name) for part in kind
    ]
    return field


def _field(field_id: str, description: str = "") -> dict[str, Any]:
    field = {"@type": "cr:Field", "@id": field_id, "name": field_id.rpartition("/")[2]}
    return field | {"description": description} if description else field


def _source(file: str, column: str, kind: Any, part: str = "") -> dict[str, Any]:
    source = {"fileObject": {"@id": file}, "extract": {"column": column}}
    if part:
        source["transform"] = {"jsonPath": part}
    if pa.types.is_list(kind):
        return {"dataType": _DATA_TYPES[kind.value_type], "repeated": True, "source": source}
    return {"dataType": _DATA_TYPES[kind], "source": source}
