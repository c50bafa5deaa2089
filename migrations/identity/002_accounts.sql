-- +goose Up

-- A session is valid while it carries its customer's epoch.
ALTER TABLE customers ADD session_epoch bigint NOT NULL DEFAULT 1;

-- NULL unless the key is a limited admin key.
ALTER TABLE api_keys ADD scopes text[] CHECK (cardinality(scopes) > 0);
CREATE INDEX ON api_keys (id) WHERE customer_id IS NULL;

CREATE TABLE session_secret (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    secret   text NOT NULL
);

-- The customers who log in. Erasure deletes the row.
CREATE TABLE accounts (
    customer_id   text COLLATE "C" PRIMARY KEY REFERENCES customers,
    email         text COLLATE "C" NOT NULL UNIQUE, -- in lower case
    password_hash text NOT NULL,
    welcome_owed  bigint NOT NULL -- in cents, until the wallet has confirmed the deposit
);
CREATE INDEX ON accounts (customer_id) WHERE welcome_owed > 0;

-- Proof that someone reads an address's mail.
CREATE TABLE mail_tokens (
    hash        bytea PRIMARY KEY, -- SHA-256
    email       text COLLATE "C" NOT NULL,
    customer_id text COLLATE "C" REFERENCES accounts ON DELETE CASCADE, -- whose password it resets; NULL if it opens an account
    expires_at  timestamptz NOT NULL
);
CREATE INDEX ON mail_tokens (email);
CREATE INDEX ON mail_tokens (customer_id);
CREATE INDEX ON mail_tokens (expires_at);
