from typing import Any

from django.contrib.auth.models import User

from apps.calibration.actions import create_pilot
from apps.calibration.models import Pilot
from apps.items.uploads import BankRatings
from apps.uploads.kinds import register
from forcedchoice.responses import Ratings
from forcedchoice.tables import Imported


@register
class PilotRatings(BankRatings):
    slug = "pilot"
    title = "Upload a pilot's answers"

    def save(self, imported: Imported[Ratings], options: Any, name: str, user: User) -> Pilot:
        return create_pilot(self.target, user, name, imported.value)
