"""Runs the checks that other packages add. One that fails is named in a finding, and the audit goes on."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from medreview.domain.flag import PLUGIN_MARK, Finding, Flag, Severity
from medreview.domain.sample import ImageRef, Sample
from medreview.runtime.plugins import PluginError, find_plugins

_FAULTY_PLUGIN = "faulty plug-in"


class PluginChecks:
    def __init__(self) -> None:
        plugins, self._problems = find_plugins("medreview.checks")
        self._checks = {}
        self._failures: dict[str, dict[str, str]] = defaultdict(dict)  # By check, then by uid.
        for name, plugin in plugins.items():
            try:
                self._checks[name + PLUGIN_MARK] = plugin, plugin.load()
            except PluginError as error:
                self._problems.append(str(error))

    def flags(self, samples: Mapping[str, Sample], images: tuple[ImageRef, ...]) -> Iterator[Flag]:
        """`images` are the samples' own, with the paths that they have on this machine."""
        for name, (plugin, check) in self._checks.items():
            for uid, sample in samples.items():
                record = sample.replace(images=images).to_record()  # A copy each, which it may change.
                try:
                    with plugin.blamed("failed"):
                        flags = [_flag(uid, name, doubt) for doubt in check(record) or ()]
                except PluginError as error:
                    self._failures[name][uid] = str(error)
                else:
                    yield from flags

    def has_failed_on(self, flag: Flag) -> bool:
        """Whether this flag's check has failed on its sample, and so cannot have found the fault gone."""
        return flag.sample_uid in self._failures.get(flag.check, ())

    def findings(self) -> Iterator[Finding]:
        for problem in self._problems:
            yield Finding(_FAULTY_PLUGIN, Severity.WARNING, problem)
        for by_uid in self._failures.values():
            message = f"{next(iter(by_uid.values()))} Samples that it did not check: {len(by_uid):,}."
            yield Finding(_FAULTY_PLUGIN, Severity.WARNING, message, {"samples": len(by_uid)}, tuple(by_uid))


def _flag(uid: str, check: str, doubt: Any) -> Flag:
    match doubt:
        case ("error" | "warning" as severity, str(message)):
            # Half a surrogate pair could not be stored, and would stop the whole audit.
            return Flag(uid, check, Severity(severity), message.encode(errors="replace").decode())
    raise TypeError('a check must yield ("error", message) or ("warning", message)')
