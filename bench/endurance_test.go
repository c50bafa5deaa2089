package bench

import (
	"fmt"
	"testing"
	"time"

	"example.com/till/internal/load"
)

// endurance compares checkout on the large shop with the same load on an empty one, just before and just
// after it, since a machine's speed drifts. Each empty shop gets half the time, in which it fills less.
func endurance(b *testing.B, _, large *shop) {
	onEmpty := func(name string) (result load.Result) {
		run(b, name, func(b *testing.B) { result = sustain(newSite(b).serve(), *size.sustain/2) })
		return result
	}
	before, server := onEmpty("before"), large.serve()
	stored := large.orders(server)
	full := sustain(server, *size.sustain)
	peak := max(server.stop().value, large.growingMB)
	large.checkpoint() // so that its writing is over
	after := onEmpty("after")
	share := 2 * full.Rate() / (before.Rate() + after.Rate())
	printFigures("ENDURANCE",
		rateOf("when empty, before, orders", before),
		rateOf("when empty, after, orders", after),
		rateOf(fmt.Sprintf("with %d stored, orders", stored), full),
		figure{"ratio", share, verdict(share >= 0.75, "0.75")},
		figure{"peak memory, filling included, MB", peak, verdict(peak < 512, "512")})
}

func sustain(server *server, spell time.Duration) load.Result {
	m := server.openWarm()
	defer m.checkBooks()
	return m.checkout(lasting(spell), m.spread)
}
