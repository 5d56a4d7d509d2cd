"""The parameters that choose a list of events, in the API and on the page."""

from pydantic import Field

from rumline_aggregator.query.slow import Show, Sort
from rumline_aggregator.web.parameters import Network, Parameters


class EventListParameters(Parameters):
    show: Show = Field("slow", description="slow, failed or longest")
    sort: Sort | None = Field(None, description="newest, oldest or slowest")
    network: Network = "exclude"

    @property
    def order(self) -> Sort:
        return self.sort or ("slowest" if self.show == "longest" else "newest")
