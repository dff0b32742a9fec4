"""What can go wrong with one attempt. Each class is a different thing to do next."""


class Fault(Exception):
    """The provider turned this request down. Asking again would not help."""


class Declined(Fault):
    """A content filter turned down this text, which says nothing about the next."""


class TooLong(Declined):
    def __init__(self) -> None:
        super().__init__("the text does not fit the model's context")


class Fatal(Fault):
    """No request to this model can work: a wrong key, a wrong model or no credit."""


class Transient(Fault):
    """A server's error, or no connection."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class RateLimited(Transient):
    pass


class TimedOut(Transient):
    """The provider may still bill for it."""


class SchemaRefused(Fault):
    """The server has no structured output. The prompt and our validation do without."""


class BadReply(Declined):
    """An answer came, and is of no use. It is worth one more request."""


class Truncated(BadReply):
    pass


class OverBudget(Declined):
    """There is no room for another attempt."""
