"""How to read a file. Each class adds to the one before, so one object serves the whole import."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from forcedchoice.form import MAX_CATEGORIES

Layout = Literal["graded", "ranks", "most-least", "pairwise"]
Encoding = Literal[
    "utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "mac-roman", "shift-jis", "gb18030", "big5", "euc-kr"
]


class ReadOptions(BaseModel):
    """From bytes to cells."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    sheet: str | None = Field(
        default=None, title="Sheet", description="The workbook's sheet. Default: its first table."
    )
    encoding: Encoding | None = Field(
        default=None,
        title="Text encoding",
        description="Default: UTF-8, UTF-16 or Western Windows, as detected.",
    )
    separator: Literal["comma", "semicolon", "tab", "bar", "space"] | None = Field(
        default=None, title="Separator", description="What stands between cells. Default: as detected."
    )


class TableOptions(ReadOptions):
    """From cells to named columns."""

    header_row: int | None = Field(
        default=None,
        ge=0,
        title="Header row",
        description="The row of column names, 0 if none. Default: as found.",
    )
    decimal: Literal["point", "comma"] | None = Field(
        default=None, title="Decimal mark", description="Needed only where the numbers leave it open."
    )
    columns: dict[str, str] = Field(
        default={},
        title="Columns",
        description="Columns that the file names differently, as EXPECTED=ACTUAL.",
    )
    where: dict[str, str] = Field(
        default={}, title="Filter", description="Keep only the rows with COLUMN=VALUE."
    )
    missing: tuple[str, ...] = Field(
        default=(),
        title="Missing codes",
        description="Values such as -99 that mean no answer. Empty cells and NA always do.",
    )


class RatingOptions(TableOptions):
    """From named columns to each respondent's answers."""

    id_column: str | None = Field(
        default=None,
        title="Id column",
        description="Default: id or ResponseId. With - for none, the rows are numbered.",
    )
    first_column: str | None = Field(
        default=None,
        title="First answer column",
        description="Take the answers in their expected order from this column on, whatever their names.",
    )
    categories: int | None = Field(
        default=None,
        ge=2,
        le=MAX_CATEGORIES,
        title="Categories",
        description="The points on the answer scale. Needed where the answers do not make it plain.",
    )
    lowest: int = Field(
        default=1, ge=-5, le=1, title="Lowest code", description="0 for a scale or ranks that start at 0."
    )
    reverse: bool = Field(
        default=False, title="Reversed", description="The file's answers run the other way."
    )
    labels: dict[str, str] = Field(
        default={}, title="Label codes", description="The number that each label stands for, as LABEL=NUMBER."
    )
    set_aside: Literal["nothing", "cells", "rows"] = Field(
        default="nothing",
        title="Set aside",
        description="Go on despite problems: count bad cells as skipped, or leave out their whole rows.",
    )


class ResponseOptions(RatingOptions):
    layout: Layout | None = Field(
        default=None,
        title="Layout",
        description="How the answers are laid out. Default: from the column names.",
    )
    orders: bool = Field(
        default=False,
        title="Ranks are given as orders",
        description="A block's first column holds the statement ranked first, and so on.",
    )
    skip_absent: bool = Field(
        default=False,
        title="Skip absent columns",
        description="Count answers that have no column as skipped.",
    )
