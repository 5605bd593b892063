"""Running the commands that the examples and the manual show."""

import re
import shlex
from pathlib import Path

from click.testing import CliRunner

from rasterizer.cli import group

ROOT = Path(__file__).parent.parent


def run_briefly(line):
    """Run a command as written, but for two frames in place of a whole animation."""
    words = shlex.split(line, comments=True)[1:]
    if words[0] == "render" and re.search(r"--turntable|flight|\.gif|\.webp", line):
        words += ["--frames", "2"]
    result = CliRunner().invoke(group, words, catch_exceptions=False)
    assert result.exit_code == 0, f"{line}\n{result.output}"
    return result.stdout
