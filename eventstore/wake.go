package eventstore

import (
	"cmp"
	"context"
	"crypto/rand"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"example.com/till/internal/database"
)

const (
	wakeChannel = "events"
	notifyEvery = 25 * time.Millisecond // at most; NOTIFY takes a lock that the whole server shares
)

// Head returns the log's last position, as the database has it now.
func (s *Store) Head(ctx context.Context) (int64, error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	reach, _ := s.tail.watch()
	var head logHead
	if err := head.scan(s.pool.QueryRow(ctx, selectHead, reach.seen.Position)); err != nil {
		return 0, s.unavailable(err)
	}
	if err := s.confirm(reach.seen, head.probed); err != nil {
		return 0, err
	}
	s.tail.see(head.Mark)
	return head.Position, nil
}

// Ping returns an error unless the store can take commands.
func (s *Store) Ping(ctx context.Context) error {
	_, err := s.Head(ctx)
	return cmp.Or(s.Halted(), err)
}

// poll is the safety net under NOTIFY.
func (s *Store) poll(ctx context.Context) {
	failing := false
	for sleep(ctx, s.pollInterval) {
		_, err := s.Head(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			s.logger.Warn("cannot read the log", "error", err)
		} else if err == nil && failing {
			s.logger.Info("the log can be read again")
		}
		failing = err != nil
	}
}

// A waker tells other processes that this one has appended, and hears the same from them.
// Any of that may be lost, which costs only time.
type waker struct {
	store *Store
	self  string
}

func newWaker(s *Store) waker { return waker{s, rand.Text()} }

func (w waker) notify(ctx context.Context) {
	var sent int64
	for ctx.Err() == nil {
		reach, changed := w.store.tail.watch()
		if reach.own == sent {
			select {
			case <-changed:
			case <-ctx.Done():
			}
			continue
		}
		sent = reach.own
		w.send(ctx, sent)
		sleep(ctx, notifyEvery)
	}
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
	conn, err := pgx.ConnectConfig(ctx, w.store.pool.Config().ConnConfig)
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
