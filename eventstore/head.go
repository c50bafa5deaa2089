package eventstore

import (
	"cmp"
	"context"
	"time"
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

// poll is the safety net under NOTIFY. It keeps to the clock, so that an idle process wakes once for all its stores.
func (s *Store) poll(ctx context.Context) {
	failing := false
	for sleep(ctx, s.pollInterval-time.Duration(time.Now().UnixNano())%s.pollInterval) {
		_, err := s.Head(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			s.logger.Warn("cannot read the log", "error", err)
		} else if err == nil && failing {
			s.logger.Info("the log can be read again")
		}
		failing = err != nil
	}
}
