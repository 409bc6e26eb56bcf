"""Size limits. Each is far above what teams have, and input beyond one is refused at once."""

MAX_TEXT_CHARS = 20_000
MAX_LABEL_CHARS = 500
MAX_DOCUMENT_BYTES = 2 * 1024 * 1024
MAX_IMPORT_BYTES = 100 * 1024 * 1024
MAX_IMPORT_LINES = 200_000
MAX_FILES = 20_000
MAX_MANIFEST_BYTES = 64 * 1024 * 1024
MAX_YAML_DEPTH = 100
MAX_ALIASED_NODES = 500_000
MAX_TRACE_MESSAGE_BYTES = 256 * 1024 * 1024
MAX_OPERATIONS = 64
"""For one relation. Paths that carry names would otherwise be new for ever."""
MAX_EXPRESSION_CHARS = 8192

TOP_K, MIN_CONFIDENCE = 10, 0.25
"""How many results a search gives, and how close they are, unless it is told otherwise."""
