"""The result of `rumline changes` for people."""

from rumline_core.reports.model import Block, Case, Column, Details, Report, Table, Text, Tone
from rumline_core.stats.changes.detector import Change
from rumline_core.stats.changes.splits import MIN_POINTS, MIN_SIDE
from rumline_gate.changes.analysis import Analysis
from rumline_gate.changes.axis import Axis
from rumline_gate.changes.charts import series_chart, slot_label
from rumline_gate.changes.grouping import Finding

_MOST_FINDINGS = 30
_MOST_SERIES_NAMED = 3
_MOST_CHARTS = 40
_TONES: dict[str, Tone] = {"worse": "bad", "better": "good", "neither": "warning"}


def changes_report(analysis: Analysis) -> Report:
    blocks: list[Block] = []
    ranked = list(enumerate(analysis.findings, 1))
    # What failed the run is shown however low it ranks.
    shown = [
        (rank, each) for rank, each in ranked if rank <= _MOST_FINDINGS or analysis.is_new_regression(each)
    ]
    if shown:
        blocks.append(_findings_table(analysis, shown))
    if len(shown) < len(ranked):
        blocks.append(Text(f"{len(ranked) - len(shown)} findings of lower rank are in --json.", "muted"))
    if any(each.status == "provisional" for _, each in shown):
        blocks.append(Text("A provisional change may still move or vanish as more runs come.", "muted"))
    if short := analysis.too_short:
        names = _listed([series.name for series in short])
        blocks.append(Text(f"Too short to judge, with fewer than {MIN_POINTS} points: {names}.", "warning"))
    # A regression that makes the benchmark time out leaves no values, and so no change.
    if silent := [series.name for series in analysis.history.series if series.empty_at_end >= MIN_SIDE]:
        blocks.append(Text(f"No value in the last {MIN_SIDE} runs or more: {_listed(silent)}.", "warning"))
    if analysis.changes:
        blocks.append(Details("Each change", [_changes_table(analysis, shown)]))
    return Report("Rumline changes", _headline(analysis), [*blocks, *_charts(analysis)], _cases(analysis))


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _headline(analysis: Analysis) -> Text:
    judged = len(analysis.history.series) - len(analysis.too_short)
    if not judged:
        return Text("No series is long enough to judge yet", "warning")
    if not analysis.findings:
        return Text(f"No change in {judged:,} series", "good")
    total = f"{_count(len(analysis.findings), 'finding')} in {judged:,} series"
    if new := sum(map(analysis.is_new_regression, analysis.findings)):
        return Text(f"{_count(new, 'new regression')}; {total}", "bad")
    still_open = sum(any(member.is_open for member in each.members) for each in analysis.findings)
    awaited = sum(each.status == "provisional" and each.lead.is_regression for each in analysis.findings)
    notes = [
        f"{number} {what}"
        for number, what in ((still_open, "still open"), (awaited, "provisional"))
        if number
    ]
    if notes:
        return Text(f"No new regression ({', '.join(notes)}); {total}", "warning")
    return Text(f"No new regression; {total}", "good")


def _listed(names: list[str]) -> str:
    more = len(names) - _MOST_SERIES_NAMED
    return ", ".join(names[:_MOST_SERIES_NAMED]) + (f" and {more} more" if more > 0 else "")


def _magnitude(change: Change) -> str:
    if not change.relative:
        return f"{change.after - change.before:+.3g}"
    return f"{change.magnitude:+.1%}" if abs(change.magnitude) >= 0.001 else f"{change.magnitude * 100:+.1g}%"


def _confidence(confidence: float) -> str:
    return ">0.99" if confidence >= 0.995 else f"{confidence:.2f}"


def _kind(change: Change) -> Text:
    said = change.kind in ("regression", "improvement", "mixed")
    return Text(change.kind if said else f"{change.kind}, {change.direction}", _TONES[change.direction])


def _state(analysis: Analysis, finding: Finding) -> Text:
    if analysis.is_new_regression(finding):
        if finding.status == "provisional":
            return Text("new, provisional", "bad")
        undone = all(member.undone_by for member in finding.members if member.change.is_regression)
        return Text("new, undone" if undone else "new", "bad")
    if finding.status == "provisional":
        return Text("provisional", "warning")
    if any(member.is_open for member in finding.members):
        return Text("open", "warning")
    return Text("undone" if any(member.undone_by for member in finding.members) else "confirmed")


def _suspects(axis: Axis, finding: Finding) -> str:
    first, last = finding.first_suspect, finding.last_suspect
    if first == last:
        return "this one"
    return f"{last - first + 1}: {slot_label(axis, first)} to {slot_label(axis, last)}"


def _findings_table(analysis: Analysis, ranked: list[tuple[int, Finding]]) -> Table:
    axis = analysis.history.axis
    where = "Commit" if axis.commits else "Index" if axis.times_ms is None else "Time (UTC)"
    columns = [Column("#", True), Column(where), Column("Kind"), Column("Magnitude", True)]
    columns += [Column("Confidence", True), Column("State"), Column("Series"), Column("Suspects")]
    rows: list[list[str | Text]] = [
        [
            str(rank),
            slot_label(axis, finding.slot),
            _kind(finding.lead),
            _magnitude(finding.lead),
            _confidence(finding.confidence),
            _state(analysis, finding),
            _listed(
                [each.series.name for each in finding.members]
                + [each.series.name for each in finding.supports]
            ),
            _suspects(axis, finding),
        ]
        for rank, finding in ranked
    ]
    return Table(columns, rows)


def _changes_table(analysis: Analysis, ranked: list[tuple[int, Finding]]) -> Table:
    columns = [Column("#", True), Column("Series"), Column("At"), Column("Kind"), Column("Figure")]
    columns += [Column("Before", True), Column("After", True), Column("Magnitude", True), Column("Id")]
    rows: list[list[str | Text]] = []
    for rank, finding in ranked:
        affected = [(each.series, each.change, each.id) for each in finding.members]
        affected += [(each.series, each.change, "supporting") for each in finding.supports]
        for series, change, name in affected:
            at = slot_label(analysis.history.axis, int(series.slots[change.index]))
            figures = [_number(change.before), _number(change.after), _magnitude(change)]
            rows.append([str(rank), series.name, at, _kind(change), change.figure, *figures, name])
    return Table(columns, rows)


def _number(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"


def _charts(analysis: Analysis) -> list[Block]:
    by_rank = [member.series for finding in analysis.findings for member in finding.members]
    by_rank += [support.series for finding in analysis.findings for support in finding.supports]
    measured = [
        series for series in dict.fromkeys([*by_rank, *analysis.history.series]) if len(series.values)
    ]
    left_out = len(measured) - _MOST_CHARTS
    return [
        series_chart(
            analysis.history.axis,
            series,
            [each.change for each in analysis.changes if each.series is series],
            f"{left_out} more series are not plotted." if left_out > 0 and at == _MOST_CHARTS else "",
        )
        for at, series in enumerate(measured[:_MOST_CHARTS], 1)
    ]


def _cases(analysis: Analysis) -> list[Case]:
    failures: dict[str, list[str]] = {}
    for finding in filter(analysis.is_new_regression, analysis.findings):
        for member in finding.members:
            if analysis.policy.is_serious(member.change):
                told = f"{_magnitude(member.change)} at {slot_label(analysis.history.axis, finding.slot)}"
                failures.setdefault(member.series.name, []).append(told)
    return [
        Case(series.name, "failure", f"new regression: {'; '.join(failures[series.name])}")
        if series.name in failures
        else Case(series.name, "skipped", "too short to judge")
        if len(series.values) < MIN_POINTS
        else Case(series.name, "passed")
        for series in analysis.history.series
    ]
