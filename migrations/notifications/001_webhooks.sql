-- +goose Up

CREATE TABLE endpoints (
    id               text COLLATE "C" PRIMARY KEY,
    owner            text COLLATE "C" NOT NULL, -- a customer, or '' for the shop
    url              text NOT NULL,
    topics           text[] NOT NULL,
    secret           text NOT NULL, -- as it is, because signing needs it
    old_secret       text,
    old_secret_until timestamptz,
    orders_after     bigint NOT NULL, -- the heads of the logs at registration; older events are not sent
    shipping_after   bigint NOT NULL,
    disabled         boolean NOT NULL DEFAULT false,
    created_at       timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON endpoints (owner);

-- A delivery only names its message, which is put together when it is sent, so it holds nothing to erase.
-- There is no foreign key: deleting an endpoint must not wait for millions of rows, which are pruned in time.
CREATE TABLE deliveries (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    endpoint_id  text COLLATE "C" NOT NULL,
    topic        text NOT NULL,
    order_id     text NOT NULL,
    version      bigint NOT NULL,
    occurred_at  timestamptz NOT NULL,
    created_at   timestamptz NOT NULL DEFAULT now(),
    due_at       timestamptz DEFAULT now(), -- the next attempt or the end of a lease; NULL once delivered or given up
    attempts     integer NOT NULL DEFAULT 0,
    attempted_at timestamptz,
    answer       integer NOT NULL DEFAULT 0, -- the HTTP status of the last finished attempt, if it got one
    failure      text NOT NULL DEFAULT ''    -- why that attempt failed
);
CREATE INDEX ON deliveries (endpoint_id, id);
CREATE INDEX ON deliveries (endpoint_id, due_at) WHERE due_at IS NOT NULL;
