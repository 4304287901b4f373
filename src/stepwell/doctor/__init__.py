"""Why models misuse tools. docs/doctor.md is the manual."""

from stepwell.doctor.examine import examine
from stepwell.doctor.report import Finding, Report, ToolUse
from stepwell.doctor.rewrites import ParameterRewrite, Rewrite

__all__ = ["Finding", "ParameterRewrite", "Report", "Rewrite", "ToolUse", "examine"]
