package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/till/internal/demo"
	"example.com/till/internal/load"
)

// None of its own flags is a variable, so that no environment can aim it at a real shop.
type benchCommand struct {
	Clients   int           `env:"-" default:"512" help:"Orders in flight."`
	Duration  time.Duration `env:"-" default:"10s" help:"How long to place orders."`
	Products  int           `env:"-" default:"1000" help:"Products to spread orders over; 1 is a flash sale."`
	Customers int           `env:"-" default:"1000" help:"Customers to spread orders over."`
	Lines     int           `env:"-" default:"1" help:"Products in each order."`
	JSON      bool          `env:"-" help:"Print the report as JSON."`

	URL       string `env:"-" group:"A running shop" placeholder:"URL" help:"The shop to load. Without it, a throw-away one is started."`
	AdminKey  string `group:"A running shop" placeholder:"KEY" help:"Its admin key, which must have no scopes."`
	Permanent bool   `env:"-" group:"A running shop" help:"Agree that the test's products, customers, orders and invoices stay in its books for ever."`
}

var errNotAgreed = errors.New("a shop's logs are append-only, so the test's products, customers, deposits, orders and invoices " +
	"would stay in its books for ever, use up invoice numbers, and reach its webhooks. Add --permanent to agree, " +
	"or leave out --url to test a throw-away shop")

// Validate is called by the parser, so that a bad setting counts as wrong usage.
func (c *benchCommand) Validate() error {
	switch {
	case c.Clients < 1 || c.Clients > 10_000:
		return errors.New("clients must be from 1 to 10000")
	case c.Duration <= 0:
		return errors.New("duration must be above 0")
	case min(c.Products, c.Customers) < 1 || max(c.Products, c.Customers) > 1_000_000:
		return errors.New("products and customers must each be from 1 to 1000000")
	case c.Lines < 1 || c.Lines > min(c.Products, 2000):
		return errors.New("lines must be from 1 to 2000, and no more than products")
	case c.URL == "":
		return nil
	case !c.Permanent:
		return errNotAgreed
	}
	_, err := load.NewTarget(c.URL, c.AdminKey)
	return err
}

func (c *benchCommand) Run(ctx context.Context, t terminal, line *commandLine) error {
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP) // closing the terminal tidies up too
	defer stop()
	if line.LogLevel == slog.LevelInfo { // a line for each request would bury the report
		t.logger = newLogger(t.progress, slog.LevelError, line.LogFormat)
	}
	if c.URL == "" {
		return withAdvice(c.onThrowAwayShop(ctx, t))
	}
	return withAdvice(c.onRunningShop(ctx, t))
}

func (c *benchCommand) onRunningShop(ctx context.Context, t terminal) error {
	market, err := c.market(c.URL, c.AdminKey)
	if err != nil {
		return err
	}
	err = c.measure(ctx, t, market)
	if left := market.Close(context.WithoutCancel(ctx)); left != nil {
		err = errors.Join(err, fmt.Errorf("some of %s-* may still be on sale, or have credit or a key: %w", market.Name, left))
	}
	return err
}

func (c *benchCommand) onThrowAwayShop(ctx context.Context, t terminal) (err error) {
	tuneCollector()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer listener.Close()
	config := demo.Config("")
	market, err := c.market("http://"+listener.Addr().String(), config.AdminKey)
	if err != nil {
		return err
	}
	fmt.Fprintln(t.progress, "Starting a throw-away Postgres, which is downloaded first if none is installed…")
	shop, err := demo.Open(ctx, config, t.logger)
	if err != nil {
		return err
	}
	open, shut := context.WithCancel(context.WithoutCancel(ctx)) // it answers the orders in flight at an interruption
	var serving errgroup.Group
	serving.Go(func() error { return shop.Serve(open, listener) })
	err = c.measure(ctx, t, market)
	shut()
	return errors.Join(err, serving.Wait(), shop.Close())
}

func (c *benchCommand) market(url, adminKey string) (*load.Market, error) {
	target, err := load.NewTarget(url, adminKey)
	if err != nil {
		return nil, err
	}
	return load.NewMarket(target, c.Products, c.Customers), nil
}

// measure prints a report if all orders have completed, whether or not the books are right.
func (c *benchCommand) measure(ctx context.Context, t terminal, market *load.Market) error {
	fmt.Fprintf(t.progress, "Creating products and customers named %s-*…\n", market.Name)
	if err := market.Open(ctx); err != nil {
		return err
	}
	stop := showOrders(t.progress, market, c.Duration)
	result, err := market.Checkout(ctx, load.Plan{Clients: c.Clients, Duration: c.Duration},
		load.Shape{Products: c.Products, Customers: c.Customers, Lines: c.Lines})
	stop()
	if err == nil {
		fmt.Fprintln(t.progress, "Checking the books…")
		err = market.Check(ctx)
	}
	if _, wrong := errors.AsType[*load.BooksError](err); err != nil && !wrong {
		return err
	}
	return errors.Join(err, newBenchReport(result, err == nil).print(t.out, c.JSON))
}

func withAdvice(err error) error {
	if errors.Is(err, context.Canceled) {
		return fmt.Errorf("interrupted: %w", err)
	}
	answer, ok := errors.AsType[*load.StatusError](err)
	if !ok {
		return err
	}
	switch answer.Status {
	case http.StatusUnauthorized, http.StatusForbidden:
		return fmt.Errorf("%w\nThe test needs an admin key of that shop, without scopes", err)
	case http.StatusTooManyRequests:
		return fmt.Errorf("%w\nA rate limit stopped the test. Serve with --rate-limits off, and go past any proxy that has limits of its own", err)
	case http.StatusServiceUnavailable:
		return fmt.Errorf("%w\nThe shop is overloaded or lacks a database. Look at its /health, or try fewer --clients", err)
	}
	return err
}
