"""An app that sends only vitals, with a poor INP."""

from rumline.demo.simulation import SIMULATED_APP

VITALS_APP = "vitals-only"
VIEWS = 120

READY = f'rumline_app_vital_samples{{app="{VITALS_APP}", window="1h", metric="TTFB"}} == {VIEWS}'


def feed(service):
    # Release markers come from timed events, so an app that has those gets a vital too.
    address = f"{service.url}/beacon/web-vitals?app={SIMULATED_APP}"
    service.http.post(address, json={"name": "LCP", "value": 900, "page": "/inbox"}).raise_for_status()
    for metric, step in {"LCP": 25, "INP": 8, "CLS": 0.001, "FCP": 20, "TTFB": 5}.items():
        sent = [{"name": metric, "value": step * view, "page": f"/p{view % 3}"} for view in range(VIEWS)]
        address = f"{service.url}/beacon/web-vitals?app={VITALS_APP}&release=1"
        service.http.post(address, json=sent).raise_for_status()
