"""What the engine raises when the data, not the code, is at fault."""


class EngineError(Exception):
    """The job cannot be done; the message says why."""


class SingularError(EngineError):
    """A covariance matrix has no inverse, first because of `column`."""

    def __init__(self, column: int, group: int | None = None) -> None:
        super().__init__("covariance matrix is singular")
        self.column = column
        self.group = group
