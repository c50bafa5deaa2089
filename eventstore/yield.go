package eventstore

import (
	"context"
	"math/rand/v2"
	"time"
)

// Two busy processes that both relayed would take turns at the consumer's log, and each would have to
// read all that the other wrote there. So one that finds much of its delivery made leaves the relay
// to the other, for as long as that keeps up. Nothing depends on this but speed.
const (
	yieldAt  = 16 // events of one delivery that another process had delivered
	yieldFor = 60 * time.Millisecond
)

// yield waits, and follows the checkpoint if another process has moved it meanwhile.
// The wait varies, so that of two which yield to each other only one comes back.
func (r *Relay) yield(ctx context.Context) error {
	sleep(ctx, yieldFor+rand.N(yieldFor))
	c := &r.cursor
	in, err := r.stored(ctx)
	if c.yielding = err == nil && in.Position > c.stored.Position; c.yielding {
		c.stored = in.Mark
		c.moveTo(in.Mark)
	}
	return err
}
