"""The kinds of upload. An app subclasses one in its `uploads.py`, says where it goes, and registers it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar, Generic, TypeVar

from django.contrib.auth.models import User
from django.db.models import Model
from django.http import Http404
from django.utils.module_loading import autodiscover_modules

from forcedchoice.arrays import Columns
from forcedchoice.tables import Imported, Table, TableOptions
from forcedchoice.tables.records import Match

Target = TypeVar("Target", bound=Model)
Value = TypeVar("Value")


class Kind(ABC, Generic[Target, Value]):
    """`target` is what the file is for: the project of a new bank, or the form that was answered."""

    slug: ClassVar[str]
    title: ClassVar[str]
    target_model: ClassVar[type[Model]]
    named: ClassVar[bool] = True  # whether the result takes a name

    table: ClassVar[str]  # Kinds that read the same table share their saved mappings.
    about: ClassVar[str]
    options_class: ClassVar[type[TableOptions]] = TableOptions
    preview_template: ClassVar[str]

    def __init__(self, target: Target) -> None:
        self.target = target

    def version(self) -> int:
        """Of an editable target, so that an import never overwrites what its preview did not show."""
        return 0

    @abstractmethod
    def match(self, table: Table, options: Any) -> Match: ...

    @abstractmethod
    def read(self, table: Table, options: Any) -> Imported[Value]:
        """Raises InputError for anything that would stop `save`, so that the preview shows it."""

    @abstractmethod
    def summary(self, value: Value) -> dict[str, Any]:
        """A few figures, for the page and the API."""

    @abstractmethod
    def preview(self, value: Value) -> dict[str, Any]:
        """The context of `preview_template`."""

    @abstractmethod
    def templates(self) -> Mapping[str, Columns]:
        """Template files by name."""

    @abstractmethod
    def save(self, imported: Imported[Value], options: Any, name: str, user: User) -> Model:
        """Runs in a transaction. The user is then sent to the result's `get_absolute_url`."""


AnyKind = Kind[Any, Any]
Registered = TypeVar("Registered", bound=type[AnyKind])

_KINDS: dict[str, type[AnyKind]] = {}


def register(kind: Registered) -> Registered:
    _KINDS[kind.slug] = kind
    return kind


def all_kinds() -> Mapping[str, type[AnyKind]]:
    autodiscover_modules("uploads")
    return _KINDS


def kind_named(slug: str) -> type[AnyKind]:
    try:
        return all_kinds()[slug]
    except KeyError:
        raise Http404 from None
