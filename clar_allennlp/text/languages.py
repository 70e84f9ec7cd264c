"""Finds the language whose rules apply to a name that a user or a corpus gave."""

import re
from functools import lru_cache

_NORWEGIAN = ("no", "nn")


def is_same_language(one: str, other: str) -> bool:
    """Say whether two names mean one language, as `de`, `deu` and `de_gsd` do."""
    if _first_part(one) == _first_part(other):
        return True
    return language_code(one) == language_code(other) != "und"


def _first_part(name: str) -> str:
    return re.split("[-_]", name.lower())[0]


@lru_cache
def language_code(name: str) -> str:
    """
    Return the usual code of the language, such as `pt` for `pt_bosque`, `pt-BR` or `por`, and `zh`
    for `zho` or `cmn`. A name that is no language's gives `und`, for which general rules apply.
    """
    from langcodes import standardize_tag

    first_part = _first_part(name)
    if not re.fullmatch("[a-z]{2,3}", first_part):
        return "und"
    code = standardize_tag(first_part, macro=True).partition("-")[0]
    return "nb" if code in _NORWEGIAN else code
