"""Make the students' notebook from the solutions.

python -m fm_core.homework.handout solutions/homework.ipynb notebooks/homework.ipynb
"""

import json
import re
import sys
from pathlib import Path
from typing import Any

_SOLUTION = re.compile(r"^( *)# BEGIN SOLUTION\n.*?^ *# END SOLUTION$", re.MULTILINE | re.DOTALL)
_BLANK = r"\1raise NotImplementedError  # your code goes here"


def _is_for_lecturer(cell: dict[str, Any]) -> bool:
    return "lecturer" in cell["metadata"].get("tags", [])


def handout(solutions: str) -> str:
    """The notebook's text without solutions, outputs and the cells tagged `lecturer`."""
    notebook = json.loads(solutions)
    cells = [cell for cell in notebook["cells"] if not _is_for_lecturer(cell)]
    for number, cell in enumerate(cells, 1):
        source = _SOLUTION.sub(_BLANK, "".join(cell["source"]))
        if " SOLUTION" in source:
            raise ValueError(f"Cell {number} has a solution that lacks its BEGIN or END line.")
        cell["source"] = source.splitlines(keepends=True)
        if cell["cell_type"] == "code":
            cell |= {"outputs": [], "execution_count": None}
    return json.dumps(notebook | {"cells": cells}, indent=1, ensure_ascii=False) + "\n"


if __name__ == "__main__":
    source_file, target_file = map(Path, sys.argv[1:])
    target_file.write_text(handout(source_file.read_text("utf-8")), "utf-8", newline="\n")
