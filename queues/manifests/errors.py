class InputError(Exception):
    """Input that cannot be used, located as closely as is known: file, object, field."""

    def __init__(self, problem: str, *, source: str = "", subject: str = "", field: str = "") -> None:
        super().__init__(problem)
        self.problem = problem
        self.source = source
        self.subject = subject
        self.field = field

    def __str__(self) -> str:
        return printable(": ".join(part for part in (self.source, self.subject, self.field, self.problem) if part))

    def within(self, source: str, subject: str = "") -> InputError:
        """The same error, with whatever it did not know of its place filled in."""
        return InputError(self.problem, source=self.source or source, subject=self.subject or subject, field=self.field)


def printable(text: str) -> str:
    """The input's own text must not steer a terminal, start a line of a log, or be refused by a database."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def listing(names: list[str]) -> str:
    """`a, b, c and 12 more`."""
    return ", ".join(names[:3]) + (f" and {len(names) - 3:,} more" if len(names) > 3 else "")


def refuse_unless(holds: object, field: str, problem: str) -> None:
    if not holds:
        raise InputError(problem, field=field)
