"""The manual's examples run, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
DOCS = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def examples(doc):
    return re.findall(r"^```python\n(.*?)^```", doc.read_text(encoding="utf-8"), re.M | re.S)


@pytest.mark.parametrize("name", ["README", "docs/api", "docs/data", "docs/recommending"])
def test_examples_run_top_to_bottom(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks, variables = examples(ROOT / f"{name}.md"), {}
    assert blocks
    for block in blocks:
        exec(block, variables)


@pytest.mark.parametrize("doc", DOCS, ids=lambda doc: doc.stem)
def test_linked_files_exist(doc):
    targets = re.findall(r"\]\((?!http)([^)#]+)", doc.read_text(encoding="utf-8"))
    assert [target for target in targets if not (doc.parent / target).exists()] == []
