apiVersion: 1

providers:
  - name: Rumline
    folder: Rumline
    type: file
    options:
      path: /etc/rumline/dashboards
