from grafana.source.catalogue import DIRECTORY, dashboard_files

for name, text in dashboard_files().items():
    (DIRECTORY / name).write_text(text, encoding="utf-8")
    print(f"grafana/dashboards/{name}")
