package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"net/url"
	"os/signal"
	"syscall"

	"example.com/till/internal/demo"
)

type demoCommand struct {
	Listen   string `default:"127.0.0.1:8080" placeholder:"ADDRESS" help:"Where on loopback to answer HTTP (127.0.0.1:8080)."`
	AdminKey string `placeholder:"KEY" help:"At least 24 characters. Without it, one is made."`
}

// Validate keeps the demo off the network, as it has no rate limits and gives credit to anyone.
func (c *demoCommand) Validate() error {
	host, _, err := net.SplitHostPort(c.Listen)
	if address, _ := netip.ParseAddr(host); err != nil || host != "localhost" && !address.IsLoopback() {
		return errors.New("listen must be a loopback address and a port, such as 127.0.0.1:8080: the demo is not for a network")
	}
	return demo.Config(c.AdminKey).Validate()
}

func (c *demoCommand) Run(ctx context.Context, t terminal, line *commandLine) (err error) {
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP) // closing the terminal removes the data too
	defer stop()
	listener, err := listen(c.Listen)
	if err != nil {
		return err
	}
	defer listener.Close()
	if line.LogLevel == slog.LevelInfo { // a line for each request would bury the links
		t.logger = newLogger(t.progress, slog.LevelError, line.LogFormat)
	}
	fmt.Fprintln(t.progress, "Starting a throw-away Postgres, which is downloaded first if none is installed…")
	config := demo.Config(c.AdminKey)
	shop, err := demo.Open(ctx, config, t.logger)
	if err != nil {
		return unlessInterrupted(ctx, err)
	}
	defer func() { err = errors.Join(err, shop.Close()) }()
	fmt.Fprintf(t.out, `The demo is running. Ctrl-C ends it and removes its data.
  Shop     http://%[1]s/
  Drills   http://%[1]s/drills#key=%[2]s
  Console  http://%[1]s/console#key=%[2]s
`, listener.Addr(), url.PathEscape(config.AdminKey))
	return shop.Serve(ctx, listener)
}
