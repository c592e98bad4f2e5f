"""Results that are stored as JSON, arrays included."""

from pathlib import Path
from typing import Annotated, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, PlainSerializer, PlainValidator, ValidationError

from forcedchoice.arrays import Floats
from forcedchoice.errors import InputError

# NaN is written as null, and read back as NaN.
StoredFloats = Annotated[
    Floats,
    PlainValidator(lambda values: np.array(values, dtype=float)),
    PlainSerializer(lambda array: array.tolist(), when_used="json"),
]


class Stored(BaseModel):
    model_config = ConfigDict(frozen=True)

    def write(self, path: Path) -> None:
        path.write_text(self.model_dump_json(), encoding="utf-8")

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            return cls.model_validate_json(path.read_bytes())
        except ValidationError as error:
            raise InputError(f"{path.name} is damaged, or was written by a later release.") from error
