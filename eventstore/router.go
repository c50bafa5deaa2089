package eventstore

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"math"
	"strconv"
	"time"

	"github.com/ThreeDotsLabs/watermill"
	wsql "github.com/ThreeDotsLabs/watermill-sql/v4/pkg/sql"
	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/ThreeDotsLabs/watermill/message/router/middleware"
)

const (
	firstBackoff = 20 * time.Millisecond
	maxBackoff   = time.Second
)

// RunRelays runs the relays as handlers of one Watermill router until ctx ends.
// An outage of either side is retried for ever.
func RunRelays(ctx context.Context, logger *slog.Logger, relays ...*Relay) error {
	if len(relays) == 0 {
		<-ctx.Done()
		return nil
	}
	router, err := message.NewRouter(message.RouterConfig{}, watermill.NopLogger{})
	if err != nil {
		return err
	}
	router.AddMiddleware(middleware.Retry{
		MaxRetries: math.MaxInt32, InitialInterval: firstBackoff, MaxInterval: maxBackoff, Multiplier: 2, RandomizationFactor: 0.2,
	}.Middleware)
	for _, r := range relays {
		f := &feed{relay: r, logger: logger.With("relay", r.name)}
		subscriber, err := wsql.NewSubscriber(f, wsql.SubscriberConfig{
			SchemaAdapter: logSchema{}, OffsetsAdapter: noOffsets{}, BackoffManager: f,
			AckDeadline:    new(time.Duration), // none, or a slow batch would be redelivered beside itself
			ResendInterval: firstBackoff,
		}, watermill.NopLogger{})
		if err != nil {
			return err
		}
		router.AddConsumerHandler(r.name, "events", subscriber, f.handle)
	}
	return router.Run(ctx)
}

// A feed is the database as a watermill-sql subscriber sees it: each query blocks until the relay
// has a stretch of the log, and returns that as one row. It takes no lock and no transaction.
type feed struct {
	relay   *Relay
	logger  *slog.Logger
	backoff time.Duration
	failing bool
}

func (f *feed) handle(msg *message.Message) error {
	tx, _ := wsql.TxFromContext(msg.Context())
	err := f.relay.handle(tx.(*reading).stretch)
	f.report(err)
	return err
}

// report logs the start and the end of an outage, not every try.
func (f *feed) report(err error) {
	if errors.Is(err, context.Canceled) {
		return
	}
	if err != nil && !f.failing {
		f.logger.Warn("the relay is waiting", "error", err)
	} else if err == nil && f.failing {
		f.logger.Info("the relay is moving again")
	}
	f.failing = err != nil
}

// HandleError backs off from a source that cannot be read.
func (f *feed) HandleError(_ watermill.LoggerAdapter, _ bool, err error) time.Duration {
	if err == nil {
		f.backoff = 0
		return 0
	}
	f.report(err)
	f.backoff = min(max(2*f.backoff, firstBackoff), maxBackoff)
	return f.backoff
}

func (f *feed) BeginTx(context.Context, *sql.TxOptions) (wsql.Tx, error) {
	return &reading{feed: f}, nil
}

// ExecContext receives the subscriber's acknowledgement, which the checkpoint has made needless.
func (*feed) ExecContext(context.Context, string, ...any) (wsql.Result, error) {
	return wsql.PgxResult{}, nil
}

func (*feed) QueryContext(context.Context, string, ...any) (wsql.Rows, error) {
	return nil, errors.ErrUnsupported
}

// A reading is one round of the subscriber: its transaction and its single row.
// The handler finds it in the message's context, so that events are not encoded a second time.
type reading struct {
	*feed
	stretch stretch
	taken   bool
}

func (r *reading) QueryContext(ctx context.Context, _ string, _ ...any) (_ wsql.Rows, err error) {
	r.stretch, err = r.relay.next(ctx)
	return r, err
}

func (r *reading) Next() bool {
	first := !r.taken
	r.taken = true
	return first
}

func (r *reading) Scan(into ...any) error {
	*into[0].(*int64) = r.stretch.to.Position
	return nil
}

func (*reading) Close() error    { return nil }
func (*reading) Commit() error   { return nil }
func (*reading) Rollback() error { return nil }

// logSchema turns a reading into a message. It leaves out what only publishers call.
type logSchema struct{ wsql.SchemaAdapter }

func (logSchema) SubscribeIsolationLevel() sql.IsolationLevel { return sql.LevelDefault }

func (logSchema) SelectQuery(wsql.SelectQueryParams) (wsql.Query, error) { return wsql.Query{}, nil }

func (logSchema) UnmarshalMessage(params wsql.UnmarshalMessageParams) (row wsql.Row, err error) {
	err = params.Row.Scan(&row.Offset)
	row.Msg = message.NewMessage(strconv.FormatInt(row.Offset, 10), nil)
	return row, err
}

// noOffsets keeps nothing in the source: the checkpoint is in the consumer's database.
type noOffsets struct{ wsql.OffsetsAdapter }

func (noOffsets) BeforeSubscribingQueries(wsql.BeforeSubscribingQueriesParams) ([]wsql.Query, error) {
	return nil, nil
}

func (noOffsets) ConsumedMessageQuery(wsql.ConsumedMessageQueryParams) (wsql.Query, error) {
	return wsql.Query{}, nil
}

func (noOffsets) AckMessageQuery(wsql.AckMessageQueryParams) (wsql.Query, error) {
	return wsql.Query{}, nil
}
