package bench

import (
	"fmt"
	"testing"

	"example.com/till/internal/load"
)

// endurance compares checkout on the large shop with the same load on an empty one.
func endurance(_ *testing.B, _, large *shop) {
	server := large.serve()
	stored := large.orders(server)
	full := sustain(server)
	share, peak := full.Rate()/large.whenEmpty.Rate(), max(server.stop().value, large.growingMB)
	printFigures("ENDURANCE",
		rateOf("when empty, orders", large.whenEmpty),
		rateOf(fmt.Sprintf("with %d stored, orders", stored), full),
		figure{"ratio", share, verdict(share >= 0.75, "0.75")},
		figure{"peak memory, filling included, MB", peak, verdict(peak < 512, "512")})
}

func sustain(server *server) load.Result {
	m := server.openWarm()
	defer m.checkBooks()
	return m.checkout(lasting(*size.sustain), m.spread)
}
