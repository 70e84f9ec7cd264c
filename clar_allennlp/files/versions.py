"""Checks the version of a stored format, in the same words for every format."""

from collections.abc import Collection

from clar_allennlp.files.errors import UserError


def check_format_version(what: str, found: object, readable: int | Collection[int]) -> int:
    """
    Raises a `UserError` unless this release reads the version that a stored file declares.

    # Parameters

    what : Names the stored thing at the start of the message, such as "the alignment model".
    found : The version as it was stored, of any type, or None if there was none.
    readable : The version that this release reads, or all of them.

    # Returns

    The version, for the caller to choose a migration by.
    """
    versions = [readable] if isinstance(readable, int) else sorted(readable)
    if type(found) is not int:
        raise UserError(f"{what} has no valid format version ({found!r}); it may be damaged")
    if found in versions:
        return found
    known = " and ".join(map(str, versions))
    cause = f"{what} has format version {found}, and this release reads version {known}"
    if found > versions[-1]:
        raise UserError(f"{cause}; upgrade clar_allennlp")
    raise UserError(f"{cause}; make it again with this release")
