"""The one list of pages, in the order of the course."""

from dataclasses import dataclass
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
# The folder of app.py and pages/: inside the package in a wheel, beside it in a checkout.
SITE = _PACKAGE / "site" if (_PACKAGE / "site").is_dir() else _PACKAGE.parent


@dataclass(frozen=True)
class Page:
    address: str
    title: str
    question: str
    minutes: int
    section: str
    icon_name: str

    @property
    def name(self) -> str:
        return self.address.strip("/").replace("-", "_") or "home"

    @property
    def file(self) -> Path:
        return SITE / "pages" / f"{self.name}.py"

    @property
    def icon(self) -> str:
        return f":material/{self.icon_name}:"


LESSONS, LABORATORY, PRACTICE = "Lessons", "Laboratory", "Your turn"

# fmt: off
PAGES = [
    Page("/", "Start here", "How do you predict a pair that you have never seen?",
         2, "", "home"),
    Page("/encoding", "Encoding", "How does a rating become a row of numbers?",
         8, LESSONS, "grid_on"),
    Page("/unseen-pairs", "Unseen pairs", "What can a model say about a pair it never saw?",
         10, LESSONS, "help_center"),
    Page("/fm", "The FM equation", "How does a dot product become a prediction?",
         12, LESSONS, "function"),
    Page("/linear-time", "Linear time", "Can you sum every pair without visiting any?",
         8, LESSONS, "bolt"),
    Page("/ffm", "Field-aware FM", "Why would one feature need several vectors?",
         12, LESSONS, "hub"),
    Page("/fields", "Choosing fields", "Who decides what counts as a field?",
         8, LESSONS, "category"),
    Page("/training", "One training step", "What does one step of training change?",
         10, LESSONS, "footprint"),
    Page("/playground", "Playground", "What does learning look like?",
         10, LABORATORY, "play_circle"),
    Page("/hyperparameters", "Hyperparameters", "Is a bigger k always better?",
         10, LABORATORY, "tune"),
    Page("/compare", "Which model wins", "Linear, Poly2, FM or FFM: which one wins?",
         8, LABORATORY, "leaderboard"),
    Page("/latent-vectors", "Latent vectors", "What did the vectors learn?",
         10, LABORATORY, "scatter_plot"),
    Page("/recommender", "Recommender", "Which ten films should this person see next?",
         12, LABORATORY, "movie"),
    Page("/evaluation", "Evaluation", "Does a high score mean a good list?",
         10, LABORATORY, "fact_check"),
    Page("/your-data", "Your data", "What does an FM find in your own data?",
         10, PRACTICE, "upload_file"),
    Page("/exercises", "Exercises", "Can you work it out yourself?",
         20, PRACTICE, "edit_note"),
    Page("/glossary", "Glossary", "What does that symbol or word mean?",
         0, PRACTICE, "menu_book"),
]
# fmt: on


def find(address: str) -> Page:
    return {page.address: page for page in PAGES}[address]


def after(address: str) -> Page | None:
    """The page that follows this one in the course."""
    following = {page.address: then for page, then in zip(PAGES, PAGES[1:], strict=False)}
    return following.get(address)
