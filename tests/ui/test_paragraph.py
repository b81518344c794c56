"""The card's wrapped words are never cut off, though they seldom ask for a new layout."""

from math import ceil

import pytest
from PySide6.QtGui import QFontMetricsF
from PySide6.QtWidgets import QApplication, QWidget
from window_driver import pixels_of

from medreview.ui.review.paragraph import Paragraph
from medreview.ui.widgets import theme
from medreview.ui.widgets.basic import STRETCH, column, finish_layouts


@pytest.fixture
def words(qtbot):
    host, paragraph = QWidget(), Paragraph()
    host.setLayout(column(paragraph, STRETCH))
    paragraph.setFont(theme.font(13))
    host.setFixedSize(300, 600)
    qtbot.addWidget(host)
    host.show()
    yield paragraph


def lines_of(paragraph):
    finish_layouts()
    QApplication.processEvents()
    return round(paragraph.height() / ceil(QFontMetricsF(paragraph.font()).height()))


def test_it_is_as_tall_as_its_lines_whatever_it_showed_before(words):
    for text, count in (("a\nb\nc", 3), ("a", 1), ("b", 1), ("a\r\nb", 2)):
        words.setText(text)
        assert lines_of(words) == count
    words.set_markup("a<br>b<br>c<br>d")
    assert lines_of(words) == 4
    words.setText("a\nb")
    assert (lines_of(words), words.text()) == (2, "a\nb")


def test_a_word_longer_than_a_line_is_broken(words):
    words.setText("m" * 100)
    assert lines_of(words) >= 100 * words.fontMetrics().horizontalAdvance("m") // 300


def test_a_text_that_came_unnoticed_gets_its_room_when_the_column_narrows_again(words):
    host, line = words.parentWidget(), "many words " * 4
    words.setText("one")
    for width in (120, 900):
        host.setFixedWidth(width)
        assert lines_of(words) == 1
    words.setText(line)
    assert lines_of(words) == 1
    host.setFixedWidth(120)
    assert lines_of(words) >= words.fontMetrics().horizontalAdvance(line) / 120 > 1


def test_larger_type_gets_more_room(words):
    words.setText("a\nb")
    assert lines_of(words) == 2
    words.setFont(theme.font(30))
    assert lines_of(words) == 2


def test_markup_in_a_users_words_is_shown_and_not_obeyed(words):
    words.setText("a<br>b", bold="<br>c", ending="<br>d")
    assert (lines_of(words), words.text()) == (1, "a<br>b<br>c<br>d")


def test_only_the_bold_part_is_bold(words):
    words.setText("plain 𝐀 answer")
    lines_of(words)
    plain = pixels_of(words)
    words.setText("plain 𝐀 ", bold="answer")
    lines_of(words)
    changed = (pixels_of(words) != plain).any(axis=0).nonzero()[0]
    assert changed.min() >= words.fontMetrics().horizontalAdvance("plain 𝐀")


@pytest.mark.parametrize(("text", "is_at_the_right"), [("1. Is it large?", False), ("1. هل هو كبير؟", True)])
def test_a_line_starts_at_the_side_that_its_script_starts_from(words, text, is_at_the_right):
    words.setText(text)
    lines_of(words)
    pixels = pixels_of(words)
    inked = (pixels != pixels[0, 150]).any(axis=(0, 2)).nonzero()[0]
    assert ((inked > 150) == is_at_the_right).all() and len(inked)
