"""The tables of a project. A change here needs a migration and a higher FORMAT_VERSION."""

from typing import Any

from sqlalchemy import JSON, Index
from sqlmodel import Field, SQLModel


class DatasetRow(SQLModel, table=True):
    __tablename__ = "dataset"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: int | None = Field(default=None, primary_key=True)
    name: str
    format: str
    origin: str
    header: dict[str, Any] = Field(sa_type=JSON)  # How the source file was laid out and mapped.
    image_root: str
    image_root_from_project: str
    moved: dict[str, str] = Field(sa_type=JSON)  # Where images were found again, from the image root.
    imported_at: str
    # An import fills its dataset in short transactions. No sample of it shows until this is set.
    complete: bool = False


class ScanRow(SQLModel, table=True):
    """The images that several questions share. Masks that are found later are added here."""

    __tablename__ = "scan"

    dataset_id: int = Field(foreign_key="dataset.id", primary_key=True)
    scan: int = Field(primary_key=True)
    patient: str | None
    phrase: int  # The patient, for search.
    first_path: str | None
    images: str  # JSON, in the sample format.
    outdated: bool = False  # Only earlier versions of its dataset have it.


class TopicRow(SQLModel, table=True):
    """One combination of the labels that the queue filters by."""

    __tablename__ = "topic"

    dataset_id: int = Field(foreign_key="dataset.id", primary_key=True)
    topic: int = Field(primary_key=True)
    task: str | None
    stage: str | None
    modality: str | None
    anatomy: str | None


class PhraseRow(SQLModel, table=True):
    """Text that many samples may share. Indexed by the FTS5 table `phrase_search`."""

    __tablename__ = "phrase"

    number: int | None = Field(default=None, primary_key=True)
    dataset_id: int = Field(foreign_key="dataset.id", index=True)
    search_text: str


class SampleRow(SQLModel, table=True):
    __tablename__ = "sample"
    __table_args__ = (Index("ix_sample_queue", "dataset_id", "number", "scan", "topic", "phrase"),)

    number: int | None = Field(default=None, primary_key=True)
    dataset_id: int = Field(foreign_key="dataset.id")
    scan: int
    topic: int
    phrase: int  # Its task, anatomy and question, for search.
    position: int  # Which of its file's records it came from. Nested questions share one.
    uid: str
    id: str
    search_text: str  # The rest of its text. Indexed by the FTS5 table `sample_search`.
    content: str  # JSON, in the sample format, without the scan's images.
    source: str  # JSON: the record as it came.


class IdentityRow(SQLModel, table=True):
    """The index of uids. As a table it can be filled in order, not all over at every commit."""

    __tablename__ = "identity"
    __table_args__ = ({"sqlite_with_rowid": False},)

    uid: str = Field(primary_key=True)
    number: int


class EmbeddedRow(SQLModel, table=True):
    """An image that came inside its question file, named after its content."""

    __tablename__ = "embedded"

    dataset_id: int = Field(foreign_key="dataset.id", primary_key=True)
    name: str = Field(primary_key=True)
    data: bytes


class ReaderRow(SQLModel, table=True):
    __tablename__ = "reader"

    id: str = Field(primary_key=True)
    name: str
    role: str
    years: int | None
    simulated: bool


class RoundRow(SQLModel, table=True):
    __tablename__ = "round"

    id: str = Field(primary_key=True)
    name: str
    reads_per_sample: int
    instructions: str
    answer_first: bool
    show_flags: bool
    representative: bool
    design: dict[str, Any] = Field(sa_type=JSON)
    made_at: str


class AssignmentRow(SQLModel, table=True):
    __tablename__ = "assignment"

    round_id: str = Field(foreign_key="round.id", primary_key=True)
    reader_id: str = Field(foreign_key="reader.id", primary_key=True)
    entries: list[list[str]] = Field(sa_type=JSON)
    fingerprint: str
    finished: bool


class PanelChangeRow(SQLModel, table=True):
    __tablename__ = "panel_change"

    number: int = Field(primary_key=True)
    act: str
    subject: str
    note: str
    made_at: str


class FirstAnswerRow(SQLModel, table=True):
    __tablename__ = "first_answer"

    round_id: str = Field(foreign_key="round.id", primary_key=True)
    reader_id: str = Field(foreign_key="reader.id", primary_key=True)
    sample_uid: str = Field(foreign_key="identity.uid", primary_key=True)
    answer: str
    boxes: list[Any] = Field(sa_type=JSON)
    seconds: float
    made_at: str


class DecoyReadRow(SQLModel, table=True):
    """A decision in a planted case, as its packet holds it. It is kept out of the log, so it cannot vote."""

    __tablename__ = "decoy_read"

    id: str = Field(primary_key=True)
    decision: dict[str, Any] = Field(sa_type=JSON)


class MessageRow(SQLModel, table=True):
    __tablename__ = "message"

    id: str = Field(primary_key=True)
    round_id: str = Field(foreign_key="round.id")
    reader_id: str = Field(foreign_key="reader.id")
    entry_uid: str
    text: str
    replies_to: str | None
    made_at: str


class ReleaseRow(SQLModel, table=True):
    __tablename__ = "release"

    name: str = Field(primary_key=True)
    manifest: dict[str, Any] = Field(sa_type=JSON)


class DecisionRow(SQLModel, table=True):
    __tablename__ = "decision"

    id: str = Field(primary_key=True)
    sample_uid: str = Field(foreign_key="identity.uid", index=True)
    reader_id: str = Field(foreign_key="reader.id", index=True)
    round_id: str | None = Field(foreign_key="round.id")
    kind: str
    verdict: str | None
    reasons: list[str] = Field(sa_type=JSON)
    note: str
    correction: dict[str, Any] = Field(sa_type=JSON)
    replaces: str | None
    settles: list[str] = Field(sa_type=JSON)
    made_at: str
    seconds: float
    masks: list[Any] = Field(sa_type=JSON)
    trace_kept: bool
    saw_images: bool | None
    twin_of: str | None
    edits_seen: list[str] = Field(sa_type=JSON)
    answer_kept: bool


class DraftRow(SQLModel, table=True):
    __tablename__ = "draft"

    reader_id: str = Field(foreign_key="reader.id", primary_key=True)
    sample_uid: str = Field(foreign_key="identity.uid", primary_key=True)
    kind: str = Field(primary_key=True)  # Of the work that it is part of: a ruling is drafted apart.
    correction: dict[str, Any] = Field(sa_type=JSON)
    verdict: str | None
    reasons: list[str] = Field(sa_type=JSON)
    note: str
    skipped: bool


class ItemDecisionRow(SQLModel, table=True):
    __tablename__ = "item_decision"

    id: str = Field(primary_key=True)
    item_id: str = Field(index=True)
    reader_id: str = Field(foreign_key="reader.id")
    round_id: str | None = Field(foreign_key="round.id")
    kind: str
    verdict: str | None
    content: str
    edit: dict[str, Any] | None = Field(sa_type=JSON)
    note: str
    regardless: list[str] = Field(sa_type=JSON)
    replaces: str | None
    settles: list[str] = Field(sa_type=JSON)
    made_at: str
    seconds: float


class ItemDraftRow(SQLModel, table=True):
    __tablename__ = "item_draft"

    reader_id: str = Field(foreign_key="reader.id", primary_key=True)
    item_id: str = Field(primary_key=True)
    kind: str = Field(primary_key=True)
    content: str
    edit: dict[str, Any] | None = Field(sa_type=JSON)
    note: str


class FixRow(SQLModel, table=True):
    __tablename__ = "fix"

    number: int = Field(primary_key=True)
    kind: str
    subject: str
    samples: int
    lead: str
    made_at: str
    undoes: int | None


class FixChangeRow(SQLModel, table=True):
    """One sample that a fix retired."""

    __tablename__ = "fix_change"

    fix: int = Field(foreign_key="fix.number", primary_key=True)
    old: int = Field(primary_key=True)
    new: int | None  # The number of the sample that took its place. None for a drop.
    correction: dict[str, Any] = Field(sa_type=JSON)


class VersionRow(SQLModel, table=True):
    __tablename__ = "version"

    number: int = Field(primary_key=True)
    dataset: str
    file: str
    made_at: str
    unchanged: int
    changed: int
    new: int
    removed: int
    releases: list[str] = Field(sa_type=JSON)  # Those that were frozen before it.
    earlier: dict[str, Any] = Field(sa_type=JSON)  # By dataset id: what its row said of the file before.
    paths: dict[str, Any] = Field(sa_type=JSON)  # See `versions.Paths`.
    file_order: bytes  # See `lineage.ORDER_TYPE`.


class VersionChangeRow(SQLModel, table=True):
    """One sample that a version took out, one that it brought in, or the one in place of the other."""

    __tablename__ = "version_change"

    id: int | None = Field(default=None, primary_key=True)
    version: int = Field(foreign_key="version.number")
    old: int | None
    new: int | None = Field(index=True)
    same_images: bool


class EarlierFormRow(SQLModel, table=True):
    """An unchanged sample, before that version gave it another id, label or path."""

    __tablename__ = "earlier_form"

    number: int = Field(primary_key=True)
    version: int = Field(foreign_key="version.number", primary_key=True)
    scan: int
    id: str
    content: str
    source: str


class WorkedOutRow(SQLModel, table=True):
    """What was worked out from evidence. It holds while its stamp does, and can always be made again."""

    __tablename__ = "worked_out"

    key: str = Field(primary_key=True)
    stamp: str
    result: str


class MeasurementRow(SQLModel, table=True):
    __tablename__ = "measurement"

    id: str = Field(primary_key=True)
    reader_id: str = Field(foreign_key="reader.id")
    only_on: str  # The uid of the one sample that shows it. Empty where every sample on its image does.
    path: str
    series: str
    fingerprint: str
    shape: str
    axis: int
    frame: int
    points: list[Any] = Field(sa_type=JSON)  # In the image's own voxel coordinates.
    saw_answer: bool


class SettingRow(SQLModel, table=True):
    __tablename__ = "setting"

    key: str = Field(primary_key=True)
    value: Any = Field(sa_type=JSON)


class FlagSetRow(SQLModel, table=True):
    """One pass of one checker over a dataset. It is filled in short transactions, and shows once complete."""

    __tablename__ = "flag_set"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: int | None = Field(default=None, primary_key=True)
    source: str
    dataset_id: int = Field(foreign_key="dataset.id")
    findings: list[Any] = Field(sa_type=JSON)
    made_at: str
    complete: bool


class FlagRow(SQLModel, table=True):
    __tablename__ = "flag"

    id: int | None = Field(default=None, primary_key=True)
    set_id: int = Field(foreign_key="flag_set.id", index=True)
    sample_uid: str = Field(index=True)
    check: str
    severity: str
    message: str
    evidence: dict[str, Any] = Field(sa_type=JSON)


class RunRow(SQLModel, table=True):
    __tablename__ = "run"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: int | None = Field(default=None, primary_key=True)
    name: str
    dataset_id: int = Field(foreign_key="dataset.id")
    origin: str
    settings: dict[str, Any] = Field(sa_type=JSON)
    made_at: str
    complete: bool


class ReplyRow(SQLModel, table=True):
    __tablename__ = "reply"

    run_id: int = Field(foreign_key="run.id", primary_key=True)
    sample_uid: str = Field(primary_key=True)
    text: str
    failure: str
    trajectory: list[Any] = Field(sa_type=JSON)
    details: dict[str, Any] = Field(sa_type=JSON)


class ReplyMarkRow(SQLModel, table=True):
    __tablename__ = "reply_mark"

    run_id: int = Field(foreign_key="run.id", primary_key=True)
    sample_uid: str = Field(primary_key=True)
    reader_id: str = Field(foreign_key="reader.id", primary_key=True)
    reading: str | None
    correct: bool | None
    graded_against: str
    tags: list[str] = Field(sa_type=JSON)
    steps: dict[str, bool] = Field(sa_type=JSON)
    note: str
    made_at: str
    stages: dict[str, bool] = Field(sa_type=JSON, sa_column_kwargs={"server_default": "{}"})


class WordingGradeRow(SQLModel, table=True):
    __tablename__ = "wording_grade"

    id: str = Field(primary_key=True)
    sample_uid: str
    question: str
    reference: str
    reply: str
    reader_id: str = Field(foreign_key="reader.id")
    correct: bool
    is_alternative: bool
    made_at: str


class GradeRow(SQLModel, table=True):
    __tablename__ = "grade"

    run_id: int = Field(foreign_key="run.id", primary_key=True)
    sample_uid: str = Field(primary_key=True)
    judge: str = Field(primary_key=True)
    correct: bool | None
    steps: dict[str, bool] = Field(sa_type=JSON)
    reason: str
    made_by: dict[str, Any] = Field(sa_type=JSON)
    stages: dict[str, bool] = Field(sa_type=JSON, sa_column_kwargs={"server_default": "{}"})


class SliceLabelRow(SQLModel, table=True):
    """What one model or clinician says of one slice, at one step towards a silver label."""

    __tablename__ = "slice_label"

    dataset_id: int = Field(foreign_key="dataset.id", primary_key=True)
    slice: str = Field(primary_key=True)
    step: str = Field(primary_key=True)
    author: str = Field(primary_key=True)
    label: dict[str, Any] = Field(sa_type=JSON)
    made_by: dict[str, Any] = Field(sa_type=JSON)


class KeptResultRow(SQLModel, table=True):
    """A finished piece of a long job, so that a stopped job resumes without doing it again."""

    __tablename__ = "kept_result"

    job: str = Field(primary_key=True)
    key: str = Field(primary_key=True)
    result: Any = Field(sa_type=JSON)


class SimilarPairRow(SQLModel, table=True):
    __tablename__ = "similar_pair"

    id: int | None = Field(default=None, primary_key=True)
    later: dict[str, Any] = Field(sa_type=JSON)
    earlier: dict[str, Any] = Field(sa_type=JSON)
    likeness: float
    is_copy: bool


class PictureTextRow(SQLModel, table=True):
    __tablename__ = "picture_text"

    dataset_id: int = Field(primary_key=True)
    path: str = Field(primary_key=True)
    picture: dict[str, Any] = Field(sa_type=JSON)
    stamp: str
    marks: list[Any] = Field(sa_type=JSON)


class PictureRulingRow(SQLModel, table=True):
    __tablename__ = "picture_ruling"

    subject: str = Field(primary_key=True)
    ruling: str


class BlackoutRow(SQLModel, table=True):
    __tablename__ = "blackout"

    id: int | None = Field(default=None, primary_key=True)
    picture: dict[str, Any] = Field(sa_type=JSON)
    area: list[float] = Field(sa_type=JSON)
