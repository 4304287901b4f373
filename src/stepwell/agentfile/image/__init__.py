"""From an agentfile to a container image. docs/images.md is the manual."""
