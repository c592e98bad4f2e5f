from django.contrib.auth.models import User

from apps.assembly.models import Form
from apps.responses.actions import create_response_set
from apps.responses.models import ResponseSet
from apps.uploads.kinds import register
from apps.uploads.tables import ResponsesKind
from forcedchoice import form as core
from forcedchoice.responses import Responses
from forcedchoice.tables import Imported, ResponseOptions


@register
class NewResponseSet(ResponsesKind[Form]):
    slug, title, target_model = "responses", "Upload responses", Form

    def load_form(self) -> core.Form:
        return self.target.load()

    def categories(self) -> int:
        return self.target.categories

    def save(
        self, imported: Imported[Responses], options: ResponseOptions, name: str, user: User
    ) -> ResponseSet:
        return create_response_set(
            self.target,
            user,
            name,
            imported.value,
            options={**options.model_dump(mode="json", exclude_defaults=True), **imported.detected},
            notes=imported.notes,
            set_aside=imported.set_aside,
        )
