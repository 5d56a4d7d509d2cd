"""An app that sends only vitals, with a poor INP."""

VITALS_APP = "vitals-only"
VIEWS = 120

READY = f'rumline_app_vital_samples{{app="{VITALS_APP}", window="1h", metric="TTFB"}} == {VIEWS}'


def feed(service):
    for metric, step in {"LCP": 25, "INP": 8, "CLS": 0.001, "FCP": 20, "TTFB": 5}.items():
        sent = [{"name": metric, "value": step * view, "page": f"/p{view % 3}"} for view in range(VIEWS)]
        address = f"{service.url}/beacon/web-vitals?app={VITALS_APP}&release=1"
        service.http.post(address, json=sent).raise_for_status()
