"""Holds the size limits on input, and the defaults of a search.

Each limit is far above what teams have, and input beyond one is refused at once.
"""

MAX_TEXT_CHARS = 20_000
MAX_PLAN_CHARS = 100_000
"""The length of a text that is only checked."""
MAX_LABEL_CHARS = 500
"""The length of a short text, such as a name, a group or a path."""
MAX_DOCUMENT_BYTES = 2 * 1024 * 1024
MAX_IMPORT_BYTES = 100 * 1024 * 1024
MAX_IMPORT_LINES = 200_000
MAX_FILES = 20_000
MAX_MANIFEST_BYTES = 64 * 1024 * 1024
MAX_YAML_DEPTH = 100
MAX_ALIASED_NODES = 500_000
"""The number of values that YAML aliases, or Compose's `extends`, may expand to."""
MAX_TRACE_MESSAGE_BYTES = 256 * 1024 * 1024
MAX_OPERATIONS = 64
"""The number of operations on one relation, beyond which new ones are kept without their paths.

Paths that hold names would otherwise give new operations for ever.
"""
MAX_EXPRESSION_CHARS = 8192
"""The length of a guard's CEL expression."""

TOP_K, MIN_CONFIDENCE = 10, 0.25
"""How many results a search gives by default, and the lowest score that they may have."""
