-- +goose Up

-- One row, written at the first start.
CREATE TABLE shop (
    single   boolean PRIMARY KEY DEFAULT true CHECK (single),
    currency text NOT NULL,
    id_salt  uuid NOT NULL DEFAULT gen_random_uuid() -- keeps customers from guessing each other's order ids
);

CREATE INDEX ON notes (left(value, 100)) WHERE name = 'reference';
