-- +goose Up

-- One row: a copy of the currency that orders has fixed, so that invoicing can run without that database.
CREATE TABLE shop (
    single   boolean PRIMARY KEY DEFAULT true CHECK (single),
    currency text NOT NULL
);
