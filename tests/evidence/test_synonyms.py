import pytest
from hypothesis import given
from hypothesis import strategies as st

from medreview.domain.errors import MedReviewError
from medreview.evidence.rules import rules_folder
from medreview.evidence.synonyms import canonical, reload_synonyms


@pytest.mark.parametrize(
    "texts",
    [
        ("T2", "T2-weighted", "t2_weighted_MRI", "T2W"),
        ("T1", "T1 without contrast", "pre-contrast T1"),
        ("T1_CE", "T1 with contrast", "contrast-enhanced T1-weighted MRI", "T1+C"),
        ("1,520 cm³", "1520.0 cc"),
        ("1–3 cm", "1 to 3 cm", "1-3cm"),
        ("A tumour", "tumor."),
        ("Left", "on the left side"),
        ("2.5 cm", "25 mm", "25.0 millimetres"),
        ("1.5 litres", "1,500 mL"),
        ("Two", "2"),
        ("Left kidney", "kidney_left"),
        ("Renal cyst", "kidney cyst"),
        ("RCC", "Renal cell carcinoma"),
        ("Hepatic segment IV", "liver_segment_4"),
    ],
)
def test_alike(texts):
    assert len(set(map(canonical, texts))) == 1


@pytest.mark.parametrize(
    "texts",
    [
        ("T1", "T1 with contrast", "T2", "T2*", "T2 FLAIR", "T1 and T2"),
        ("CT", "CT with contrast", "CT without contrast"),
        ("-10 HU", "10 HU", "1.0 HU", "100 HU", "0.1 HU", ".5 HU", "5 HU"),
        ("< 3 cm", "> 3 cm", "≤ 3 cm", "3 cm"),
        ("ER+", "ER-", "ER", "↑", "↓"),
        ("left larger than right", "right larger than left", "left to right", "right to left"),
        ("5 mm", "5 cm", "5 cm³", "5", "left kidney", "right kidney", "kidney", "left lung"),
        ("A, B", "B", "A and B"),
        ("No", "No lesion", "lesion", "左", "右", "?", "!"),
    ],
)
def test_different(texts):
    assert len(set(map(canonical, texts))) == len(texts)


@given(st.integers(-(10**7), 10**7), st.integers(-(10**7), 10**7))
def test_numbers_are_alike_just_when_equal(first, second):
    assert canonical(f"{first / 100:,.3f} mm") == canonical(f"{first / 100} mm")
    assert (canonical(f"{first / 100}") == canonical(f"{second / 100}")) == (first == second)


def test_the_users_table_is_laid_over_ours():
    rules_folder().mkdir(parents=True)
    own = rules_folder() / "synonyms.toml"
    try:
        own.write_text('[same]\nkidney = ["Niere"]')
        reload_synonyms()
        assert canonical("niere") == canonical("Kidney")
        assert canonical("T2") == canonical("T2-weighted")
        own.write_text('[same]\nkidney = "Niere"')
        with pytest.raises(MedReviewError, match=r"synonyms\.toml.*same\.kidney"):
            reload_synonyms()
    finally:
        own.unlink()
        reload_synonyms()
