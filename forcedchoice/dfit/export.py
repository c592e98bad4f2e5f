"""A report's tables and its summary, the same through page, API and command."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from forcedchoice.arrays import Columns
from forcedchoice.dfit.conclusion import conclusions
from forcedchoice.dfit.report import Contrast, Parameters, Report
from forcedchoice.storage import Stored

Row = dict[str, Any]


def tables_of(report: Report) -> dict[str, Columns]:
    """Those that the report has. Without groups, `items` is the table of parameters."""
    rows: dict[str, list[Row]] = {}
    for contrast in report.contrasts:
        for name, own in _contrast_rows(contrast).items():
            rows.setdefault(name, []).extend(row | {"focal": contrast.focal} for row in own)
    if scale := report.scale:
        extras = [{"reversed": item in scale.reversed_items} for item in scale.parameters.items]
        for extra, value in zip(extras, report.raters.item_intraclass if report.raters else (), strict=False):
            extra["intraclass"] = value
        own = [row | extra for row, extra in zip(_parameter_rows(scale.parameters), extras, strict=True)]
        rows["parameters" if report.contrasts else "items"] = own
    if report.raters:
        rows["raters"] = [_flat(cell) for cell in report.raters.cells]
    if report.impact:
        rows["criteria"] = [_flat(each) for each in report.impact.validities]
        rows["groups"] = [_flat(each) for each in report.impact.groups]
    return {name: _columns(own) for name, own in rows.items() if own}


def summary_of(report: Report) -> dict[str, Any]:
    """`dtf` is the first focal group's, and `comparisons` has every group's."""
    comparisons = [
        contrast.model_dump(
            mode="json", exclude={"units": True, "parameters": True, "traits": {"__all__": {"curves"}}}
        )
        | {
            "flagged": [unit.name for unit in contrast.flagged],
            "matter": [unit.name for unit in contrast.mattering],
        }
        for contrast in report.contrasts
    ]
    rest = report.model_dump(mode="json", exclude={"contrasts": True, "scale": {"parameters", "labels"}})
    return {
        **({"dtf": report.contrasts[0].dtf, "comparisons": comparisons} if comparisons else {}),
        "conclusions": [each._asdict() for each in conclusions(report)],
        **{name: value for name, value in rest.items() if value is not None},
        "warnings": list(
            dict.fromkeys([*report.warnings, *(w for each in report.contrasts for w in each.warnings)])
        ),
    }


def _contrast_rows(contrast: Contrast) -> dict[str, list[Row]]:
    units = [_flat(unit, contrast.noun) for unit in contrast.units]
    rows = {"items": units, "traits": [_flat(trait, "trait") for trait in contrast.traits]}
    for group, parameters in zip(("reference", "focal"), contrast.parameters, strict=False):
        rows[f"{group}_parameters"] = list(_parameter_rows(parameters))
    if contrast.noun == "block":
        for row, unit in zip(units, contrast.units, strict=True):
            row["direction_of"] = unit.curves.about
    if conditions := contrast.conditions:
        rows["conditions"] = [_flat(trait, "trait") for trait in conditions.traits]
        for row, gap, toward in zip(units, conditions.gaps, conditions.toward_desirable, strict=True):
            row |= {"desirability_gap": gap, "toward_desirable": toward}
    return rows


def _parameter_rows(parameters: Parameters) -> Iterator[Row]:
    names = ["a", *(f"b{count}" for count in range(1, parameters.values.shape[1]))]
    header = [*names, *(f"se_{name}" for name in names)]
    for item, values, errors in zip(parameters.items, parameters.values, parameters.errors, strict=True):
        yield {"item": item, **dict(zip(header, [*values, *errors], strict=True))}


def _flat(part: Stored, name: str = "name") -> Row:
    """An estimate's interval becomes two further columns."""
    row: Row = {}
    for key, value in part.model_dump(exclude={"curves"}).items():
        if isinstance(value, dict):
            row |= {key: value["value"], f"{key}_low": value["low"], f"{key}_high": value["high"]}
        else:
            row[name if key == "name" else key] = value
    return row


def _columns(rows: Iterable[Mapping[str, Any]]) -> Columns:
    rows = list(rows)
    names = dict.fromkeys(name for row in rows for name in row)
    return {name: [_rounded(row.get(name)) for row in rows] for name in names}


def _rounded(value: Any) -> Any:
    return float(f"{value:.8g}") if isinstance(value, float) else value
