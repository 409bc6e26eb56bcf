-- Format 2: folders are followed, and replay gives more. No stored write changes.
CREATE INDEX ON events (write) WHERE kind IN ('Track', 'Follow');

-- Each repository's files are read again by the next command that runs on its default branch.
UPDATE repositories SET commit_id = '';

-- This mark asks for every entry to be replayed when the ledger is opened.
UPDATE generation SET mark = -1 WHERE EXISTS (SELECT FROM entries);
