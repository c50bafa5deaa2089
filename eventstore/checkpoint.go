package eventstore

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// A checkpoint is the row that says how far a relay, a tap or a forwarder has come in a log.
type checkpoint struct {
	name, from string
	source     *Store // nil if the events come from outside Postgres
	keeper     *home
}

// newCheckpoint registers "source-to-keeper". If the source's log no longer matches it, the source is halted.
func newCheckpoint(ctx context.Context, source *Store, keeper *home) (*checkpoint, error) {
	c, err := registerCheckpoint(ctx, source.name, keeper)
	if err != nil {
		return nil, err
	}
	c.source = source
	if _, err := c.stored(ctx); err != nil && source.Halted() == nil {
		return nil, fmt.Errorf("reading the checkpoint of relay %s: %w", c.name, err)
	}
	return c, nil
}

func relayName(source, consumer string) string { return source + "-to-" + consumer }

func registerCheckpoint(ctx context.Context, from string, keeper *home) (*checkpoint, error) {
	c := &checkpoint{name: relayName(from, keeper.name), from: from, keeper: keeper}
	// ON CONFLICT alone would wait for a frozen process that has updated the row.
	const register = `INSERT INTO checkpoints (name) SELECT $1 WHERE NOT EXISTS (SELECT FROM checkpoints WHERE name = $1) ON CONFLICT DO NOTHING`
	if _, err := keeper.pool.Exec(ctx, register, c.name); err != nil {
		return nil, fmt.Errorf("registering relay %s: %w", c.name, err)
	}
	return c, nil
}

// Name returns "source-to-consumer".
func (c *checkpoint) Name() string { return c.name }

// stored reads the row, and confirms that the source's log still leads there.
func (c *checkpoint) stored(ctx context.Context) (inbox, error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	rows, _ := c.keeper.pool.Query(ctx, selectInboxes)
	inboxes, err := scanInboxes(rows)
	if err != nil {
		return inbox{}, c.keeper.unavailable(err)
	}
	in := inboxes[c.name]
	var head logHead
	if err := head.scan(c.source.pool.QueryRow(ctx, selectHead, in.Position)); err != nil {
		return inbox{}, c.source.unavailable(err)
	}
	if in.Position > 0 && head.probed != in.Hash {
		return inbox{}, c.source.halt(fmt.Sprintf("does not hold event %d as %s received it", in.Position, c.keeper.name))
	}
	return in, nil
}

// Status returns how it stands.
func (c *checkpoint) Status(ctx context.Context) (Status, error) { return c.status(ctx, 0) }

// status is told of a position that this process has passed without storing that.
func (c *checkpoint) status(ctx context.Context, passed int64) (Status, error) {
	status := Status{Name: c.name, Kind: KindRelay, Source: c.from, Consumer: c.keeper.name}
	err := c.keeper.pool.QueryRow(ctx, `
		SELECT position, paused, duplicates, (SELECT count(DISTINCT correlation_id) FROM dead_letters WHERE relay = $1)
		FROM checkpoints WHERE name = $1`, c.name).Scan(&status.Position, &status.Paused, &status.Duplicates, &status.DeadLetters)
	if err != nil {
		return status, c.keeper.unavailable(err)
	}
	status.Position = max(status.Position, passed)
	return status, c.source.measureLag(ctx, &status)
}

// SetPaused holds or releases it. Its events wait in the source's log.
func (c *checkpoint) SetPaused(ctx context.Context, paused bool) error {
	return c.keeper.execLocked(ctx, "log", `UPDATE checkpoints SET paused = $2, revision = revision + 1 WHERE name = $1`, c.name, paused)
}

// follow takes a step whenever the source's log is beyond what the last one reached.
func (c *checkpoint) follow(ctx context.Context, step func(context.Context) (reached int64, rest time.Duration, _ error)) {
	source := c.source
	outages := feed{logger: source.logger.With("relay", c.name)}
	for reached := int64(0); ; {
		if _, err := source.await(ctx, reached); err != nil {
			return
		}
		position, rest, err := step(ctx)
		switch {
		case err == nil:
			reached = position
		case errors.Is(err, errPaused):
			rest, err = source.pollInterval/4, nil
		default:
			rest = maxBackoff
		}
		if outages.report(err); !sleep(ctx, rest) {
			return
		}
	}
}
