import pytest

from medreview.store.cases import case_keys


def cases(*scans):
    keys = case_keys(scans)
    return [keys.index(key) for key in keys]


def test_a_patients_visits_are_one_case_and_so_are_the_questions_on_one_image():
    assert cases(("p", "1.png"), ("q", "2.png"), ("p", "3.png"), (None, "4.png")) == [0, 1, 0, 3]
    assert cases((None, "1.png"), ("p", "1.png"), ("q", "1.png"), ("p", "2.png")) == [0, 0, 0, 0]


@pytest.mark.parametrize("patient", ["unknown", "Anonymous", "N/A", "-", " ", "None", "-1", "XXXX"])
def test_an_id_that_means_nothing_joins_nothing(patient):
    assert cases((patient, "1.png"), (patient, "2.png"), ("p", "3.png")) == [0, 1, 2]


def test_an_id_that_spans_a_dataset_joins_nothing():
    assert cases(*(("site", f"{n}.png") for n in range(8))) == list(range(8))
    assert cases(*(("site", f"{n}.png") for n in range(30)), ("p", "p.png")) == list(range(31))


def test_with_no_image_only_a_patient_makes_a_case():
    assert case_keys([("p", None), (None, None), ("p", "1.png")]) == ["patient p", None, "patient p"]
