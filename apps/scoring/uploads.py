from dataclasses import replace

from django.contrib.auth.models import User

from apps.jobs.models import Job
from apps.responses.uploads import NewResponseSet
from apps.scoring.actions import score_response_set
from apps.scoring.models import Key
from apps.uploads.kinds import register
from apps.uploads.tables import ResponsesKind
from forcedchoice.errors import InputError
from forcedchoice.form import Form
from forcedchoice.responses import Responses
from forcedchoice.tables import Imported, ResponseOptions, Table


@register
class FileToScore(ResponsesKind[Key]):
    """The answers are kept as a response set of the key's form, and then scored."""

    slug, title, target_model = "scores", "Score a file", Key

    def load_form(self) -> Form:
        return self.target.load().key.form

    def categories(self) -> int:
        return self.target.categories

    def read(self, table: Table, options: ResponseOptions) -> Imported[Responses]:
        imported = super().read(table, options)
        if (found := imported.value.categories) != self.categories():
            raise InputError(f"These answers have {found} categories, but the key needs {self.categories()}.")
        if any(getattr(options, name) != value for name, value in self.target.coding.items()):
            note = f"{self.target.fit_coding().note} This file is not, so check that its codes really differ."
            return replace(imported, notes=(note, *imported.notes))
        return imported

    def save(self, imported: Imported[Responses], options: ResponseOptions, name: str, user: User) -> Job:
        response_set = NewResponseSet(self.target.form).save(imported, options, name, user)
        return score_response_set(self.target, user, response_set)
