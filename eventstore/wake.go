package eventstore

import (
	"context"
	"crypto/rand"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"example.com/till/internal/database"
)

const (
	wakeChannel  = "events"
	listenerName = "eventstore listener " // and the waker's own id, as its connection's application_name

	// NOTIFY takes a lock that the whole server shares, so the busier the log, the rarer they are.
	pausePerEvent = time.Millisecond
	maxPause      = 25 * time.Millisecond
	// A process that found no other listening looks again after this long.
	aloneFor = 250 * time.Millisecond
)

// A waker tells other processes that this one has appended, and hears the same from them.
// Any of that may be lost, which costs only time.
type waker struct {
	store *Store
	self  string
}

func newWaker(s *Store) waker { return waker{s, rand.Text()} }

func (w waker) notify(ctx context.Context) {
	var sent int64
	var looked time.Time
	for ctx.Err() == nil {
		reach, changed := w.store.tail.watch()
		if reach.own == sent {
			select {
			case <-changed:
			case <-ctx.Done():
			}
			continue
		}
		pause := min(time.Duration(reach.own-sent)*pausePerEvent, maxPause)
		sent = reach.own
		w.send(ctx, sent)
		if time.Since(looked) >= aloneFor {
			if looked = time.Now(); w.isAlone(ctx) {
				pause = aloneFor
			}
		}
		sleep(ctx, pause)
	}
}

func (w waker) isAlone(ctx context.Context) (alone bool) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	_ = w.store.pool.QueryRow(ctx, `SELECT NOT EXISTS (SELECT FROM pg_stat_activity
		WHERE datname = current_database() AND starts_with(application_name, $1) AND application_name <> $1 || $2)`, listenerName, w.self).Scan(&alone)
	return alone
}

func (w waker) send(ctx context.Context, position int64) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	_, _ = w.store.pool.Exec(ctx, `SELECT pg_notify($1, $2)`, wakeChannel, w.self+" "+strconv.FormatInt(position, 10))
}

func (w waker) listen(ctx context.Context) {
	for ctx.Err() == nil {
		err := w.listenOnce(ctx)
		w.store.logger.Debug("not listening for wake-ups", "error", err)
		sleep(ctx, min(w.store.pollInterval, maxBackoff))
	}
}

func (w waker) listenOnce(ctx context.Context) error {
	config := w.store.pool.Config().ConnConfig
	config.RuntimeParams["application_name"] = listenerName + w.self
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	if err := database.Listen(ctx, conn, wakeChannel); err != nil {
		return err
	}
	for behind := true; ; {
		if behind { // anyone may NOTIFY, so the position is only a hint to look
			if _, err := w.store.Head(ctx); err != nil {
				return err
			}
		}
		heard, err := conn.WaitForNotification(ctx)
		if err != nil {
			return err
		}
		sender, text, _ := strings.Cut(heard.Payload, " ")
		position, _ := strconv.ParseInt(text, 10, 64)
		behind = sender != w.self && position > w.store.tail.head()
	}
}

// sleep reports whether the whole time passed before ctx ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}
