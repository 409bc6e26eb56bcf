"""Defines the index's tables in SQLite. The index is rebuilt, so a change needs only a new VERSION."""

VERSION = 7
STATE_VERSION = 1

SCHEMA = """
-- A copy of the journal, so that unchanged files need not be read.
CREATE TABLE journal_files (name TEXT PRIMARY KEY, stamp TEXT NOT NULL, write TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE writes (
    id TEXT PRIMARY KEY, seq INTEGER NOT NULL, header BLOB NOT NULL, effect TEXT NOT NULL
) WITHOUT ROWID;
CREATE INDEX writes_by_seq ON writes (seq);
CREATE INDEX writes_waiting ON writes (id) WHERE effect = 'waiting';
CREATE TABLE events (
    write TEXT, position INTEGER, kind TEXT NOT NULL, body BLOB NOT NULL, PRIMARY KEY (write, position)
);
CREATE INDEX events_tracks ON events (write) WHERE kind IN ('Track', 'Follow');
CREATE INDEX events_of_the_system ON events (write) WHERE kind IN ('SetGuard', 'Unguard', 'Acknowledge');
CREATE TABLE subjects (entry TEXT, write TEXT, position INTEGER, PRIMARY KEY (entry, write, position))
    WITHOUT ROWID;
CREATE INDEX subjects_by_write ON subjects (write);

-- The tracked files as they were last read.
CREATE TABLE readings (ref TEXT PRIMARY KEY, stamp TEXT NOT NULL, error TEXT, documents BLOB NOT NULL);
CREATE INDEX readings_stamps ON readings (ref, stamp, error);
CREATE TABLE watched (ref TEXT PRIMARY KEY, stamp TEXT NOT NULL, names TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE documents (entry TEXT PRIMARY KEY, body BLOB NOT NULL);
CREATE TABLE ties (relation TEXT, source TEXT, target TEXT, PRIMARY KEY (source, target, relation))
    WITHOUT ROWID;
CREATE INDEX ties_by_target ON ties (target);

-- The entries and questions that replay computes from both.
CREATE TABLE entries (
    number INTEGER PRIMARY KEY, searched TEXT NOT NULL,
    id TEXT NOT NULL UNIQUE, kind TEXT NOT NULL, status TEXT NOT NULL, stands INTEGER NOT NULL,
    seq INTEGER NOT NULL, position INTEGER NOT NULL,
    group_name TEXT, name TEXT, paths TEXT, wording TEXT NOT NULL, state BLOB NOT NULL
);
CREATE INDEX entries_in_order ON entries (seq, position, id, stands);
CREATE INDEX entries_by_wording ON entries (wording);
CREATE INDEX entries_by_kind ON entries (kind, status);
CREATE INDEX entries_by_group ON entries (group_name, stands) WHERE group_name IS NOT NULL;
CREATE INDEX entries_with_paths ON entries (stands, paths) WHERE paths IS NOT NULL;
CREATE INDEX entries_by_name ON entries (name) WHERE name IS NOT NULL;
CREATE TABLE links (entry TEXT, name TEXT, PRIMARY KEY (entry, name)) WITHOUT ROWID;
CREATE TABLE questions (id TEXT PRIMARY KEY, phase TEXT NOT NULL, state BLOB NOT NULL);
CREATE INDEX questions_by_phase ON questions (phase);
CREATE TABLE asked_of (entry TEXT, question TEXT, PRIMARY KEY (entry, question)) WITHOUT ROWID;

-- Search. Terms are stemmed before they get here, and `terms.entries` counts the entries that hold each.
CREATE VIRTUAL TABLE fulltext USING fts5 (terms, tokenize = "ascii tokenchars '+#'");
CREATE TABLE terms (term TEXT PRIMARY KEY, entries INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE passages (
    id INTEGER PRIMARY KEY AUTOINCREMENT, entry INTEGER NOT NULL, hash TEXT NOT NULL, text TEXT NOT NULL
);
CREATE INDEX passages_by_entry ON passages (entry);
CREATE TABLE totals (entries INTEGER NOT NULL);
INSERT INTO totals VALUES (0);

-- Random, and new with every change.
CREATE TABLE generation (mark INTEGER NOT NULL);
INSERT INTO generation VALUES (random())
"""
