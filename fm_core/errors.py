"""The errors that users are meant to read."""


class DataError(ValueError):
    """A refusal of input. The message names the cause, the place and the remedy."""


class DivergenceError(DataError):
    """Training blew up. No model and no score come out of such a run."""

    def __init__(self, epoch: int) -> None:
        super().__init__(epoch)
        self.epoch = epoch

    def __str__(self) -> str:
        return (
            f"Training diverged in epoch {self.epoch}: each step overshot, and the numbers grew "
            "without bound. Lower the learning rate; try a tenth of it."
        )
