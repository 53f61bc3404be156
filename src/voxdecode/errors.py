"""The error that users are meant to read."""


class InputError(ValueError):
    """A problem that the user can fix. Its message names the place, the cause and the fix."""
