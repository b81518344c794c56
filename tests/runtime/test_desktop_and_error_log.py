import sys

import pytest

from medreview.runtime import desktop_entry
from medreview.runtime.error_log import log_error
from medreview.runtime.resource_files import home_folder


def test_the_log_has_the_place_of_an_error_and_none_of_its_words():
    patient = "Doe^Jane"
    try:
        try:
            {}[patient]
        except KeyError as cause:
            raise ValueError(patient) from cause
    except ValueError as error:
        notice = log_error(error)
    log = (home_folder() / "errors.log").read_text()
    assert "ValueError" in log and "KeyError" in log and "in test_the_log_has_the_place" in log
    assert patient not in log + notice


def test_a_path_is_quoted_as_the_desktop_entry_specification_asks():
    assert desktop_entry.exec_line(["/opt/a b/100%/$x\\y"]) == r'"/opt/a b/100%%/\\$x\\\\y"'


@pytest.mark.skipif(sys.platform != "linux", reason="It writes a freedesktop entry.")
def test_registering_names_this_program_and_says_what_is_missing(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.setenv("PATH", "")
    with pytest.raises(desktop_entry.MedReviewError, match="update-mime-database did not run"):
        desktop_entry.register()
    entry = (tmp_path / "applications/medreview.desktop").read_text()
    assert f'Exec="{sys.executable}" "-P" "-m" "medreview" open %f' in entry
    assert "*.medreview" in (tmp_path / "mime/packages/medreview.xml").read_text()
