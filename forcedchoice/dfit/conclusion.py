"""What a report says, in plain words."""

from typing import Literal, NamedTuple

from forcedchoice.dfit.report import Conditions, Contrast, Impact, Raters, Report, Scale
from forcedchoice.errors import listed
from forcedchoice.tables.cells import counted, quoted

SMALL_SHIFT = 0.2


class Conclusion(NamedTuple):
    tone: Literal["success", "info", "warning"]
    headline: str
    text: str


def conclusions(report: Report) -> list[Conclusion]:
    """The most telling first."""
    found = sorted(
        map(about_contrast, report.contrasts),
        key=lambda each: ("warning", "info", "success").index(each.tone),
    )
    found += [about_conditions(each.conditions) for each in report.contrasts if each.conditions]
    found += [about_raters(report.raters)] if report.raters else []
    found += [about_scale(report.scale)] if report.scale else []
    return found + ([about_impact(report.impact)] if report.impact else [])


def about_contrast(contrast: Contrast) -> Conclusion:
    noun, flagged, mattering = contrast.noun, contrast.flagged, contrast.mattering
    focal, between = (
        quoted(contrast.focal),
        f"between {quoted(contrast.reference)} and {quoted(contrast.focal)}",
    )
    if not flagged:
        bound = "chance explains" if contrast.replicated else "the fixed cutoff"
        text = f"None of the {len(contrast.units)} {noun}s differs {between} by more than {bound}."
        return Conclusion("success", "No DIF", text)
    verb = "differs" if len(flagged) == 1 else "differ"
    sentences = [f"{len(flagged)} of {counted(len(contrast.units), noun)} {verb} detectably {between}."]
    if mattering:
        sentences.append(f"Large enough to matter: {listed([unit.name for unit in mattering])}.")
    else:
        sentences.append("No difference is large enough to matter on its own.")
    worst = max(contrast.traits, key=lambda trait: abs(trait.effect))
    if contrast.score_matters:
        where = f" on {worst.name}" if noun == "block" else ""
        gap = f"{abs(worst.effect):.2f} SD {'higher' if worst.effect > 0 else 'lower'}{where} on average"
        if abs(worst.effect) < contrast.score_effect / 2:
            gap = f"higher at some levels and lower at others, typically by {contrast.score_effect:.2f} SD"
        # Under faking, a link through anchors takes the overall shift for a true difference.
        beyond = contrast.conditions and contrast.ending != "unlinked"
        basis = "Apart from the overall shift" if beyond else "At the same true level"
        sentences.append(f"{basis}, {focal} scores {gap}.")
        if contrast.drops:
            names, left = [drop.name for drop in contrast.drops], contrast.drops[-1].dtf
            sentences.append(f"Dropping {listed(names)} brings DTF from {contrast.dtf:.3f} to {left:.3f}.")
        return Conclusion("warning", "DIF that affects the scores", " ".join(sentences))
    sentences.append(f"The scores are hardly affected ({contrast.score_effect:.2f} SD).")
    if mattering:
        return Conclusion(
            "warning", f"DIF in {counted(len(mattering), noun)}, little in the scores", " ".join(sentences)
        )
    return Conclusion("info", "Detectable DIF, too small to matter", " ".join(sentences))


def about_conditions(conditions: Conditions) -> Conclusion:
    """Faking that lifts all of a trait's blocks alike is no DIF, so the shifts get a verdict of their own."""
    worst = max(conditions.traits, key=lambda trait: abs(trait.shift))
    text = f"The largest shift is {worst.shift:+.2f} SD (SE {worst.shift_error:.2f}), on {worst.name}."
    if stabilities := [trait.stability for trait in conditions.traits if trait.stability is not None]:
        text += f" Rank-order stability runs from {min(stabilities):.2f} to {max(stabilities):.2f}."
    if abs(worst.shift) >= max(SMALL_SHIFT, 2.5 * worst.shift_error):
        return Conclusion("warning", "Faking moves the scores", text)
    return Conclusion("success", "No clear shift under faking", text)


def about_scale(scale: Scale) -> Conclusion:
    first, second = scale.eigenvalues[:2] / len(scale.eigenvalues)
    text = (
        f"The scores' reliability is {scale.reliability:.2f}. The first component holds "
        f"{first:.0%} of the variance, and the second {second:.0%}."
    )
    if scale.unidimensional:
        return Conclusion("success", "One trait dominates", text)
    return Conclusion("warning", "Perhaps more than one trait", text)


def about_raters(raters: Raters) -> Conclusion:
    alike = "unknown" if raters.intraclass is None else f"{raters.intraclass:.2f}"
    text = (
        f"The intraclass correlation is {alike}, and allowing for ratees makes the standard errors "
        f"{raters.error_inflation:.2f} times as large. "
    )
    if not raters.cells:
        return Conclusion(
            "info", f"Errors allow for {counted(raters.ratees, 'ratee')}", (text + raters.note).strip()
        )
    draws = sum(cell.draws for cell in raters.cells)
    flagged = sum(cell.flagged * cell.draws for cell in raters.cells) / draws
    fixed = sum(cell.fixed_flagged * cell.draws for cell in raters.cells) / draws
    text += (
        f"Over {counted(draws, 'draw')} of one rater per ratee against all raters, the replication "
        f"cutoffs flagged {flagged:.1%} of items and the fixed cutoffs {fixed:.1%}. {raters.note}"
    )
    if flagged > 0.05:
        return Conclusion("warning", "Using all raters changes the items' parameters", text.strip())
    return Conclusion("success", "One rater and all raters give the same parameters", text.strip())


def about_impact(impact: Impact) -> Conclusion:
    sentences = []
    if known := [each for each in impact.validities if each.correlation.value is not None]:
        best = max(known, key=lambda each: abs(each.correlation.value or 0))
        sentences.append(
            f"The highest validity is {best.correlation.value:.2f}, of {best.score} for {best.criterion}."
        )
    if not impact.groups:
        return Conclusion(
            "info", "Scores against criteria", " ".join(sentences) or "No criterion has enough values."
        )
    if adverse := [each for each in impact.groups if each.adverse]:
        cases = [f"{each.score} ({each.group})" for each in adverse]
        clear = sum(each.p_value < 0.05 for each in adverse)
        first = (
            f"One group is selected at under four fifths of the other's rate on {listed(cases)}. "
            f"{clear} of these {len(adverse)} differences would be unlikely by chance (p < .05)."
        )
        return Conclusion("warning", "Adverse impact at this cut", " ".join([first, *sentences]))
    first = "Each group's selection rate is within four fifths of the reference group's."
    return Conclusion("success", "No adverse impact at this cut", " ".join([first, *sentences]))
