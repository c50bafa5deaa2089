package wire

import (
	"context"
	"sync"
)

// maxIdle is enough for each source's forwarder and a health check.
const maxIdle = 6

// A Pool lends each call a connection of its own, so that a call can give up by dropping it.
type Pool[Conn any] struct {
	work  *Work
	open  func(context.Context) (Conn, error)
	close func(Conn)
	idle  chan Conn
}

// NewPool returns a pool whose calls are part of the work. It opens connections as they are needed.
func NewPool[Conn any](work *Work, open func(context.Context) (Conn, error), closeOne func(Conn)) *Pool[Conn] {
	return &Pool[Conn]{work, open, closeOne, make(chan Conn, maxIdle)}
}

// Lend makes the call. If that fails, the pool starts afresh, since the broker may have come back empty.
func (p *Pool[Conn]) Lend(ctx context.Context, call func(context.Context, Conn) error) error {
	ctx, done, err := p.work.Begin(ctx)
	if err != nil {
		return err
	}
	defer done()
	conn, err := p.take(ctx)
	if err != nil {
		return err
	}
	if err := call(ctx, conn); err != nil {
		p.close(conn)
		p.Empty()
		return err
	}
	select {
	case p.idle <- conn:
	default:
		p.close(conn)
	}
	return nil
}

func (p *Pool[Conn]) take(ctx context.Context) (Conn, error) {
	select {
	case conn := <-p.idle:
		return conn, nil
	default:
		return p.open(ctx)
	}
}

// Empty closes the connections that are not lent.
func (p *Pool[Conn]) Empty() {
	var closing sync.WaitGroup // at once, since a frozen broker makes each wait
	defer closing.Wait()
	for {
		select {
		case conn := <-p.idle:
			closing.Go(func() { p.close(conn) })
		default:
			return
		}
	}
}
