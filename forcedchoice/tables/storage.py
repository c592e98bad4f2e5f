"""Answers as one versioned file of arrays."""

import io
import json
from dataclasses import fields
from typing import TypeVar

import numpy as np

from forcedchoice.errors import InputError
from forcedchoice.responses import Answers

Kind = TypeVar("Kind", bound=Answers)

FORMAT = 1


def pack_answers(answers: Answers) -> bytes:
    about = {field.name: getattr(answers, field.name) for field in fields(answers) if field.name != "answers"}
    stream = io.BytesIO()
    np.savez(
        stream,
        format=FORMAT,
        answers=answers.answers,
        about=np.frombuffer(json.dumps(about).encode(), np.uint8),
    )
    return stream.getvalue()


def unpack_answers(content: bytes, kind: type[Kind]) -> Kind:
    with np.load(io.BytesIO(content)) as stored:
        if stored["format"] > FORMAT:
            raise InputError("These answers were stored by a newer release. Upgrade to open them.")
        about = json.loads(stored["about"].tobytes())
        about = {name: tuple(value) if isinstance(value, list) else value for name, value in about.items()}
        about["extras"] = {name: tuple(cells) for name, cells in about["extras"].items()}
        return kind(answers=stored["answers"], **about)
