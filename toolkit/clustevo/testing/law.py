"""A law, and the search for the smallest example that breaks it."""

import inspect
import re
from collections.abc import Callable
from typing import Any

import attrs
import numpy as np
from hypothesis import HealthCheck, Phase, Verbosity, given, reject, settings
from hypothesis.errors import Unsatisfiable, UnsatisfiedAssumption
from hypothesis.strategies import SearchStrategy

from clustevo.errors import ClustevoError
from clustevo.registry.entries import cause_of
from clustevo.registry.resolve import resolve
from clustevo.values.constraints import Constraints
from clustevo.values.groups import ImpossibleConstraintsError, UnmetConstraintsError

MAX_EXAMPLES = 25


@attrs.frozen(repr=False)
class Law:
    """Something that every component of a kind must do, on every example.

    Attributes
    ----------
    kind, name : The kind of component that it binds, and its name within that kind.
    examples : A Hypothesis strategy.
    holds : Takes the guarded component and an example, and raises if the law is broken.
    protocol : The law binds only the components that offer this.
    """

    kind: str
    name: str
    examples: SearchStrategy[Any]
    holds: Callable[[Any, Any], None]
    protocol: type = object

    @property
    def statement(self) -> str:
        """What the law demands, in words."""
        return inspect.getdoc(self.holds) or ""

    def __repr__(self) -> str:
        return f"<{self.kind} law {self.name!r}>"

    def check(self, component: object, max_examples: int = MAX_EXAMPLES) -> None:
        """Raise AssertionError with this law's name and a shrunk example, if there is one.

        Parameters
        ----------
        component : A name or an instance.
        max_examples : How many examples to try. The search is seeded, so a result repeats.
        """
        __tracebackhide__ = True
        guard = resolve(self.kind, component)
        failures: list[tuple[str, Exception]] = []

        @settings(
            max_examples=max_examples,
            derandomize=True,
            database=None,
            deadline=None,
            phases=[Phase.generate, Phase.shrink],
            report_multiple_bugs=False,
            suppress_health_check=list(HealthCheck),
            verbosity=Verbosity.quiet,
        )
        @given(self.examples)
        def search(example: Any) -> None:
            shown = spelled_out(example)  # Before the component has had its hands on it.
            try:
                self.holds(guard, example)
            except UnsatisfiedAssumption:
                raise
            except Exception as error:
                if _gave_up(error):
                    reject()
                failures.append((shown, error))
                raise

        broken = f"The {guard.role} {guard.name!r} breaks the law {self.name!r}: {self.statement}"
        try:
            search()
        except Unsatisfiable:
            raise AssertionError(f"{broken}\nIt gave up on every example.") from None
        except Exception:
            if not failures:
                raise
        if failures:  # Hypothesis tries the smallest last.
            shown, error = failures[-1]
            plain = isinstance(error, AssertionError | ClustevoError)
            found = str(error) if plain else cause_of(error)
            raise AssertionError(f"{broken}\n{found}\nSmallest example: {shown}") from error


def _gave_up(error: Exception) -> bool:
    """A greedy clusterer may miss a solution. It may not call a solvable case impossible."""
    impossible = isinstance(error, ImpossibleConstraintsError)
    return isinstance(error, UnmetConstraintsError) and not impossible


def require(condition: object, otherwise: str) -> None:
    """An assertion that `python -O` keeps."""
    if not condition:
        raise AssertionError(otherwise)


def require_unchanged(inputs: object, use: Callable[[], object]) -> None:
    """Require that `use` neither changes `inputs` nor tries to."""
    before = spelled_out(inputs)
    try:
        use()
    except Exception as error:  # Any other error is for the next law to report.
        require(not re.search("read-?only", str(error)), f"It tried to write to them. {error}")
    require(spelled_out(inputs) == before, f"They became {spelled_out(inputs)}.")


def require_repeatable(use: Callable[[], object]) -> None:
    """Require that `use` gives the same each time."""
    first, second = spelled_out(use()), spelled_out(use())
    require(first == second, f"It gave {first}, and then {second}.")


def spelled_out(value: Any) -> str:
    """`value` with every number in full, and without the parts that it lacks."""
    if isinstance(value, np.ndarray):
        return repr(value.tolist())
    if not attrs.has(type(value)):
        return repr(value)
    parts = {f.name: getattr(value, f.name) for f in attrs.fields(type(value)) if f.init and f.repr}
    shown = (
        f"{name}={spelled_out(part)}"
        for name, part in parts.items()
        if part is not None and (not isinstance(part, Constraints) or part)
    )
    return f"{type(value).__name__}({', '.join(shown)})"
