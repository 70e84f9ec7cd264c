"""The error that the user can mend. It lives in the lowest layer, so that all may raise it."""


class UserError(ValueError):
    """A mistake in the input, the options or the installation, and not in this package."""
