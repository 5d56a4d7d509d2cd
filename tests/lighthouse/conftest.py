from tests.support.in_process import rumline  # noqa: F401
