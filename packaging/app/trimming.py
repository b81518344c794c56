"""What the app needs that PyInstaller cannot see, and what PyInstaller collects that the app never uses."""

import pkgutil
import sys
from fnmatch import fnmatch
from pathlib import PurePath

import vtkmodules
from PyInstaller.depend.bindepend import get_imports

FOUND_BY_METADATA = ["medreview", "keyring", "pylibjpeg", "pylibjpeg-openjpeg"]

# Ours, PyVista's plotter's, and those that they load in turn. The self-check fails if one is missing.
_VTK_IN_USE = """
    ChartsCore CommonColor CommonCore CommonDataModel CommonExecutionModel CommonMath CommonMisc CommonSystem
    CommonTransforms FiltersCore FiltersGeneral FiltersGeometry FiltersPython FiltersSources IOCore IOImage
    ImagingCore ImagingMath ImagingSources InteractionStyle InteractionWidgets ParallelCore PythonContext2D
    RenderingAnnotation RenderingContext2D RenderingContextOpenGL2 RenderingCore RenderingFreeType
    RenderingHyperTreeGrid RenderingLabel RenderingMatplotlib RenderingOpenGL2 RenderingUI RenderingVolume
    RenderingVolumeOpenGL2 ViewsContext2D ViewsCore
"""
IMPORTED_BY_NAME = [
    "openjpeg",
    "jpeg_ls",
    "gdcm",
    "sacrebleu.tokenizers.tokenizer_13a",
    "dateutil.parser",
    "dateutil.tz",
    *(f"vtkmodules.vtk{name}" for name in _VTK_IN_USE.split()),
]
UNUSED_MODULES = [
    *("tkinter", "readline", "IPython", "pytest", "hypothesis", "mypy", "setuptools", "PySide6.QtNetwork"),
    *("rapidocr", "onnxruntime", "cv2"),  # The optional reader of burnt-in text.
    *("accelerate", "datasets", "filelock", "peft", "torch", "transformers", "trl"),  # The optional trainer.
    *(
        "vtk",
        "vtkmodules.all",
        "pyarrow.flight",
        "pyarrow._flight",
        "pyarrow.substrait",
        "pyarrow._substrait",
    ),
    *(
        f"vtkmodules.{module.name}"
        for module in pkgutil.iter_modules(vtkmodules.__path__)
        if module.name.startswith("vtk") and module.name[3:] not in _VTK_IN_USE.split()
    ),
]
_UNUSED_FILES = [
    *("PySide6/*translations/*", "pyarrow/include/*", "pyarrow/tests/*", "*/__pycache__/*"),
    *("PySide6/*/egldeviceintegrations/*", "PySide6/*/generic/*", "PySide6/*/libqgtk3.so"),
    *(f"PySide6/*/libq{name}.so" for name in ("eglfs", "linuxfb", "minimalegl", "vkkhrdisplay", "vnc")),
    # The system's graphics driver is loaded into the app, and may need newer ones than the build's.
    *("libstdc++.so*", "libgcc_s.so*", "libgbm.so*"),
]

Entry = tuple[str, str, str]  # Its place in the app, its source, and its kind.


def trimmed(binaries: list[Entry], datas: list[Entry]) -> list[Entry]:
    entries = [entry for entry in (*binaries, *datas) if not _is_unused(entry[0])]
    if sys.platform != "linux":
        return entries
    libraries = {PurePath(name).name: source for name, source, kind in entries if kind == "BINARY"}
    roots = [entry for entry in entries if entry[2] == "EXTENSION" or _is_loaded_by_name(entry[0])]
    waiting, linked = [source for _, source, _ in roots], {PurePath(name).name for name, _, _ in roots}
    while waiting:
        needed = {PurePath(name).name for name, _ in get_imports(waiting.pop())} - linked
        linked |= needed
        waiting += [libraries[name] for name in needed if name in libraries]
    unlinked = libraries.keys() - linked
    return [entry for entry in entries if PurePath(entry[0]).name not in unlinked]


def _is_unused(name: str) -> bool:
    return any(fnmatch(PurePath(name).as_posix(), pattern) for pattern in _UNUSED_FILES)


def _is_loaded_by_name(name: str) -> bool:
    return any(fnmatch(name, each) for each in ("PySide6/*/plugins/*.so", "libpython*", "*.cpython-*.so"))
