"""Installs what Debian and Ubuntu lack for a virtual environment, Qt and OpenGL."""

import os
import shlex
import shutil
import subprocess
import sys
from importlib.util import find_spec

from installer.messages import SetupError, say

# A package renamed with "t64" (Debian 13, Ubuntu 24.04) provides its old name, so the old one serves all.
PACKAGES = (
    # Qt, with or without a display
    "libdbus-1-3",
    "libegl1",
    "libfontconfig1",
    "libgl1",
    "libglib2.0-0",
    "libxkbcommon0",
    "fonts-dejavu-core",
    # Qt's window on X11
    "libx11-xcb1",
    "libxcb-cursor0",
    "libxcb-glx0",
    "libxcb-icccm4",
    "libxcb-image0",
    "libxcb-keysyms1",
    "libxcb-randr0",
    "libxcb-render-util0",
    "libxcb-shape0",
    "libxcb-sync1",
    "libxcb-xfixes0",
    "libxcb-xkb1",
    "libxkbcommon-x11-0",
    # Qt's window on Wayland
    "libwayland-client0",
    "libwayland-cursor0",
    "libwayland-egl1",
    # The 3D pane: GLX with a display, EGL without
    "libegl-mesa0",
    "libgl1-mesa-dri",
    "libglx-mesa0",
)
_STATUS_FORMAT = "${db:Status-Status}\t${Architecture}\t${Package}\t${Provides}\n"


def install_missing(building: bool = False) -> None:
    """Where it cannot install, it prints the command, and stops only if no environment can be made."""
    if sys.platform != "linux" or not (shutil.which("apt-get") and shutil.which("dpkg-query")):
        return
    present = _installed()
    venv = _missing_venv_package()
    wanted = [*PACKAGES, *(_build_packages() if building else ())]
    missing = venv + [name for name in wanted if name not in present]
    if not missing or _apt_install(missing):
        return
    prefix = "sudo " if _needs_sudo() and shutil.which("sudo") else ""
    advice = (
        f"Some system packages are missing. {'Run' if prefix else 'As root, run'}:\n\n"
        f"    {' && '.join(prefix + shlex.join(command) for command in _apt_commands(missing))}\n"
    )
    if venv:
        raise SetupError(f"{advice}\nThen run this command again.")
    say(f"{advice}\nGoing on without them. The window or its 3D pane may not work.")


def _build_packages() -> list[str]:
    """PyInstaller reads libraries with objdump, and needs Python as a shared library."""
    is_systems_own = sys.base_prefix == "/usr"
    return ["binutils", *([f"libpython3.{sys.version_info.minor}"] if is_systems_own else [])]


def _installed() -> set[str]:
    native = subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip()
    listing = subprocess.check_output(["dpkg-query", "--show", "--showformat", _STATUS_FORMAT], text=True)
    names = set()
    for line in listing.splitlines():
        status, architecture, name, provides = line.split("\t")
        if status == "installed" and architecture in (native, "all"):
            names |= {name, *(each.split()[0] for each in provides.split(",") if each.strip())}
    return names


def _missing_venv_package() -> list[str]:
    """Debian leaves ensurepip out of its own Pythons. One from elsewhere brings it."""
    return [] if find_spec("ensurepip") else [f"python3.{sys.version_info.minor}-venv"]


def _needs_sudo() -> bool:
    return sys.platform != "win32" and os.geteuid() != 0


def _apt_commands(packages: list[str]) -> tuple[list[str], list[str]]:
    return ["apt-get", "update"], ["apt-get", "install", "-y", "--no-install-recommends", *packages]


def _apt_install(packages: list[str]) -> bool:
    sudo = ["sudo"] if _needs_sudo() else []
    if sudo and not shutil.which("sudo"):
        return False
    say(f"Installing system packages{' with sudo' if sudo else ''}: {' '.join(packages)}")
    if sudo and subprocess.call([*sudo, "true"]):  # A user who may not use it is asked only once.
        return False
    prefix = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive"]
    # A machine that has just started may be installing its own updates.
    options = ["-qq", "-o", "DPkg::Lock::Timeout=120"]
    update, install = _apt_commands(packages)
    # One dead third-party source fails the update, though the lists that matter have arrived.
    subprocess.call([*prefix, *update, *options], stdout=sys.stderr)
    return subprocess.call([*prefix, *install, *options], stdout=sys.stderr) == 0
