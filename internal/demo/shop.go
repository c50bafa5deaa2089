package demo

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"os"

	"golang.org/x/sync/errgroup"

	"example.com/till/internal/app"
)

// A shop is one process's worth of Till: the demo's own, or one that a drill needs beside it.
type shop struct {
	app    *app.App
	config app.Config
	url    string // once it serves
}

// createShop opens a shop on a private Postgres of its own, whatever databases config names.
func createShop(ctx context.Context, config app.Config, logger *slog.Logger) (*shop, error) {
	dir, err := os.MkdirTemp("", "till-demo-")
	if err != nil {
		return nil, err
	}
	config.Databases = app.Databases{Data: dir}
	if err := os.Chmod(dir, 0o711); err != nil { // root runs Postgres as another user, who must pass through
		return nil, errors.Join(err, os.Remove(dir))
	}
	s, err := openShop(ctx, config, logger)
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	return s, nil
}

func openShop(ctx context.Context, config app.Config, logger *slog.Logger) (*shop, error) {
	a, err := app.Open(ctx, config, logger)
	return &shop{app: a, config: config}, err
}

// remove undoes createShop.
func (s *shop) remove() error { return errors.Join(s.app.Close(), os.RemoveAll(s.config.Data)) }

// serve has another shop answer on a free port of loopback, and returns the same run with its calls and faults aimed there.
func (r *run) serve(other *shop) (_ *run, stop func()) {
	moved := *r
	moved.shop = other
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		r.abort(err)
		return &moved, func() {}
	}
	other.url = "http://" + listener.Addr().String()
	ctx, cancel := context.WithCancel(r.ctx)
	var serving errgroup.Group
	serving.Go(func() error { return other.app.Serve(ctx, listener) })
	return &moved, r.atEnd(func(context.Context) error {
		r.client.CloseIdleConnections() // the server would wait for those that never carried a request
		cancel()
		return serving.Wait()
	})
}
