package main

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"example.com/till/eventstore"
	"example.com/till/internal/app"
)

type verifyCommand struct {
	Head []keptHead `env:"-" placeholder:"SERVICE:POSITION:HASH" help:"A head that an earlier run printed, which its log must still hold."`

	app.Databases `embed:"" group:"Databases"`
}

// A keptHead is a log's head in the form that is printed for keeping elsewhere.
type keptHead struct {
	service string
	mark    eventstore.Mark
}

func (h keptHead) String() string {
	return fmt.Sprintf("%s:%d:%v", h.service, h.mark.Position, h.mark.Hash)
}

func (h *keptHead) UnmarshalText(text []byte) error {
	service, rest, _ := strings.Cut(string(text), ":")
	digits, written, _ := strings.Cut(rest, ":")
	position, err := strconv.ParseInt(digits, 10, 64)
	hash, unreadable := hex.DecodeString(written)
	if err != nil || unreadable != nil || position < 0 || len(hash) != len(h.mark.Hash) {
		return errors.New("write a head as \"till verify\" printed it: service:position:hash")
	}
	*h = keptHead{service, eventstore.Mark{Position: position, Hash: eventstore.Hash(hash)}}
	return nil
}

// Run prints the head of each log that is whole, and goes on past one that is not.
func (c *verifyCommand) Run(ctx context.Context, t terminal) error {
	return app.Attach(ctx, c.Databases, t.logger, func(logs *app.Logs) error {
		var errs []error
		for _, log := range logs.All {
			head, err := log.Verify(ctx)
			if err == nil {
				err = log.VerifyConsumers(ctx, logs.All.Stores()...)
			}
			if errs = append(errs, err); err == nil {
				fmt.Fprintf(t.out, "%v\n", keptHead{log.Name(), head})
			}
		}
		for _, kept := range c.Head {
			log, err := logs.All.Named(kept.service)
			if err == nil {
				err = log.Holds(ctx, kept.mark, "the kept head")
			}
			errs = append(errs, err)
		}
		if err := errors.Join(errs...); err != nil {
			return err
		}
		_, err := fmt.Fprintln(t.progress, "Every log is whole. Keep these heads elsewhere, and pass them to --head later.")
		return err
	})
}
