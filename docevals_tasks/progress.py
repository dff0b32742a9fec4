"""What a run says while it works. It all goes to standard error."""

import contextlib
import sys
from collections.abc import Callable, Iterator


def say(message: str) -> None:
    printable = "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in message)
    # CI runners obey a line that starts with `::`, and a message may quote a page.
    print("docevals:", printable.replace("\n", "\n| "), file=sys.stderr, flush=True)


@contextlib.contextmanager
def progress(total: int, unit: str) -> Iterator[Callable[..., object]]:
    """Yields `advance(n=1)`. The bar shows on a terminal only, and only for work that lasts."""
    if not (total and sys.stderr.isatty()):
        yield lambda n=1: None
        return
    from tqdm import tqdm

    with tqdm(total=total, unit=unit, leave=False, delay=0.3, dynamic_ncols=True) as bar:
        yield bar.update
