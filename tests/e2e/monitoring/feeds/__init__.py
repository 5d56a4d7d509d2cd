"""The data that the dashboards are tested on.

Each module here has `feed(service)`, which sends data to a running service, and `READY`, a PromQL query
that keeps the label `instance` and returns something once Prometheus has all of that data.
"""
