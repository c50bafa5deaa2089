-- +goose Up

-- An erased customer keeps the row, without a name, so that the id is never used again.
CREATE TABLE customers (
    id         text COLLATE "C" PRIMARY KEY,
    name       text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    erased_at  timestamptz
);

CREATE TABLE api_keys (
    id          text COLLATE "C" PRIMARY KEY,
    hash        bytea NOT NULL UNIQUE, -- SHA-256; a key is random, so it needs no slow hash
    customer_id text COLLATE "C" REFERENCES customers, -- NULL for an admin key
    name        text NOT NULL,
    rate_limit  integer,
    created_at  timestamptz NOT NULL DEFAULT now(),
    revoked_at  timestamptz
);
CREATE INDEX ON api_keys (customer_id, id);
