"""The error that users are meant to read."""


class InputError(ValueError):
    """The input or the call was refused.

    The message names the file and row where there is one, the cause and the remedy.
    """
