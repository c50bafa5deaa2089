package app

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"time"

	"golang.org/x/net/netutil"
	"golang.org/x/sync/errgroup"

	"example.com/till/api"
)

const (
	// At shutdown, callers who wait for an order get this long to see it end.
	waitGrace = time.Second
	// Requests that are still running after this are cut off.
	shutdownLimit = 10 * time.Second
	// Each costs memory even while it is idle. Further callers wait to be accepted.
	maxConnections = 10_000
)

// Serve answers requests and does the background work until ctx ends. Then it
// finishes the requests in flight before it stops the work that they may be waiting for.
func (a *App) Serve(ctx context.Context, listener net.Listener) error {
	group, ctx := errgroup.WithContext(ctx)
	handler := api.New(ctx, a.Shop, a.logger)
	if a.Wrap != nil {
		handler = a.Wrap(handler)
	}
	server := &http.Server{
		Handler: handler, ErrorLog: slog.NewLogLogger(a.logger.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: 10 * time.Second, WriteTimeout: 2 * time.Minute, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 32 << 10,
	}
	working, stopWork := context.WithCancel(context.WithoutCancel(ctx))
	group.Go(func() error { return a.Work(working) })
	group.Go(func() error {
		if err := server.Serve(netutil.LimitListener(listener, maxConnections)); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	<-ctx.Done()
	a.shutDown(context.WithoutCancel(ctx), server)
	stopWork()
	return group.Wait()
}

func (a *App) shutDown(ctx context.Context, server *http.Server) {
	defer time.AfterFunc(waitGrace, a.Orders.StopWaiting).Stop()
	ctx, cancel := context.WithTimeout(ctx, shutdownLimit)
	defer cancel()
	if server.Shutdown(ctx) != nil {
		a.logger.Warn("cutting off requests that did not finish", "after", shutdownLimit)
		_ = server.Close()
	}
}
