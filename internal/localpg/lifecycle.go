package localpg

import (
	"context"
	"fmt"
	"syscall"
	"time"
)

// ensureRunning returns once Postgres is ready, whatever state it was in. It needs the gate.
// A recovery may take as long as it likes, but silence may not.
func (s *Server) ensureRunning(ctx context.Context) error {
	launched := false
	for heard := time.Now(); time.Since(heard) < patience; {
		alive, err := s.isAlive()
		switch {
		case err != nil:
			return err
		case !alive && launched:
			return s.home.failure("it did not start")
		case !alive:
			if s.child, err = launch(ctx, s.options, s.home); err != nil {
				return err
			}
			launched, heard = true, time.Now()
		}
		switch s.address.probe(ctx) {
		case ready:
			return nil
		case busy:
			heard = time.Now()
		case silent:
			findProcesses(s.home.cluster).killOrphans()
		}
		if err := pause(ctx, 2*pollInterval); err != nil {
			return err
		}
	}
	return fmt.Errorf("a process holds %s, but no server answers (see %s)", s.home.file(aliveLock), s.home.file(logName))
}

// stop returns once no process of the cluster is left. It needs the gate.
// Even the last resort loses no commit: it only makes the next start recover.
func (s *Server) stop(first syscall.Signal) error {
	for _, signal := range []syscall.Signal{first, syscall.SIGKILL} {
		send(signal, findProcesses(s.home.cluster).postmasters)
		for start := time.Now(); time.Since(start) < patience; time.Sleep(pollInterval) {
			if alive, err := s.isAlive(); !alive || err != nil {
				return err
			}
			findProcesses(s.home.cluster).killOrphans()
		}
	}
	return fmt.Errorf("the private Postgres in %s does not stop", s.home.path)
}

// isAlive reports whether any process of the cluster is left, and reaps our child if none is.
func (s *Server) isAlive() (bool, error) {
	alive, err := s.home.isLocked(aliveLock)
	if !alive && s.child != nil {
		_, _ = s.child.Wait() // how it ended is in its log
		s.child = nil
	}
	return alive, err
}
