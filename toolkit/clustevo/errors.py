"""What clustevo raises, and the wording that its messages share."""

import difflib
from collections.abc import Iterable


class ClustevoError(ValueError):
    """Base of every error that a user can put right. The message says how."""


class InputError(ClustevoError):
    """The data, the constraints or a setting cannot be used as given."""


class PluginError(ClustevoError):
    """A component failed to load, or broke its protocol."""


class ClustevoWarning(UserWarning):
    """The run went on without something, such as a clusterer that failed."""


def unknown_name(what: str, name: object, known: Iterable[str]) -> InputError:
    """An error that offers the known names nearest to `name`, or else all of them."""
    names = sorted(known)
    nearest = difflib.get_close_matches(str(name).lower(), names)
    if nearest:
        return InputError(
            f"Unknown {what} {name!r}. Did you mean {' or '.join(map(repr, nearest))}?"
        )
    return InputError(f"Unknown {what} {name!r}. Known: {', '.join(names) or 'none'}.")
