package notifications

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"example.com/till/internal/database"
)

const (
	maxSurveyEvery = 500 * time.Millisecond
	roundTimeout   = 15 * time.Second
	stopGrace      = time.Second // for the attempts in flight, and again for storing their results
)

// A sender works in rounds. Each stores the results that have come in and claims as much as there
// is room for, in one commit, so the busier it is, the larger its batches are.
type sender struct {
	*Service
	logger *slog.Logger
	poster poster
	lanes  lanes

	flights sync.WaitGroup
	landed  chan result
	results []result // not stored yet
}

func newSender(s *Service, logger *slog.Logger) *sender {
	return &sender{Service: s, logger: logger, poster: newPoster(s.guard, s.settings.Timeout), lanes: lanes{}, landed: make(chan result, maxFlying)}
}

func (s *sender) run(ctx context.Context) {
	attempts, abort := context.WithCancel(context.WithoutCancel(ctx))
	defer s.stop(context.WithoutCancel(ctx), abort)
	surveys := time.Tick(min(s.settings.Retry/5, maxSurveyEvery)) // for retries, ended leases and what other processes queue
	for failing := false; ; {
		survey := true
		select {
		case <-surveys:
		case <-s.queued:
		case r := <-s.landed:
			s.land(r)
			survey = false
		case <-ctx.Done():
			return
		}
		claims, err := s.round(ctx, survey)
		if len(claims) > 0 {
			s.flights.Go(func() { s.send(attempts, claims) })
		}
		if err != nil && !failing && ctx.Err() == nil {
			s.logger.Warn("webhooks are waiting", "error", err)
		}
		failing = err != nil
	}
}

func (s *sender) round(ctx context.Context, survey bool) ([]claim, error) {
	ctx, cancel := context.WithTimeout(ctx, roundTimeout)
	defer cancel()
	if survey {
		backlogs, err := s.backlogs(ctx)
		if err != nil {
			return nil, err
		}
		s.lanes.open(backlogs)
	}
	s.gather()
	offers := s.lanes.offers()
	if len(offers) == 0 && len(s.results) == 0 {
		return nil, nil
	}
	claims, err := s.exchange(ctx, s.results, offers)
	if err == nil {
		s.results = s.results[:0]
		s.lanes.takeOff(offers, claims)
	}
	return claims, err
}

func (s *sender) gather() {
	for len(s.landed) > 0 {
		s.land(<-s.landed)
	}
}

func (s *sender) land(r result) {
	s.lanes.land(r)
	s.results = append(s.results, r)
}

// send makes the attempts side by side, and ends them all within their lease.
func (s *sender) send(ctx context.Context, claims []claim) {
	ctx, cancel := context.WithTimeout(ctx, s.settings.Timeout)
	defer cancel()
	bodies, err := s.sources.Bodies(ctx, database.Column(claims, func(c *claim) Message { return c.Message }))
	if err != nil {
		s.logger.Warn("cannot put webhooks together", "error", err)
		for _, c := range claims {
			s.landed <- result{claim: c, failure: "the server could not read the order"}
		}
		return
	}
	var posting sync.WaitGroup
	for i, c := range claims {
		body := bodies[i]
		posting.Go(func() {
			answer, failure := s.poster.post(ctx, c, body)
			s.landed <- result{c, answer, failure}
		})
	}
	posting.Wait()
}

// stop stores what it can. The rest is sent again when its lease ends.
func (s *sender) stop(ctx context.Context, abort context.CancelFunc) {
	defer time.AfterFunc(stopGrace, abort).Stop()
	s.flights.Wait()
	abort()
	s.poster.close()
	if s.gather(); len(s.results) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, stopGrace)
	defer cancel()
	if _, err := s.exchange(ctx, s.results, nil); err != nil {
		s.logger.Warn("some webhooks will be sent again", "error", err)
	}
}
