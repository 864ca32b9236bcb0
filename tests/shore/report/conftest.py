from tests.support.reports import browser, page  # noqa: F401
