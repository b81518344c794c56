from medreview.api import Mention, read_report


def test_a_report_gives_its_findings_as_plain_words():
    first, second = "The left effusion has increased.", "No pneumothorax."
    assert read_report(f"{first} {second}") == [
        Mention("effusion", "present", "left", "worsened", first),
        Mention("pneumothorax", "absent", None, None, second),
    ]
    assert read_report("") == []
