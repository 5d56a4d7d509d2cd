"""The names under which parts are stored, in the spool and in the table `page_view_parts`.

They are a stored format, like the names of a part's fields: a class can be renamed, but not its key here.
"""

from rumline_collector.joining.documents import DocumentFetch, DocumentLoad, FirstByte, LoggedVital
from rumline_collector.joining.faro import (
    FaroException,
    FaroNavigation,
    FaroRequest,
    FaroTransition,
    FaroVital,
)
from rumline_collector.joining.parts import Part
from rumline_collector.joining.spans import AppSpan, RequestSpan, Span

PART_CLASSES: dict[str, type[Part]] = {
    "FaroNavigation": FaroNavigation,
    "FaroVital": FaroVital,
    "FaroRequest": FaroRequest,
    "FaroException": FaroException,
    "FaroTransition": FaroTransition,
    "Span": Span,
    "RequestSpan": RequestSpan,
    "AppSpan": AppSpan,
    "DocumentLoad": DocumentLoad,
    "DocumentFetch": DocumentFetch,
    "FirstByte": FirstByte,
    "LoggedVital": LoggedVital,
}
STORED_NAMES = {part_class: name for name, part_class in PART_CLASSES.items()}
