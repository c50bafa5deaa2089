package bench

import (
	"flag"
	"strings"
	"time"
)

var (
	only          = flag.String("sections", "", "the sections to run, with commas between; all by default")
	except        = flag.String("except", "", "the sections to leave out")
	peerNames     = flag.String("peers", "bare,dbos,watermill", "the peers to compare with")
	sharedBuffers = flag.String("shared-buffers", "", "Postgres's setting, in place of the private Postgres's default, or of 2GB in the comparison with peers")
)

var size = struct {
	events, orders, clients, market, stream, backlog, crowd, rows, webhookOrders, rounds *int
	duration, peerDuration, sustain                                                      *time.Duration
}{
	events:        flag.Int("events", 10_000_000, "events in the large shop and the large store; the small shop has a hundredth"),
	orders:        flag.Int("orders", 1_000_000, "orders in the large shop for endurance and console"),
	clients:       flag.Int("clients", 512, "requests in flight on Till"),
	market:        flag.Int("market", 1000, "products, and customers, that a load is spread over"),
	stream:        flag.Int("stream", 1_000_000, "events in the long stream"),
	backlog:       flag.Int("backlog", 200_000, "orders that pile up behind a paused relay"),
	crowd:         flag.Int("crowd", 5000, "clients in a crowd"),
	rows:          flag.Int("rows", 100_000, "products to import"),
	webhookOrders: flag.Int("webhook-orders", 10_000, "orders for each figure of webhooks"),
	rounds:        flag.Int("rounds", 3, "rounds of each comparison that takes a median"),
	duration:      flag.Duration("duration", 2*time.Second, "of each load"),
	peerDuration:  flag.Duration("peer-duration", 10*time.Second, "of each load in the comparison with peers"),
	sustain:       flag.Duration("sustain", 30*time.Second, "of endurance's load on the large shop, and of the idle spell"),
}

const brief = "events=4000 orders=600 clients=16 market=25 stream=1000 backlog=100 crowd=100 rows=100 webhook-orders=20 rounds=1 " +
	"duration=10ms peer-duration=10ms sustain=50ms"

func init() {
	flag.BoolFunc("brief", "only show that all runs, with "+brief+"; later flags override it", func(string) error {
		for setting := range strings.FieldsSeq(brief) {
			name, value, _ := strings.Cut(setting, "=")
			if err := flag.Set(name, value); err != nil {
				return err
			}
		}
		return nil
	})
}
