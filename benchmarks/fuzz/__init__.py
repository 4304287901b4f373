"""Coverage-guided fuzzing of the parsers. A target takes any bytes, and raises only if a parser is at fault."""
