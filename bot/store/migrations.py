"""Step n takes the database from version n to n + 1. Never edit a step that has shipped."""

MIGRATIONS = (
    """
    CREATE TABLE servers (
        id INTEGER PRIMARY KEY,
        tuning TEXT,
        model TEXT,
        seen REAL NOT NULL DEFAULT (strftime('%s'))
    );
    CREATE TABLE practice_channels (
        id INTEGER PRIMARY KEY,
        server_id INTEGER NOT NULL REFERENCES servers ON DELETE CASCADE,
        mode TEXT NOT NULL
    );
    CREATE INDEX practice_channels_by_server ON practice_channels (server_id);
    CREATE TABLE opt_outs (member_id INTEGER PRIMARY KEY);
    CREATE TABLE results (
        id TEXT PRIMARY KEY,
        root_id TEXT NOT NULL,
        owner_id INTEGER NOT NULL,
        player_id INTEGER NOT NULL,
        server_id INTEGER REFERENCES servers ON DELETE CASCADE,
        attachment_id INTEGER NOT NULL,
        clip_id INTEGER,
        clip_channel_id INTEGER,
        clip_parent_id INTEGER,
        reply_id INTEGER,
        reply_channel_id INTEGER,
        title TEXT NOT NULL,
        created REAL NOT NULL,
        expires REAL,
        transcription BLOB NOT NULL,
        original BLOB
    );
    CREATE INDEX results_by_root ON results (root_id);
    CREATE INDEX results_by_owner ON results (owner_id);
    CREATE INDEX results_by_player ON results (player_id);
    CREATE INDEX results_by_server ON results (server_id);
    CREATE INDEX results_by_clip ON results (clip_id);
    CREATE INDEX results_by_reply ON results (reply_id);
    CREATE INDEX results_by_expiry ON results (expires);
    """,
    """
    ALTER TABLE results ADD COLUMN source_id INTEGER;
    ALTER TABLE results ADD COLUMN source_channel_id INTEGER;
    ALTER TABLE results ADD COLUMN source_player_id INTEGER;
    ALTER TABLE results ADD COLUMN source_attachment_id INTEGER;
    ALTER TABLE results ADD COLUMN unasked INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE results ADD COLUMN pending INTEGER NOT NULL DEFAULT 0;
    CREATE INDEX results_by_clip_channel ON results (clip_channel_id);
    CREATE INDEX results_by_clip_parent ON results (clip_parent_id);
    CREATE INDEX results_by_source_channel ON results (source_channel_id);
    CREATE INDEX results_by_source ON results (source_id);
    CREATE INDEX results_by_source_player ON results (source_player_id);

    CREATE TABLE replies (
        id INTEGER PRIMARY KEY,
        channel_id INTEGER NOT NULL,
        server_id INTEGER,
        reachable INTEGER NOT NULL,
        result_id TEXT NOT NULL REFERENCES results ON DELETE CASCADE,
        stale INTEGER NOT NULL DEFAULT 0
    );
    CREATE INDEX replies_by_result ON replies (result_id);
    CREATE INDEX replies_by_channel ON replies (channel_id);
    CREATE INDEX stale_replies ON replies (stale) WHERE stale;
    INSERT INTO replies (id, channel_id, server_id, reachable, result_id)
        SELECT reply_id, reply_channel_id, server_id, true, id FROM results WHERE reply_id NOT NULL;
    DROP INDEX results_by_reply;
    ALTER TABLE results DROP COLUMN reply_id;
    ALTER TABLE results DROP COLUMN reply_channel_id;

    -- Version 1 took a user install's server for one that the bot had joined. Such a row has no
    -- settings, and was never seen again after the tab that made it.
    UPDATE results SET server_id = NULL WHERE server_id IN (
        SELECT servers.id FROM servers JOIN results AS tab ON tab.server_id = servers.id
        WHERE abs(tab.created - seen) < 2 AND tuning IS NULL AND model IS NULL
            AND servers.id NOT IN (SELECT server_id FROM practice_channels)
    );
    UPDATE replies SET reachable = false
        WHERE server_id NOT NULL AND result_id IN (SELECT id FROM results WHERE server_id IS NULL);

    ALTER TABLE servers ADD COLUMN instrument TEXT;
    CREATE TABLE members (id INTEGER PRIMARY KEY, instrument TEXT NOT NULL, tuning TEXT);

    CREATE TABLE owed_deletions (
        id INTEGER PRIMARY KEY,
        channel_id INTEGER NOT NULL,
        server_id INTEGER,
        reachable INTEGER NOT NULL,
        owner_id INTEGER,
        player_id INTEGER,
        source_player_id INTEGER,
        attempts INTEGER NOT NULL DEFAULT 0,
        due REAL NOT NULL DEFAULT 0
    );
    CREATE TRIGGER owe_deletions BEFORE DELETE ON results BEGIN
        INSERT OR IGNORE INTO owed_deletions
            (id, channel_id, server_id, reachable, owner_id, player_id, source_player_id)
        SELECT id, channel_id, server_id, reachable,
            old.owner_id, old.player_id, old.source_player_id
        FROM replies WHERE result_id = old.id;
    END;
    CREATE TRIGGER mark_replies_stale AFTER UPDATE OF transcription, expires ON results BEGIN
        UPDATE replies SET stale = true WHERE result_id = new.id;
    END;

    ALTER TABLE servers ADD COLUMN teacher_role_id INTEGER;
    ALTER TABLE results ADD COLUMN reference_id TEXT REFERENCES results ON DELETE CASCADE;
    ALTER TABLE results ADD COLUMN exercise_channel_id INTEGER;
    ALTER TABLE results ADD COLUMN exercise_parent_id INTEGER;
    ALTER TABLE results ADD COLUMN target_tempo REAL;
    CREATE INDEX results_by_reference ON results (reference_id);
    CREATE INDEX results_by_exercise_channel ON results (exercise_channel_id);
    CREATE INDEX results_by_exercise_parent ON results (exercise_parent_id);
    CREATE TABLE scores (
        result_id TEXT PRIMARY KEY REFERENCES results ON DELETE CASCADE,
        shared INTEGER NOT NULL,
        accuracy REAL NOT NULL,
        coverage REAL NOT NULL,
        tempo REAL,
        bar_count INTEGER NOT NULL,
        mistakes TEXT NOT NULL
    );
    """,
)
