import openpyxl

from medreview.importing.job import import_files


def saved(bench, rows, merged=(), more=None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    if more:
        book.create_sheet("Notes").append(more)
    book.create_sheet("Empty")
    book.save(bench.folder / "q.xlsx")
    return import_files(bench.project, [bench.folder / "q.xlsx"])[0]


def test_a_merged_cell_stands_in_each_of_its_rows(bench):
    rows = [["question", "image"], ["One?", "a.png"], ["Two?"], [], ["Three?"], ["Four?"], ["Five?", "b.png"]]
    saved(bench, rows, merged=["B2:B5"])
    paths = [[image.path for image in sample.images] for sample in bench.samples]
    assert paths == [["a.png"], ["a.png"], ["a.png"], [], ["b.png"]]


def test_a_formula_with_no_saved_value_is_read_as_written_and_named(bench):
    report = saved(bench, [["question", "answer"], ["Size?", "=3 cm"]])
    assert bench.samples[0].answer == "=3 cm"
    assert "row 2, have no saved value" in report.notes[0]


def test_an_export_says_that_it_lacks_the_other_sheets(bench):
    saved(bench, [["question", "answer"], ["Size?", "3"]], more=["Collected in May"])
    assert bench.export().not_held == {"the other sheets of q.xlsx": 1}
