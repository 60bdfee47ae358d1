"""Notices and errors for users. Their codes are stable, and their text is unescaped."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Notice:
    """Reports that something was dropped, imputed, inferred or sampled."""

    code: str
    text: str


class GroupfinderError(ValueError):
    """Invalid input: `problem` names the cause and `remedy` says what to do."""

    def __init__(self, code: str, problem: str, remedy: str) -> None:
        super().__init__(code, problem, remedy)
        self.code, self.problem, self.remedy = code, problem, remedy

    def __str__(self) -> str:
        return f"{self.problem} {self.remedy}"
