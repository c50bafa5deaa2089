package api

import (
	"context"
	"io"

	"example.com/till/eventstore"
	"example.com/till/internal/inspect"
)

const (
	// A page of a filtered log looks at no more positions than this, so it may be short or empty and still have a next.
	maxScan     = 4096
	eventsBatch = 256
)

func (g *gateway) inspectionRoutes() {
	admin := g.section("Inspection", admins)
	route(admin, "GET /services/{service}/streams", "List a service's streams by name", g.listStreams)
	route(admin, "GET /services/{service}/streams/{stream}", "Read a stream", g.readStream)
	route(admin, "GET /services/{service}/streams/{stream}/state", "Get an aggregate as of a version or time", g.getState)
	route(admin, "GET /services/{service}/events", "Read a service's log, or follow it", g.readLog).alsoAs(eventStreamType)
	route(admin, "GET /orders/{id}/timeline", "List an order's events in every database, in causal order", g.getTimeline)
	route(g.section("Orders", owners), "GET /orders/{id}/updates", "Follow an order until it is settled", g.followOrder, 200, 204).alsoAs(eventStreamType)
}

// OfService is part of every request about one service's log.
type OfService struct {
	Service text `path:"service" example:"orders"`
}

// OfStream is part of every request about one stream.
type OfStream struct {
	OfService
	Stream text `path:"stream" maxLength:"1024"`
}

type listStreams struct {
	OfService
	Paged[keyCursor]
	Prefix text `query:"prefix"`
}

type streamView struct {
	Stream  string `json:"stream"`
	Version int64  `json:"version"`
}

func (g *gateway) listStreams(ctx context.Context, in *listStreams) (*reply[list[streamView]], error) {
	log, err := g.Logs.Named(string(in.Service))
	if err != nil {
		return nil, err
	}
	heads, err := log.Streams(ctx, string(in.Prefix), in.After.key, in.fetch())
	return answer(listOf(heads, in.Limit,
		func(h eventstore.StreamHead) streamView { return streamView(h) },
		func(h eventstore.StreamHead) string { return afterKey(h.Stream) }), err)
}

type readStream struct {
	OfStream
	Paged[positionCursor]
}

func (g *gateway) readStream(ctx context.Context, in *readStream) (*reply[list[inspect.Event]], error) {
	log, err := g.Logs.Named(string(in.Service))
	if err != nil {
		return nil, err
	}
	stream := string(in.Stream)
	last, err := log.Version(ctx, stream)
	if err != nil {
		return nil, err
	}
	records, err := log.ReadStream(ctx, stream, in.After.position, in.Limit)
	page := eventsOf(log, records)
	if n := len(records); n > 0 && records[n-1].Version < last {
		page.Next = new(afterPosition(records[n-1].Version))
	}
	return answer(page, err)
}

func eventsOf(log inspect.Log, records []eventstore.Record) list[inspect.Event] {
	return listOf(records, len(records), func(r eventstore.Record) inspect.Event { return inspect.Show(log.Name(), r) }, nil)
}

type getState struct {
	OfStream
	Version int64   `query:"version" minimum:"1"`
	At      instant `query:"at"`
}

func (g *gateway) getState(ctx context.Context, in *getState) (*reply[inspect.State], error) {
	log, err := g.Logs.Named(string(in.Service))
	if err != nil {
		return nil, err
	}
	return answer(log.State(ctx, string(in.Stream), in.Version, in.At.time))
}

type readLog struct {
	OfService
	Paged[positionCursor]
	Negotiated
	Resumed
	Types  []string `query:"type,explode" maxItems:"50" doc:"Any of these; repeat it, or separate with commas"`
	Prefix text     `query:"prefix" doc:"Of the stream's name"`
}

func (g *gateway) readLog(ctx context.Context, in *readLog) (*reply[list[inspect.Event]], error) {
	log, err := g.Logs.Named(string(in.Service))
	if err != nil {
		return nil, err
	}
	types, err := splitAtCommas("type", in.Types)
	if err != nil {
		return nil, err
	}
	head, err := log.Head(ctx)
	if err != nil {
		return nil, err
	}
	q := eventstore.Query{After: max(in.After.position, in.LastEventID.position), Types: types, Prefix: string(in.Prefix)}
	if in.wants(eventStreamType) {
		return nil, g.followLog(ctx, log, q)
	}
	q.After = min(q.After, head)
	q.Through, q.Batch = q.After+maxScan, in.Limit
	records, through, err := firstRecords(ctx, log, q)
	page := eventsOf(log, records)
	if through < head {
		page.Next = new(afterPosition(through))
	}
	return answer(page, err)
}

// firstRecords returns up to q.Batch records, and the position up to which they are all that q selects.
func firstRecords(ctx context.Context, log inspect.Log, q eventstore.Query) (found []eventstore.Record, through int64, _ error) {
	bytes := 0
	for records, err := range log.Read(ctx, q) {
		if err != nil {
			return nil, 0, err
		}
		for _, r := range records {
			if found, bytes = append(found, r), bytes+len(r.Data); len(found) == q.Batch || bytes > maxPageBytes {
				return found, r.Position, nil
			}
		}
	}
	return found, q.Through, nil
}

func (g *gateway) followLog(ctx context.Context, log inspect.Log, q eventstore.Query) error {
	q.Follow, q.Batch = true, eventsBatch
	return g.sendEvents(ctx, func(ctx context.Context, w io.Writer) error {
		for records, err := range log.Read(ctx, q) {
			var events []byte
			for i := 0; i < len(records) && err == nil; i++ {
				events, err = appendEvent(events, records[i].Position, inspect.Show(log.Name(), records[i]))
			}
			if err == nil {
				_, err = w.Write(events)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func (g *gateway) getTimeline(ctx context.Context, in *OfOrder) (*reply[list[inspect.Event]], error) {
	events, err := g.Logs.Timeline(ctx, string(in.ID))
	return answer(list[inspect.Event]{Items: events}, err)
}
