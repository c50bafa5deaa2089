-- +goose Up

-- One snapshot in every 5,000 events is kept, so that a long stream's past is quick to reach. Any row may be deleted.
CREATE TABLE past_snapshots (LIKE snapshots, PRIMARY KEY (stream, version));

-- +goose StatementBegin
CREATE FUNCTION keep_snapshot() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO past_snapshots VALUES (OLD.*) ON CONFLICT DO NOTHING;
    RETURN NULL;
END $$;
-- +goose StatementEnd

CREATE TRIGGER keep_snapshot AFTER UPDATE ON snapshots
    FOR EACH ROW WHEN (NEW.version / 5000 > OLD.version / 5000) EXECUTE FUNCTION keep_snapshot();
