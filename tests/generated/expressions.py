"""Random Rust expressions of type `u32` and `bool`."""

import copy
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from random import Random

# Operators that seldom panic come more often, so that most programs run to their end.
OPERATORS = ["+", "+", "+", "*", "|", "^", "&", "-", "/", "%", ">>", "<<"]
COMPARISONS = ["<", "<=", "==", "!=", ">", ">="]


@dataclass
class Scope:
    """The variables that code may use at one place."""

    random: Random
    serials: Iterator[int]
    numbers: list[str]
    guards: list[str] = field(default_factory=list)
    # Items that the program needs beside its function.
    items: list[str] = field(default_factory=list)

    def name(self, stem: str) -> str:
        return f"{stem}{next(self.serials)}"

    def inner(self, *numbers: str) -> "Scope":
        """A block's scope. It owns none of the outer guards, so it never moves one."""
        inner = copy.copy(self)
        inner.numbers, inner.guards = [*self.numbers, *numbers], []
        return inner

    def pick(self, *choices: Callable[[], str]) -> str:
        return self.random.choice(choices)()

    def variable(self) -> str:
        return self.random.choice(self.numbers)

    def literal(self) -> str:
        return str(self.random.randint(1, 5))


def constant_number(scope: Scope) -> str:
    """One that the compiler can compute, if it can the scope's variables."""
    first, second = scope.random.choices("++*|^&", k=2)
    return f"({scope.variable()} {first} {scope.literal()}) {second} {scope.variable()}"


def number(scope: Scope, depth: int = 1) -> str:
    if depth <= 0:
        borrowed = [f"{guard}.get()" for guard in scope.guards]
        return scope.random.choice([scope.variable(), scope.variable(), scope.literal(), *borrowed])

    def part() -> str:
        return number(scope, depth - scope.random.randint(1, 2))

    def arithmetic() -> str:
        return f"{operand(scope, depth - 1)} {scope.random.choice(OPERATORS)} {operand(scope, depth - 1)}"

    def method() -> str:
        name = scope.random.choice(["min", "max", "saturating_sub", "wrapping_add"])
        return f"{scope.variable()}.{name}({part()})"

    def block() -> str:
        return f"({{ let {scope.name('_held')} = guard({part()}); {temporary(scope)} + {part()} }})"

    def choice() -> str:
        arms = f"0 | 3 => {part()}, n if n > {scope.literal()} => {part()}, _ => {part()}"
        return f"(match {part()} {{ {arms} }})"

    return scope.pick(
        arithmetic,
        arithmetic,
        arithmetic,
        method,
        block,
        choice,
        lambda: f"note({part()})",
        lambda: f"{temporary(scope)} {scope.random.choice(OPERATORS)} {operand(scope, 0)}",
        lambda: f"(if {condition(scope, depth - 1)} {{ {part()} }} else {{ {part()} }})",
    )


def operand(scope: Scope, depth: int) -> str:
    return scope.pick(
        lambda: number(scope, 0),
        lambda: number(scope, depth),
        lambda: f"({number(scope, depth)})",
        lambda: temporary(scope),
        lambda: f"note({scope.variable()})",
    )


def temporary(scope: Scope) -> str:
    """A number that is read from a guard, which lives on to the end of the temporary scope."""
    return scope.random.choice(["*guard({})", "guard({}).get()"]).format(scope.variable())


def condition(scope: Scope, depth: int = 1) -> str:
    def comparison() -> str:
        return f"{operand(scope, 0)} {scope.random.choice(COMPARISONS)} {number(scope, depth)}"

    if depth <= 0:
        return comparison()
    return scope.pick(
        comparison,
        lambda: f"guard({scope.variable()}) {scope.random.choice(COMPARISONS)} guard({scope.variable()})",
        lambda: f"{condition(scope, 0)} {scope.random.choice(['&&', '||'])} {condition(scope, 0)}",
        lambda: f"!({condition(scope, 0)})",
    )
