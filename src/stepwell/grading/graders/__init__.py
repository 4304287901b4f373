"""The built-in graders, and the registry that finds any grader by name.

A wrong response gives a `Result` whose feedback does not reveal the answer. An answer or a
parameter that cannot be used is the author's mistake, and raises `UsageError`.
"""

from stepwell.grading.graders.finding import Grader, find_grader, graders
from stepwell.grading.graders.numbers import numeric
from stepwell.grading.graders.sets import set_equivalence, set_preview
from stepwell.grading.graders.structure import json_match
from stepwell.grading.graders.text import exact, regex

__all__ = [
    "Grader",
    "exact",
    "find_grader",
    "graders",
    "json_match",
    "numeric",
    "regex",
    "set_equivalence",
    "set_preview",
]
