"""Pixels, geometry and rendering."""

import locale
import sys

if sys.platform == "win32":  # SimpleITK hands file names to the C library as UTF-8, as in C:\Users\Müller.
    locale.setlocale(locale.LC_CTYPE, ".UTF8")
