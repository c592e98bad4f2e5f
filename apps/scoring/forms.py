from collections.abc import Iterator
from typing import Any

from django import forms
from django.db.models import QuerySet

from apps.responses.models import ResponseSet
from forcedchoice.form import Block, Form
from forcedchoice.tables import Layout
from forcedchoice.tables.layouts import questions_of


def matching_sets(form_id: int, categories: int) -> QuerySet[ResponseSet]:
    return ResponseSet.objects.filter(form=form_id, categories=categories).only("name", "form", "categories")


class FreezeForm(forms.Form):
    name = forms.CharField(max_length=200, help_text="Say what it is for, such as “Graduates 2027”.")
    norm_group = forms.ModelChoiceField(
        ResponseSet.objects.none(),
        required=False,
        empty_label="The fit’s own respondents",
        help_text="The people with whom everyone scored later is compared.",
    )

    def __init__(self, data: Any, groups: QuerySet[ResponseSet], **kwargs: Any) -> None:
        super().__init__(data, **kwargs)
        self.fields["norm_group"].queryset = groups  # type: ignore[attr-defined]


class StoredSetForm(forms.Form):
    response_set = forms.ModelChoiceField(ResponseSet.objects.none(), label="Responses", empty_label=None)

    def __init__(self, data: Any, sets: QuerySet[ResponseSet]) -> None:
        super().__init__(data)
        self.fields["response_set"].queryset = sets  # type: ignore[attr-defined]


class AnswerSheet:
    """One person's answers: a point on the scale for each pair, or a rank for each statement."""

    def __init__(self, form: Form, categories: int, data: Any) -> None:
        self.form = form
        self.layout: Layout = "graded" if form.all_pairs else "ranks"
        self.scale = [str(point) for point in range(1, categories + 1)]
        self.questions = questions_of(form, self.layout)
        # Numbered, because a block or statement may have any name.
        self.given = [data.get(f"answer-{index}", "") for index in range(len(self.questions))]

    @property
    def answers(self) -> dict[str, str]:
        return {question.name: given for question, given in zip(self.questions, self.given, strict=True)}

    def blocks(self) -> Iterator[tuple[Block, list[dict[str, Any]]]]:
        """Each block with its rows of radio buttons."""
        numbered = iter(enumerate(self.given))
        for block in self.form.blocks:
            graded = self.layout == "graded"
            points = self.scale if graded else [str(rank + 1) for rank in range(len(block.statements))]
            rows = [
                {"statement": statement, "field": f"answer-{index}", "given": given, "points": points}
                for statement, (index, given) in zip(
                    block.statements[: 1 if graded else None], numbered, strict=False
                )
            ]
            yield block, rows
