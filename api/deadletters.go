package api

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/till/aggregates/refusal"
	"example.com/till/eventstore"
	"example.com/till/internal/broker"
	"example.com/till/internal/inspect"
)

func (g *gateway) deadLetterRoutes() {
	admin := g.section("Operations", admins)
	route(admin, "GET /dead-letters", "List the events and unreadable messages that are parked", g.listDeadLetters)
	route(admin, "POST /dead-letters/{id}/retry", "Deliver a dead letter again, then the events that wait behind it", g.retryDeadLetter)
	route(admin, "POST /dead-letters/{id}/discard", "Discard a dead letter; refused for an event, since its order would never settle", g.discardDeadLetter, 204)
}

// A letterID is "letterbox.number", since each database numbers its own dead letters.
type letterID struct {
	box    string
	number int64
}

func (l letterID) String() string { return l.box + "." + strconv.FormatInt(l.number, 10) }

func (l *letterID) UnmarshalText(written []byte) (err error) {
	box, number, _ := strings.Cut(string(written), ".")
	l.box = box
	if l.number, err = strconv.ParseInt(number, 10, 64); err != nil || l.number < 1 {
		return errCursor
	}
	return nil
}

type deadLetterView struct {
	ID           string        `json:"id"`
	Subscription string        `json:"subscription"`
	Event        inspect.Event `json:"event"`
	Error        string        `json:"error"`
	Waiting      int           `json:"waiting" doc:"Later events of its correlation id that are held behind it"`
	ParkedAt     time.Time     `json:"parked_at"`
}

// A letterbox has dead letters: a relay, or a consumer's unreadable messages.
type letterbox interface {
	Name() string
	Source() string
	DeadLetters(ctx context.Context, after int64, limit int) ([]eventstore.DeadLetter, error)
	Retry(ctx context.Context, id int64) error
}

func (g *gateway) letterboxes() (all []letterbox) {
	for _, relay := range g.Relays {
		all = append(all, relay)
	}
	for _, unreadable := range g.Unreadable {
		all = append(all, unreadable)
	}
	return all
}

// listDeadLetters goes through the letterboxes in turn.
func (g *gateway) listDeadLetters(ctx context.Context, in *Paged[letterID]) (*reply[list[deadLetterView]], error) {
	var views []deadLetterView
	first, after := max(g.letterboxIndex(in.After.box), 0), in.After.number
	for _, box := range g.letterboxes()[first:] {
		letters, err := box.DeadLetters(ctx, after, in.fetch()-len(views))
		if err != nil {
			return nil, err
		}
		for _, l := range letters {
			id := letterID{box.Name(), l.ID}
			views = append(views, deadLetterView{id.String(), id.box, inspect.Show(box.Source(), l.Record), l.Error, l.Waiting, l.ParkedAt})
		}
		after = 0
	}
	return answer(listOf(views, in.Limit, func(v deadLetterView) deadLetterView { return v }, func(v deadLetterView) string { return v.ID }), nil)
}

func (g *gateway) letterboxIndex(name string) int {
	return slices.IndexFunc(g.letterboxes(), func(box letterbox) bool { return box.Name() == name })
}

type ofDeadLetter struct {
	ID text `path:"id" example:"orders-to-wallet.1"`
}

// findDeadLetter returns the letterbox that has the dead letter, and its number there.
func (g *gateway) findDeadLetter(ctx context.Context, written text) (letterbox, int64, error) {
	var id letterID
	unreadable := id.UnmarshalText([]byte(written))
	if i := g.letterboxIndex(id.box); i >= 0 && unreadable == nil {
		box := g.letterboxes()[i]
		letters, err := box.DeadLetters(ctx, id.number-1, 1)
		if err != nil || len(letters) == 1 && letters[0].ID == id.number {
			return box, id.number, err
		}
	}
	return nil, 0, refusal.New(refusal.NotFound, "there is no dead letter %q", written)
}

type retriedView struct {
	ID     string `json:"id"`
	Status string `json:"status" enum:"delivered"`
}

func (g *gateway) retryDeadLetter(ctx context.Context, in *ofDeadLetter) (*reply[retriedView], error) {
	box, number, err := g.findDeadLetter(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	switch err = box.Retry(ctx, number); {
	case errors.Is(err, eventstore.ErrNoDeadLetter): // another retry has just delivered it
		err = nil
	case errors.Is(err, eventstore.ErrFailedAgain):
		err = refusal.New(failedAgain, "the event, or one behind it, failed again; the list of dead letters has the cause")
	}
	return answer(retriedView{string(in.ID), "delivered"}, err)
}

func (g *gateway) discardDeadLetter(ctx context.Context, in *ofDeadLetter) (*nothing, error) {
	box, number, err := g.findDeadLetter(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	if unreadable, ok := box.(broker.Unreadable); ok {
		return nil, unreadable.Discard(ctx, number)
	}
	return nil, refusal.New(notDiscardable, "an event cannot be discarded, or its order would never settle: mend the cause and retry it")
}
