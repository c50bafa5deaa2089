-- +goose Up

-- When a forwarder or an intake was last seen working off a backlog. Over a broker no position says
-- what a consumer has heard, so this is how to tell a message that is late from one that is lost.
ALTER TABLE checkpoints ADD COLUMN behind_at timestamptz;
