// Package localpg runs a private Postgres that keeps its data between runs.
//
// The server listens on no port, only on a socket in a directory that is closed to other users.
// Any number of processes may share it: the first starts it, each restarts it if it dies, and the
// last to leave stops it. Whichever of them is killed, and whenever, the next start recovers.
// Nothing that Postgres has stored is ever deleted. See docs/private-postgres.md.
package localpg

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

const (
	pollInterval  = 10 * time.Millisecond
	watchInterval = 500 * time.Millisecond
	patience      = time.Minute // with a server that gives no sign of life
)

// Options says where the data is and how Postgres is found. Only Dir is required.
type Options struct {
	Dir    string // missing, empty, or used by Start before
	Logger *slog.Logger

	// Settings override postgresql.conf when this process starts the server.
	Settings map[string]string

	BinDirs     []string // where to look for binaries, instead of PATH and the usual places
	NoDownload  bool     // fail with ErrNotInstalled if none are found
	DownloadURL string   // a mirror of the library's download site
	CacheDir    string   // where downloads are kept, instead of the user's cache
}

// Server is one process's share in a running Postgres.
type Server struct {
	options Options
	home    home
	address address
	users   *flock.Flock
	child   *os.Process // the postmaster, if this process started it

	stopWatching context.CancelFunc
	watcher      sync.WaitGroup
	closing      sync.Once
}

// Start returns once the server of options.Dir accepts connections, having created or started
// it if need be. The context bounds only the start.
func Start(ctx context.Context, options Options) (*Server, error) {
	if options.Logger == nil {
		options.Logger = slog.New(slog.DiscardHandler)
	}
	s := &Server{options: options}
	if err := s.join(ctx); err != nil {
		return nil, fmt.Errorf("private Postgres: %w", err)
	}
	ctx, s.stopWatching = context.WithCancel(context.WithoutCancel(ctx))
	s.watcher.Go(func() { s.watch(ctx) })
	return s, nil
}

// URL is the superuser's URL of the database "postgres". It holds until Close, across restarts.
func (s *Server) URL() string { return s.address.url() }

// Close gives up this share, and shuts Postgres down cleanly if it was the last.
func (s *Server) Close() error { return s.close(syscall.SIGINT) }

// Abort is Close without the clean shutdown: the next start has to recover as after a crash.
func (s *Server) Abort() error { return s.close(syscall.SIGQUIT) }

func (s *Server) close(signal syscall.Signal) (err error) {
	s.closing.Do(func() {
		s.stopWatching()
		s.watcher.Wait()
		ctx, cancel := context.WithTimeout(context.Background(), patience)
		defer cancel()
		err = s.home.exclusively(ctx, func() error { return s.leave(signal) })
		err = errors.Join(err, s.users.Unlock(), s.address.release())
	})
	return err
}

func (s *Server) join(ctx context.Context) (err error) {
	if s.home, err = claim(s.options.Dir); err != nil {
		return err
	}
	if s.address, err = newAddress(s.home.work()); err != nil {
		return err
	}
	s.users = flock.New(s.home.file(usersLock))
	if err := s.home.exclusively(ctx, func() error { return s.enter(ctx) }); err != nil {
		return errors.Join(err, s.address.release())
	}
	return nil
}

func (s *Server) enter(ctx context.Context) error {
	if err := s.users.RLock(); err != nil {
		return err
	}
	err := s.ensureRunning(ctx)
	if err == nil {
		return nil
	}
	if s.child == nil {
		return errors.Join(err, s.users.Unlock())
	}
	return errors.Join(err, s.leave(syscall.SIGINT))
}

func (s *Server) leave(signal syscall.Signal) error {
	if err := s.users.Unlock(); err != nil {
		return err
	}
	if others, err := s.home.isLocked(usersLock); others || err != nil {
		return err
	}
	return s.stop(signal)
}

// watch brings Postgres back when it dies.
func (s *Server) watch(ctx context.Context) {
	for delay := watchInterval; pause(ctx, delay) == nil; {
		if s.address.listens(ctx) || ctx.Err() != nil {
			delay = watchInterval
			continue
		}
		s.options.Logger.Warn("the private Postgres has stopped; restarting it")
		err := s.home.exclusively(ctx, func() error { return s.ensureRunning(ctx) })
		if err != nil && ctx.Err() == nil {
			s.options.Logger.Error("cannot restart the private Postgres", "error", err)
			delay = min(2*delay, 10*time.Second)
		}
	}
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
