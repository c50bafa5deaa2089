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
	"example.com/till/internal/inspect"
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
	tuneCollector()
	return app.Attach(ctx, c.Databases, t.logger, func(logs *app.Logs) error {
		for _, kept := range c.Head {
			if _, err := logs.All.Named(kept.service); err != nil {
				return err
			}
		}
		var errs []error
		for _, log := range logs.All {
			head, err := c.verify(ctx, log, logs.All)
			if errs = append(errs, err); err == nil {
				_, err = fmt.Fprintln(t.out, keptHead{log.Name(), head})
				errs = append(errs, err)
			}
		}
		if err := errors.Join(errs...); err != nil {
			return err
		}
		_, err := fmt.Fprintln(t.progress, "Every log is whole. Keep these heads elsewhere, and pass them to --head later.")
		return err
	})
}

func (c *verifyCommand) verify(ctx context.Context, log inspect.Log, all inspect.Logs) (eventstore.Mark, error) {
	head, err := log.Verify(ctx)
	if err != nil {
		return head, err
	}
	err = log.VerifyConsumers(ctx, all.Stores()...)
	for _, kept := range c.Head {
		if kept.service == log.Name() {
			err = errors.Join(err, log.Holds(ctx, kept.mark, "the kept head"))
		}
	}
	return head, err
}
