"""Where the self-contained app starts."""

import os
import runpy
import sys

WORKER = ["-P", "-m", "medreview.runtime.worker_process"]

# The app is its own Python, so it is also what a worker process starts as.
if sys.argv[1:4] == WORKER:
    del sys.argv[1:4]
    runpy.run_module(WORKER[-1], run_name="__main__")
else:
    if sys.platform == "linux":
        # The app's libraries are found by now. The desktop's own programs must not load them.
        os.environ["LD_LIBRARY_PATH"] = os.environ.pop("LD_LIBRARY_PATH_ORIG", "")
        # So a worker must find them anew, which it does only if it starts as an app of its own.
        os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"
    from medreview.__main__ import main

    sys.exit(main())
