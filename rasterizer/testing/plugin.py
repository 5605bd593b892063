"""The pytest plugin. It loads in every pytest run, so it imports nothing until a test asks."""

from collections.abc import Generator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from rasterizer.testing.golden import Golden

_RECORDS = pytest.StashKey[list[dict[str, str]]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("golden", "golden images (rasterizer)")
    group.addoption(
        "--golden-update",
        action="store_true",
        help="write the golden images that are missing or have changed",
    )
    group.addoption(
        "--golden-failures",
        metavar="FOLDER",
        help="where failures leave their pictures and report (default: golden-failures)",
    )


def pytest_configure(config: pytest.Config) -> None:
    if not hasattr(config, "workerinput"):  # Under xdist, only the main process reports.
        config.pluginmanager.register(_Summary(_failures(config)))


@pytest.fixture
def golden(request: pytest.FixtureRequest) -> "Golden":
    """golden(picture) fails unless it equals golden/<module>/<test>.png beside the test's file."""
    from rasterizer.testing.golden import Golden

    classes = [node.name for node in request.node.listchain() if isinstance(node, pytest.Class)]
    check = Golden(
        request.path.parent / "golden" / request.path.stem,
        ".".join([*classes, request.node.name]),
        _failures(request.config),
        update=request.config.getoption("golden_update"),
    )
    request.node.stash[_RECORDS] = check.records
    return check


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, Any, None]:
    outcome = yield
    if records := item.stash.get(_RECORDS, None):
        outcome.get_result().golden_records = (
            records.copy()
        )  # xdist carries it to the main process.
        records.clear()


def _failures(config: pytest.Config) -> Path:
    given = config.getoption("golden_failures")
    return Path(config.invocation_params.dir, given or config.rootpath / "golden-failures")


class _Summary:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.used = False
        self.failures: list[dict[str, str]] = []
        self.lines: list[str] = []

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        for record in getattr(report, "golden_records", ()):
            self.used = True
            if record["outcome"] == "written":
                self.lines.append(f"wrote {record['golden']}")
            elif record["outcome"] == "failed" and report.failed:
                self.failures.append(record | {"test": report.nodeid})

    def pytest_sessionfinish(self) -> None:
        if not self.used:
            return
        from rasterizer.errors import RasterizerError
        from rasterizer.testing.report import write_report

        try:
            page = write_report(self.folder, self.failures)
        except (OSError, RasterizerError) as error:
            self.lines.append(f"no report: {error}")
        else:
            if page is not None:
                self.lines.append(f"report: {page.as_uri()}")

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self.lines:
            terminalreporter.section("golden images")
            terminalreporter.line("\n".join(self.lines))
