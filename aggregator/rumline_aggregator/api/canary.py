"""/api/canary"""

from rumline_aggregator.answers.comparison import Comparison
from rumline_aggregator.api.compare import CompareParameters, compare
from rumline_aggregator.context import Context

# The verdict keeps its error rate only while each answer rests on all the events of the one before.
_REFUSED = ("window", "to")


class CanaryParameters(CompareParameters):
    @classmethod
    def known(cls) -> tuple[str, ...]:
        return tuple(name for name in super().known() if name not in _REFUSED)


def canary(context: Context, given: CanaryParameters) -> Comparison:
    return compare(context, given, canary=True)
