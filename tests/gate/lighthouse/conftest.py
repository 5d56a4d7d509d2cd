from testkit.in_process import rumline  # noqa: F401
