"""The result of `rumline changes` for people. What failed the run comes first."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from rumline_core.reports.model import Block, Case, Column, Details, Report, Table, Text, Tone
from rumline_core.reports.numbers import counted
from rumline_gate.changes.analysis import Analysis
from rumline_gate.changes.axis import Axis
from rumline_gate.changes.charts import series_chart
from rumline_gate.changes.figures import figure, magnitude
from rumline_gate.changes.grouping import ChangeGroup, Support
from rumline_gate.changes.history import Series
from rumline_gate.changes.tracking import Tracked
from rumline_gate.stats.changes.detector import Change
from rumline_gate.stats.changes.splits import MIN_POINTS, MIN_SIDE

_MAX_ROWS = 30
_MAX_FOLDED_ROWS = 200  # a comment on a pull request holds 65,536 characters
_MAX_SERIES_NAMED = 3
# These two keep the HTML page below 500 KB.
_MAX_CHARTS = 20
_MAX_DRAWN_POINTS = 2000
_TONES: dict[str, Tone] = {"worse": "bad", "better": "good", "neither": "warning"}


@dataclass(frozen=True)
class _Row:
    """The series of a finding that moved in one direction. One commit can help some and harm others."""

    rank: int
    finding: ChangeGroup
    moves: Sequence[Tracked | Support]  # the one that speaks for them is first
    state: Text

    @property
    def change(self) -> Change:
        return self.moves[0].change

    @property
    def names(self) -> str:
        return _listed([move.series.name for move in self.moves])


def changes_report(analysis: Analysis) -> Report:
    rows = sorted(_rows(analysis), key=lambda row: (row.state.tone != "bad", not _is_pending(row)))
    shown, axis = rows[:_MAX_ROWS], analysis.history.axis
    blocks: list[Block] = [_findings_table(axis, shown)] if rows else []
    if len(rows) > len(shown):
        blocks.append(Text(f"{len(rows) - len(shown):,} more are in --json.", "muted"))
    if any(row.finding.status == "provisional" for row in shown):
        blocks.append(Text("A provisional change may still move or vanish as more runs come.", "muted"))
    if short := analysis.too_short:
        blocks.append(
            Text(f"Too short to judge, with fewer than {MIN_POINTS} points: {_names(short)}.", "warning")
        )
    if silent := _names(analysis.silent):
        blocks.append(Text(f"No value in the last {MIN_SIDE} runs or more: {silent}.", "warning"))
    if warning := direction_warning(analysis):
        blocks.append(Text(f"{warning[0].upper()}{warning[1:]}.", "warning"))
    if analysis.changes:
        blocks.append(Details("Each change", [_changes_table(axis, shown)]))
    blocks += _charts(analysis, rows)
    return Report("Rumline changes", _headline(analysis, rows), blocks, _cases(analysis))


def direction_warning(analysis: Analysis) -> str | None:
    """Said once a series has changed: until then its direction decides nothing."""
    names = list(
        dict.fromkeys(each.series.name for each in analysis.changes if not each.series.direction_known)
    )
    if not names:
        return None
    return (
        f"no unit tells the direction of {_listed(names)}, so lower is taken to be better; "
        "say which with --higher-is-better or --lower-is-better"
    )


def _rows(analysis: Analysis) -> Iterator[_Row]:
    for rank, finding in enumerate(analysis.findings, 1):
        by_direction = defaultdict(list)
        affected: list[Tracked | Support] = [*finding.members, *finding.supports]
        for move in affected:
            by_direction[move.change.direction].append(move)
        for moves in by_direction.values():
            members = [move for move in moves if isinstance(move, Tracked)]
            # Beside real changes, a faint move the other way is not worth a row.
            if members or not finding.members:
                moves.sort(
                    key=lambda move: (
                        isinstance(move, Support),
                        not move.change.is_regression,
                        -abs(move.change.magnitude),
                    )
                )
                yield _Row(rank, finding, moves, _state(analysis, finding, members))


def _state(analysis: Analysis, finding: ChangeGroup, members: Sequence[Tracked]) -> Text:
    confirmed = any(member.change.status == "confirmed" for member in members)
    regressions = [member for member in members if member.change.is_regression]
    if regressions and analysis.is_new_regression(finding):
        partly = all(member.undone_by for member in regressions)
        return Text("new, provisional" if not confirmed else "new, partly undone" if partly else "new", "bad")
    if not confirmed:
        return Text("provisional", "warning")
    if any(member.is_open for member in members):
        recovering = all(member.standing.is_gone for member in regressions)
        return Text("provisionally undone" if recovering else "open", "warning")
    if any(member.undone_by for member in members):
        return Text("undone")
    return Text("end of a dip" if regressions else "confirmed")


def _is_pending(row: _Row) -> bool:
    """A regression that is open, or awaits confirmation."""
    return row.change.is_regression and row.state.tone == "warning"


def _headline(analysis: Analysis, rows: Sequence[_Row]) -> Text:
    judged = len(analysis.history.series) - len(analysis.too_short)
    if analysis.verdict == "inconclusive":
        return Text(_why_inconclusive(analysis), "warning")
    if not rows:
        return Text(f"No change in {judged:,} series", "good")
    total = f"{counted(len(analysis.findings), 'finding')} in {judged:,} series"
    if new := sum(map(analysis.is_new_regression, analysis.findings)):
        return Text(
            f"{counted(new, 'new regression')} in {_listed(list(_failures(analysis)))}; {total}", "bad"
        )
    pending = [row.state.text for row in rows if _is_pending(row)]
    words = {
        "open": "still open",
        "provisional": "provisional",
        "provisionally undone": "provisionally undone",
    }
    if notes := [f"{pending.count(state)} {word}" for state, word in words.items() if state in pending]:
        return Text(f"No new regression ({', '.join(notes)}); {total}", "warning")
    return Text(f"No new regression; {total}", "good")


def _why_inconclusive(analysis: Analysis) -> str:
    if analysis.silent:
        return f"Inconclusive: the latest runs of {_names(analysis.silent)} have no value"
    if analysis.doubtful_falls:
        return f"Inconclusive: {_names(analysis.doubtful_falls)} fell, and higher may be better"
    return "No series is long enough to judge yet"


def _listed(names: Sequence[str]) -> str:
    more = len(names) - _MAX_SERIES_NAMED
    return ", ".join(names[:_MAX_SERIES_NAMED]) + (f" and {more:,} more" if more > 0 else "")


def _names(series: Sequence[Series]) -> str:
    return _listed([each.name for each in series])


def _kind(change: Change) -> Text:
    said = change.kind in ("regression", "improvement", "mixed")
    return Text(change.kind if said else f"{change.kind}, {change.direction}", _TONES[change.direction])


def _suspects(axis: Axis, finding: ChangeGroup) -> str:
    first, last = finding.first_suspect, finding.last_suspect
    return "this one" if first == last else f"{last - first + 1}: {axis.label(first)} to {axis.label(last)}"


def _findings_table(axis: Axis, rows: Sequence[_Row]) -> Table:
    where = "Commit" if axis.commits else "Index" if axis.times_ms is None else "Time (UTC)"
    columns = [Column("#", True), Column("Series"), Column("Kind"), Column("Magnitude", True), Column(where)]
    columns += [Column("State"), Column("Confidence", True), Column("Suspects")]
    confidences = [max(move.change.confidence for move in row.moves) for row in rows]
    return Table(
        columns,
        [
            [
                str(row.rank),
                row.names,
                _kind(row.change),
                magnitude(row.change),
                axis.describe(row.finding.slot),
                row.state,
                ">0.99" if confidence >= 0.995 else f"{confidence:.2f}",
                _suspects(axis, row.finding),
            ]
            for row, confidence in zip(rows, confidences, strict=True)
        ],
    )


def _changes_table(axis: Axis, rows: Sequence[_Row]) -> Table:
    columns = [Column("#", True), Column("Series"), Column("At"), Column("Kind"), Column("Figure")]
    columns += [Column("Before", True), Column("After", True), Column("Magnitude", True), Column("Id")]
    cells: list[list[str | Text]] = []
    for rank, move in [(row.rank, move) for row in rows for move in row.moves][:_MAX_FOLDED_ROWS]:
        series, change = move.series, move.change
        at = axis.describe(int(series.slots[change.index]))
        figures = [figure(change.before, series.unit), figure(change.after, series.unit), magnitude(change)]
        name = move.id if isinstance(move, Tracked) else "supporting"
        cells.append([str(rank), series.name, at, _kind(change), change.figure, *figures, name])
    return Table(columns, cells)


def _charts(analysis: Analysis, rows: Sequence[_Row]) -> list[Block]:
    changed = [move.series for row in rows for move in row.moves]
    measured = [each for each in dict.fromkeys([*changed, *analysis.history.series]) if len(each.values)]
    plotted = measured[:_MAX_CHARTS]
    charts = [
        series_chart(
            analysis.history.axis,
            series,
            [each.change for each in analysis.changes if each.series is series],
            _MAX_DRAWN_POINTS // len(plotted),
        )
        for series in plotted
    ]
    if left_out := len(measured) - len(plotted):
        charts[-1] = replace(
            charts[-1], caption=f"{charts[-1].caption} {left_out:,} more series are not plotted."
        )
    return [*charts]


def _failures(analysis: Analysis) -> dict[str, list[str]]:
    """What failed the run, by series."""
    failures = defaultdict(list)
    for finding in filter(analysis.is_new_regression, analysis.findings):
        for member in filter(analysis.policy.is_serious, finding.members):
            place = analysis.history.axis.describe(finding.slot)
            failures[member.series.name].append(f"{magnitude(member.change)} at {place}")
    return failures


def _cases(analysis: Analysis) -> list[Case]:
    failures = _failures(analysis)
    skipped = {
        **dict.fromkeys(analysis.too_short, "too short to judge"),
        **dict.fromkeys(analysis.doubtful_falls, "it fell, and higher may be better"),
        **dict.fromkeys(analysis.silent, "its latest runs have no value"),
    }
    return [
        *(Case(name, "failure", f"new regression: {'; '.join(told)}") for name, told in failures.items()),
        *(
            Case(series.name, "skipped", skipped[series])
            if series in skipped
            else Case(series.name, "passed")
            for series in analysis.history.series
            if series.name not in failures
        ),
    ]
