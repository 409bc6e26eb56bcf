"""Size limits. Each is far above what teams have, and input beyond one is refused at once."""

MAX_TEXT_CHARS = 20_000
MAX_LABEL_CHARS = 500
MAX_DOCUMENT_BYTES = 2 * 1024 * 1024
MAX_IMPORT_BYTES = 100 * 1024 * 1024
MAX_IMPORT_LINES = 200_000
MAX_FILES = 20_000
