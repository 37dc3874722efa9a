"""Every choice behind a run, and a script that repeats it. Users' text enters it through repr."""

from dataclasses import dataclass, field
from typing import Any

from fm_core.models.estimators import ESTIMATORS
from fm_core.workbench.contest import ENTRANTS, Contest
from fm_core.workbench.ranking import RankingContest


@dataclass(frozen=True)
class Origin:
    """Where the data came from, and how it was read."""

    name: str  # of a file or an example
    digests: tuple[str, ...] = ()  # of the files; an example has none
    test_name: str | None = None
    options: dict[str, Any] = field(default_factory=dict)  # for `read_data`
    grid: dict[str, Any] | None = None  # for `grid_to_long`, if the table is a grid


@dataclass(frozen=True)
class Recipe:
    origin: Origin
    choices: dict[str, Any]  # for `make_problem` or, when ranking, `make_likes`
    models: tuple[str, ...] = ()  # none when ranking

    @property
    def seed(self) -> int:
        return self.choices["seed"]


def script(recipe: Recipe, contest: Contest | RankingContest) -> str:
    """Python that prints the same leaderboard."""
    origin = recipe.origin
    imports, reading = _reading(origin)
    arguments = ["data", *(["test_data=test_data"] if origin.test_name else [])]
    arguments += [f"{name}={_literal(value)}" for name, value in recipe.choices.items()]
    call = "(\n" + "".join(f"    {argument},\n" for argument in arguments) + ")"
    if isinstance(contest, RankingContest):
        imports += ["from fm_core.workbench.ranking import make_likes, ranking_leaderboard"]
        training = [
            f"likes = make_likes{call}\n\nmodels = {{",
            *(f"    {name!r}: fm.{ranker!r}," for name, ranker in contest.rankers.items()),
            "}\nfor model in models.values():\n    model.fit(likes.train)\n",
            "board = ranking_leaderboard(likes, models)",
        ]
    else:
        imports += ["from fm_core.workbench.leaderboard import leaderboard"]
        imports += ["from fm_core.workbench.problem import make_problem"]
        training = [
            f"problem = make_problem{call}\n\nmodels = {{",
            *(_construction(name, contest.problem.task, recipe.seed) for name in contest.entries),
            "}\nfor model in models.values():",
            "    model.fit(problem.train.X, problem.train.y, fields=problem.fields)\n",
            "board = leaderboard(problem, models)",
        ]
    where = " Run it in the folder that holds the data." if origin.digests else ""
    head = [f'"""Repeats a run of FM Lab.{where}"""\n', "import fm_core as fm", *sorted(imports)]
    return "\n".join([*head, "", *reading, *training, "print(board.round(4).to_string())", ""])


def _reading(origin: Origin) -> tuple[list[str], list[str]]:
    if not origin.digests:
        lines = [f"data = EXAMPLES[{origin.name!r}]()"]
        return ["from fm_core.workbench.sources import EXAMPLES"], lines
    imports = ["from fm_core.workbench.sources import read_data"]
    lines = [f"data = read_data({origin.name!r}{_keywords(origin.options)})"]
    if origin.test_name:
        options = _keywords({k: v for k, v in origin.options.items() if k != "sheet"})
        lines += [f"test_data = read_data({origin.test_name!r}, like=data{options})"]
    if origin.grid is not None:
        imports += ["from fm_core.workbench.guessing import grid_to_long"]
        for name in ["data", "test_data"][: len(lines)]:
            lines += [f"{name} = grid_to_long({name}{_keywords(origin.grid)})"]
    return imports, lines


def _construction(name: str, task: str, seed: int) -> str:
    kind, keywords = ENTRANTS[name]
    arguments = _keywords(keywords | {"random_state": seed})
    return f"    {name!r}: fm.{ESTIMATORS[kind, task].__name__}(roles=problem.roles{arguments}),"


def _keywords(options: dict[str, Any]) -> str:
    return "".join(f", {name}={value!r}" for name, value in options.items())


def _literal(value: object) -> str:
    if not isinstance(value, dict) or not value:
        return repr(value)
    return "{\n" + "".join(f"        {k!r}: {v!r},\n" for k, v in value.items()) + "    }"
