"""Where uploaded forms go."""

from typing import Any

from django.contrib.auth.models import User
from pydantic import Field

from apps.assembly.actions import create_form
from apps.assembly.models import Form
from apps.projects.models import Project
from apps.uploads.kinds import register
from apps.uploads.tables import FormKind
from forcedchoice import form as core
from forcedchoice.assembly.summary import check_predictable
from forcedchoice.tables import Imported, Table, TableOptions


class FormOptions(TableOptions):
    categories: int = Field(
        default=5,
        ge=2,
        le=core.MAX_CATEGORIES,
        title="Answer categories",
        description="For a form of pairs: 2 is a plain choice, more is a graded one.",
    )


@register
class NewForm(FormKind[Project]):
    slug = "form"
    title = "Upload a form"
    target_model = Project
    options_class = FormOptions

    def read(self, table: Table, options: Any) -> Imported[core.Form]:
        imported = super().read(table, options)
        check_predictable(imported.value)
        return imported

    def save(self, imported: Imported[core.Form], options: Any, name: str, user: User) -> Form:
        return create_form(self.target, user, name, imported.value, options.categories)
