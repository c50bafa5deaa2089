-- +goose Up

-- The log. Writers assign positions, so that they are gapless and in commit order.
CREATE TABLE events (
    position       bigint PRIMARY KEY,
    version        bigint NOT NULL,
    recorded_at    timestamptz NOT NULL,
    schema_version smallint NOT NULL,
    stream         text COLLATE "C" NOT NULL,
    type           text NOT NULL,
    correlation_id text NOT NULL,
    causation_id   text NOT NULL,
    request_id     text NOT NULL,
    actor          text NOT NULL,
    hash           bytea NOT NULL,
    data           json NOT NULL, -- not jsonb, because the hash covers these very bytes
    UNIQUE (stream, version)
);

-- +goose StatementBegin
CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION 'events are append-only: % is refused', TG_OP;
END $$;
-- +goose StatementEnd

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON events
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();

-- One row: whose log this is, and the time before which no event may be recorded any more.
CREATE TABLE log (name text, sealed_until timestamptz NOT NULL);
INSERT INTO log VALUES (NULL, 'epoch');

-- The folded state of long streams. Any row may be deleted.
CREATE TABLE snapshots (
    stream   text COLLATE "C" PRIMARY KEY,
    version  bigint NOT NULL,
    revision integer NOT NULL,
    state    text NOT NULL
);

-- What must not be in an event because it may have to be erased.
CREATE TABLE notes (
    stream text COLLATE "C" NOT NULL,
    name   text COLLATE "C" NOT NULL,
    owner  text COLLATE "C" NOT NULL,
    value  text NOT NULL,
    PRIMARY KEY (stream, name)
);
CREATE INDEX ON notes (owner);

CREATE TABLE erased_owners (owner text COLLATE "C" PRIMARY KEY);

-- How far each relay into this database has come in its source's log.
CREATE TABLE checkpoints (
    name       text PRIMARY KEY,
    position   bigint NOT NULL DEFAULT 0,
    hash       bytea NOT NULL DEFAULT '',
    revision   bigint NOT NULL DEFAULT 0, -- raised by every change; what writers compare and set
    duplicates bigint NOT NULL DEFAULT 0,
    paused     boolean NOT NULL DEFAULT false
);

-- Relayed events that failed, and the later events of their correlation id, which have no error.
CREATE TABLE dead_letters (
    id             bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    relay          text NOT NULL REFERENCES checkpoints,
    correlation_id text NOT NULL,
    record         text NOT NULL,
    error          text NOT NULL,
    parked_at      timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON dead_letters (relay, correlation_id, id);

-- How far each read model has come in this database's log.
CREATE TABLE projections (
    name     text PRIMARY KEY,
    version  integer NOT NULL,
    position bigint NOT NULL DEFAULT 0,
    paused   boolean NOT NULL DEFAULT false
);

-- Read models that are being rebuilt, or whose last rebuild was killed or failed.
CREATE TABLE rebuilds (
    name     text PRIMARY KEY,
    scratch  text NOT NULL, -- the schema that holds the new table
    position bigint NOT NULL DEFAULT 0,
    error    text NOT NULL DEFAULT ''
);

-- The right to rebuild a read model lasts until the transaction that claims it ends.
CREATE FUNCTION claim_rebuild(name text) RETURNS boolean LANGUAGE sql
    RETURN pg_try_advisory_xact_lock(1953066093, hashtext(name));

CREATE FUNCTION is_rebuilding(name text) RETURNS boolean LANGUAGE sql
    RETURN EXISTS (SELECT FROM pg_locks l JOIN pg_database d ON d.oid = l.database
                   WHERE l.locktype = 'advisory' AND l.granted AND l.classid = 1953066093
                     AND l.objid = hashtext(name)::oid AND d.datname = current_database());

-- Takes a named lock until the transaction ends. A holder that has waited on its client for
-- seconds belongs to a frozen process. Postgres's own timeouts can miss it, so it is ended here.
-- +goose StatementBegin
CREATE FUNCTION take_lock(name text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    space CONSTANT integer := 1953066092; -- "till"
    usual text;
BEGIN
    IF pg_try_advisory_xact_lock(space, hashtext(name)) THEN
        RETURN;
    END IF;
    usual := current_setting('lock_timeout');
    PERFORM set_config('lock_timeout', '1s', true);
    LOOP
        BEGIN
            PERFORM pg_advisory_xact_lock(space, hashtext(name));
            EXIT;
        EXCEPTION WHEN lock_not_available THEN
            PERFORM pg_stat_clear_snapshot();
            PERFORM pg_terminate_backend(a.pid)
            FROM pg_locks l JOIN pg_stat_activity a USING (pid)
            WHERE l.locktype = 'advisory' AND l.granted AND l.classid = space AND l.objid = hashtext(name)::oid
              AND a.datname = current_database() AND a.wait_event_type = 'Client'
              AND a.state_change < clock_timestamp() - interval '3 seconds';
        END;
    END LOOP;
    PERFORM set_config('lock_timeout', usual, true);
END $$;
-- +goose StatementEnd

-- Stores a batch if all that it was decided on still holds. Otherwise it stores nothing, and says
-- what did not: 'conflict' for the head or a checkpoint, 'not new' for a stream that was taken to be.
-- +goose StatementBegin
CREATE FUNCTION append_batch(
    head bigint, head_hash bytea, new_streams text[], at timestamptz,
    versions bigint[], schema_versions smallint[], streams text[], types text[], correlation_ids text[],
    causation_ids text[], request_ids text[], actors text[], hashes bytea[], payloads json[],
    relays text[], relay_revisions bigint[], relay_positions bigint[], relay_hashes bytea[], relay_duplicates bigint[],
    extras json
) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    IF NOT pg_try_advisory_xact_lock(1953066092, hashtext('log')) THEN -- take_lock's first step, without the call
        PERFORM take_lock('log');
    END IF;
    IF current_setting('synchronous_commit') = 'off' THEN
        PERFORM set_config('synchronous_commit', 'on', true);
    END IF;
    IF coalesce((SELECT e.position <> head OR e.hash <> head_hash FROM events e ORDER BY e.position DESC LIMIT 1), head > 0)
       OR at < (SELECT sealed_until FROM log) THEN
        RETURN 'conflict';
    END IF;
    IF cardinality(new_streams) > 0 THEN
        IF EXISTS (SELECT FROM events WHERE stream = ANY (new_streams)) THEN
            RETURN 'not new';
        END IF;
    END IF;

    -- The first checkpoint is compared as it is set; the others beforehand, so that nothing needs undoing.
    FOR i IN 2 .. cardinality(relays) LOOP
        IF NOT EXISTS (SELECT FROM checkpoints WHERE name = relays[i] AND revision = relay_revisions[i]) THEN
            RETURN 'conflict';
        END IF;
    END LOOP;
    FOR i IN 1 .. cardinality(relays) LOOP
        UPDATE checkpoints
        SET position = relay_positions[i], hash = relay_hashes[i], revision = revision + 1, duplicates = duplicates + relay_duplicates[i]
        WHERE name = relays[i] AND (i > 1 OR revision = relay_revisions[i]);
        IF NOT FOUND THEN
            RETURN 'conflict';
        END IF;
    END LOOP;

    IF cardinality(versions) > 0 THEN
        INSERT INTO events
        SELECT head + generate_series(1, cardinality(versions)), unnest(versions), at, unnest(schema_versions),
               unnest(streams), unnest(types), unnest(correlation_ids), unnest(causation_ids), unnest(request_ids),
               unnest(actors), unnest(hashes), unnest(payloads);
    END IF;

    IF extras -> 'snapshots' IS NOT NULL THEN
        INSERT INTO snapshots SELECT * FROM json_populate_recordset(NULL::snapshots, extras -> 'snapshots')
        ON CONFLICT (stream) DO UPDATE SET version = excluded.version, revision = excluded.revision, state = excluded.state;
    END IF;
    IF extras -> 'notes' IS NOT NULL THEN
        INSERT INTO notes SELECT n.* FROM json_populate_recordset(NULL::notes, extras -> 'notes') n
        WHERE NOT EXISTS (SELECT FROM erased_owners e WHERE e.owner = n.owner)
        ON CONFLICT DO NOTHING;
    END IF;
    IF extras -> 'parked' IS NOT NULL THEN
        INSERT INTO dead_letters (relay, correlation_id, record, error)
        SELECT relay, correlation_id, record, error FROM json_populate_recordset(NULL::dead_letters, extras -> 'parked');
    END IF;
    FOR i IN 0 .. coalesce(json_array_length(extras -> 'unparked'), 0) - 1 LOOP
        DELETE FROM dead_letters WHERE id = (extras -> 'unparked' ->> i)::bigint;
        IF NOT FOUND THEN
            RAISE no_data_found USING MESSAGE = 'the dead letter has been retried already';
        END IF;
    END LOOP;
    RETURN 'stored';
END $$;
-- +goose StatementEnd
