"""The one exception that stands for a fault the user can mend."""


class AuditError(Exception):
    """Bad input or a missing program. Entry points print the message, with no traceback."""


class OutsideDomainError(AuditError):
    """The input is sound, but not of a kind that the chosen model can judge."""
