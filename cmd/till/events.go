package main

import (
	"bufio"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"example.com/till/eventstore"
	"example.com/till/internal/app"
	"example.com/till/internal/inspect"
)

type eventsCommand struct {
	Service string `arg:"" optional:"" default:"orders" enum:"orders,inventory,wallet,shipping,invoicing,catalog" help:"Whose log to read: ${enum}."`
	Stream  string `arg:"" optional:"" help:"Read only this stream."`

	Type    []string  `env:"-" help:"Only events of these types."`
	Prefix  string    `env:"-" help:"Only streams whose names begin with this."`
	After   int64     `env:"-" placeholder:"N" help:"Start after this position or, in one stream, this version."`
	Limit   int       `env:"-" placeholder:"N" help:"Stop after this many."`
	Follow  bool      `env:"-" short:"f" xor:"view" help:"Go on with new events until interrupted."`
	Streams bool      `env:"-" xor:"view" help:"List the streams instead."`
	State   bool      `env:"-" xor:"view" help:"Print the stream's aggregate instead."`
	Order   string    `env:"-" xor:"view" placeholder:"ID" help:"Print an order's timeline across all services instead."`
	Version int64     `env:"-" placeholder:"N" help:"With --state: as of this version."`
	At      time.Time `env:"-" placeholder:"TIME" help:"With --state: as of this time, such as 2027-01-31T18:00:00Z."`
	JSON    bool      `env:"-" help:"Print a JSON object on each line instead of a table."`

	app.Databases `embed:"" group:"Databases"`
}

func (c *eventsCommand) Validate() error {
	switch {
	case c.State && c.Stream == "":
		return errors.New("--state needs a service and a stream")
	case !c.State && (c.Version != 0 || !c.At.IsZero()):
		return errors.New("--version and --at go with --state")
	case c.Stream != "" && (c.Order != "" || c.Streams):
		return errors.New("--order and --streams take no stream")
	case c.Prefix != "" && (c.Stream != "" || c.Order != ""):
		return errors.New("--prefix goes with a whole log or --streams")
	case (len(c.Type) > 0 || c.After != 0) && (c.Streams || c.State || c.Order != ""):
		return errors.New("--type and --after go with a log or a stream")
	case min(c.After, c.Version, int64(c.Limit)) < 0:
		return errors.New("--after, --version and --limit cannot be negative")
	}
	return nil
}

func (c *eventsCommand) Run(ctx context.Context, t terminal) error {
	return app.Attach(ctx, c.Databases, t.logger, func(logs *app.Logs) error {
		p := &printer{out: bufio.NewWriter(t.out), json: c.JSON, limit: c.Limit}
		err := c.print(ctx, logs.All, p)
		if errors.Is(err, errEnough) || c.Follow && ctx.Err() != nil {
			err = nil
		}
		return errors.Join(err, p.out.Flush())
	})
}

func (c *eventsCommand) print(ctx context.Context, logs inspect.Logs, p *printer) error {
	log, err := logs.Named(c.Service)
	switch {
	case err != nil:
		return err
	case c.Order != "":
		return printTimeline(ctx, logs, strings.ToLower(c.Order), p)
	case c.Streams:
		return printStreams(ctx, log, c.Prefix, p)
	case c.State:
		state, err := log.State(ctx, c.Stream, c.Version, c.At)
		if err != nil {
			return err
		}
		return p.object(state)
	case c.Stream != "":
		return c.printStream(ctx, log, p)
	}
	return printLog(ctx, log, eventstore.Query{After: c.After, Types: c.Type, Prefix: c.Prefix, Follow: c.Follow}, p, nil)
}

// printStream reads the stream through its index, and follows it through the log.
func (c *eventsCommand) printStream(ctx context.Context, log inspect.Log, p *printer) error {
	head, err := log.Head(ctx)
	if err == nil && !c.Follow {
		_, err = log.Version(ctx, c.Stream)
	}
	version := c.After
	wanted := func(r eventstore.Record) bool {
		if r.Stream != c.Stream || r.Version <= version {
			return false
		}
		version = r.Version
		return len(c.Type) == 0 || slices.Contains(c.Type, r.Type)
	}
	for more := true; more && err == nil; {
		var records []eventstore.Record
		if records, err = log.ReadStream(ctx, c.Stream, version, 1000); err == nil {
			more, err = len(records) > 0, p.records(log, records, wanted)
		}
	}
	if err != nil || !c.Follow {
		return err
	}
	return printLog(ctx, log, eventstore.Query{After: head, Prefix: c.Stream, Follow: true}, p, wanted)
}

func printLog(ctx context.Context, log inspect.Log, q eventstore.Query, p *printer, wanted func(eventstore.Record) bool) error {
	for records, err := range log.Read(ctx, q) {
		if err == nil {
			err = p.records(log, records, wanted)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func printTimeline(ctx context.Context, logs inspect.Logs, order string, p *printer) error {
	events, err := logs.Timeline(ctx, order)
	for i := 0; i < len(events) && err == nil; i++ {
		err = p.event(events[i])
	}
	return err
}

func printStreams(ctx context.Context, log inspect.Log, prefix string, p *printer) error {
	for after := ""; ; {
		heads, err := log.Streams(ctx, prefix, after, 1000)
		if err != nil || len(heads) == 0 {
			return err
		}
		for _, h := range heads {
			if err := p.row(h, "%8v  %s\n", []any{"VERSION", "STREAM"}, h.Version, printable(h.Stream)); err != nil {
				return err
			}
			after = h.Stream
		}
	}
}
