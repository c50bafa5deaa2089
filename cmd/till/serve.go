package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"runtime/debug"
	"strings"

	"example.com/till/internal/app"
)

type serveCommand struct {
	Listen     string `default:"127.0.0.1:8080" placeholder:"ADDRESS" help:"Where to answer HTTP (127.0.0.1:8080)."`
	app.Config `embed:""`
}

// Validate is called by the parser, so that a bad setting counts as wrong usage.
func (c *serveCommand) Validate() error {
	_, port, err := net.SplitHostPort(c.Listen)
	if err == nil {
		_, err = net.LookupPort("tcp", port)
	}
	if err != nil {
		return fmt.Errorf("listen must be a host and a port, such as 127.0.0.1:8080: %w", err)
	}
	return c.Config.Validate()
}

func (c *serveCommand) Run(ctx context.Context, t terminal) (err error) {
	tuneCollector()
	if !c.Listens() {
		return c.work(ctx, t)
	}
	listener, err := listen(c.Listen)
	if err != nil {
		return err
	}
	defer listener.Close()
	shop, err := app.Open(ctx, c.Config, t.logger)
	if err != nil {
		return unlessInterrupted(ctx, err)
	}
	defer func() { err = errors.Join(err, shop.Close()) }()

	key, err := shop.Identity.MakeAdminKey(context.WithoutCancel(ctx)) // a key that is stored must be shown
	if err != nil {
		return err
	}
	if key != "" {
		fmt.Fprintf(t.out, "Admin key (shown only this once): %s\n", key)
	}
	fmt.Fprintf(t.out, "Till is running.\n  API      http://%[1]s/api/v1\n  Console  http://%[1]s/console\n  Docs     http://%[1]s/docs\n  Health   http://%[1]s/health\n", listener.Addr())
	return shop.Serve(ctx, listener)
}

func listen(address string) (net.Listener, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --listen", err)
	}
	return listener, nil
}

// work runs services without the gateway.
func (c *serveCommand) work(ctx context.Context, t terminal) error {
	shop, err := app.Open(ctx, c.Config, t.logger)
	if err != nil {
		return unlessInterrupted(ctx, err)
	}
	fmt.Fprintf(t.out, "Till is running %s.\n", strings.Join(c.Names(), ", "))
	return errors.Join(shop.Work(ctx), shop.Close())
}

func unlessInterrupted(ctx context.Context, err error) error {
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}

// tuneCollector spends memory, up to a bound, on collecting less often. The usual variables override it.
func tuneCollector() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(250)
		debug.SetMemoryLimit(400 << 20)
	}
}
