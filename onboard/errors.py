"""The one error that users are meant to see."""


class UserError(Exception):
    """A fault that the user can mend. The command prints the message as one line and exits."""
