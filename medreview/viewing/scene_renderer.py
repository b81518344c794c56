"""Gets 3D pictures from the rendering process. Only the newest request matters."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from medreview.domain.errors import MedReviewError
from medreview.imaging.colours import Overlay
from medreview.imaging.grid import Array
from medreview.imaging.image import Image
from medreview.imaging.scene import MASKS_ONLY, Shot, scene_of
from medreview.runtime.worker_process import WorkerDied, WorkerProcess
from medreview.viewing import worker_functions

NO_OPENGL = "3D needs OpenGL, which does not work on this computer. Everything else does."


@dataclass(frozen=True, eq=False)
class SceneRequest:
    image: Image
    frame: int
    overlays: Sequence[Overlay]
    shot: Shot
    deliver: Callable[[Array | str], object]  # Gets the picture, or what went wrong, on a worker thread.


class SceneRenderer:
    def __init__(self) -> None:
        self._process = WorkerProcess(niceness=15)
        self._changed = threading.Condition()
        self._waiting: SceneRequest | None = None
        self._closed = False
        self._loaded: object = None
        self._has_worked = self._has_no_opengl = False
        self._thread = threading.Thread(target=self._work, name="3d", daemon=True)
        self._thread.start()

    def request(self, request: SceneRequest | None) -> None:
        with self._changed:
            self._waiting = request
            if request:
                self._changed.notify()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()
        self._process.close()
        self._thread.join()

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._closed or self._waiting)
                request, self._waiting = self._waiting, None
            if self._closed or request is None:
                return
            request.deliver(NO_OPENGL if self._has_no_opengl else self._render(request))

    def _render(self, request: SceneRequest) -> Array | str:
        with_volume = request.shot.preset != MASKS_ONLY
        content = (request.image, request.frame, {each.structure for each in request.overlays}, with_volume)
        scene = None
        if content != self._loaded:
            scene = scene_of(request.image, request.frame, request.overlays, with_volume)
        self._loaded = None
        try:
            picture = self._process.call(worker_functions.render_scene, scene, request.shot)
        except WorkerDied:
            # Without OpenGL, VTK crashes at its first render, although it reports that OpenGL is there.
            self._has_no_opengl = not self._has_worked
            return NO_OPENGL if self._has_no_opengl else "This scan could not be rendered in 3D."
        except MedReviewError as error:
            return f"This scan could not be rendered in 3D. {error}"
        self._loaded, self._has_worked = content, True
        return picture
