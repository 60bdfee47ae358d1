import re
import shlex

import pytest

from clustering.cli import main
from clustering.runtime.paths import DASHBOARD
from clustering.selection.validation import CHOICES

PAGES = [DASHBOARD / "README.md", *sorted((DASHBOARD / "docs").glob("*.md"))]


@pytest.mark.parametrize("name", ["README.md", "docs/interface.md"])
def test_the_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = (DASHBOARD / name).read_text()
    commands = re.findall(r"^groupfinder ((?:run|place) .*)", text, re.MULTILINE)
    assert commands
    for command in commands:
        assert main(shlex.split(command, comments=True)) == 0
    for code in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(code, {})


def test_the_reference_lists_every_choice():
    text = (DASHBOARD / "docs" / "interface.md").read_text()
    assert [
        key for registry in CHOICES.values() for key in registry if f"`{key}`" not in text
    ] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_resolve(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).is_file()] == []
