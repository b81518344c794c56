"""Similar pictures and burnt-in text, the lead's rulings on them, and the areas that are blacked out."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict

from sqlalchemy import delete, insert, select
from sqlmodel import col

from medreview.domain.pictures import Blackout, Picture, PictureText, Ruling, SimilarPair
from medreview.store.database import Database
from medreview.store.records import Store, parse_records
from medreview.store.samples import SampleStore
from medreview.store.tables import BlackoutRow, PictureRulingRow, SimilarPairRow


class PictureStore(Store):
    def __init__(self, database: Database, samples: SampleStore) -> None:
        super().__init__(database)
        self._samples = samples

    def _files_of(self, pictures: Iterable[Picture]) -> list[str | None]:
        """Where each is on this machine. None if its dataset has left the project."""
        datasets = {each.id: each for each in self._samples.datasets()}
        return [
            datasets[each.dataset_id].locate(each.path) if each.dataset_id in datasets else None
            for each in pictures
        ]

    def located_pairs(self) -> list[tuple[tuple[str, str], SimilarPair]]:
        """Each with its later and its earlier file."""
        pairs = self._read("similar_pair", SimilarPair)
        laters = self._files_of(each.later for each in pairs)
        earliers = self._files_of(each.earlier for each in pairs)
        located = zip(laters, earliers, pairs, strict=True)
        return [((later, earlier), pair) for later, earlier, pair in located if later and earlier]

    def replace_pairs(self, pairs: Sequence[SimilarPair]) -> None:
        with self._database.writing() as connection:
            connection.execute(delete(SimilarPairRow))
            if pairs:
                connection.execute(insert(SimilarPairRow), list(map(asdict, pairs)))

    def texts(self) -> list[PictureText]:
        """Also of the pictures that were read and hold nothing of note."""
        return self._read("picture_text", PictureText)

    def marked_texts(self) -> list[tuple[str, PictureText]]:
        """Each with its picture's file."""
        query = """SELECT json_object('picture', json(picture), 'stamp', stamp, 'marks', json(marks))
            FROM picture_text WHERE json_array_length(marks) ORDER BY dataset_id, path"""
        with self._database.reading() as connection:
            texts = parse_records(connection, "picture text", PictureText, query, ())
        files = self._files_of(each.picture for each in texts)
        return [(file, text) for file, text in zip(files, texts, strict=True) if file]

    def save_text(self, text: PictureText) -> None:
        key = {"dataset_id": text.picture.dataset_id, "path": text.picture.path}
        self._put("picture_text", key | asdict(text))

    def rulings(self) -> dict[str, Ruling]:
        """By a pair's subject, or by the digest of a picture whose text was ruled on."""
        query = select(col(PictureRulingRow.subject), col(PictureRulingRow.ruling))
        with self._database.reading() as connection:
            return {subject: Ruling(ruling) for subject, ruling in connection.execute(query)}

    def rule(self, subject: str, ruling: Ruling | None) -> None:
        """None takes the ruling back."""
        if ruling:
            self._put("picture_ruling", {"subject": subject, "ruling": ruling})
        else:
            self._write(delete(PictureRulingRow).filter_by(subject=subject))

    def blackouts(self) -> list[tuple[str | None, Blackout]]:
        """Each with its picture's file."""
        blackouts = self._read("blackout", Blackout)
        return list(zip(self._files_of(each.picture for each in blackouts), blackouts, strict=True))

    def replace_blackouts(self, old: Sequence[Blackout], new: Sequence[Blackout]) -> None:
        with self._database.writing() as connection:
            for each in old:
                connection.execute(delete(BlackoutRow).filter_by(**asdict(each)))
            for each in new:
                connection.execute(insert(BlackoutRow), asdict(each))
