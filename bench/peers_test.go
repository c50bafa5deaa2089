package bench

import (
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"example.com/till/internal/load"
	"example.com/till/internal/tilltest"
)

// engines has the connections per database, and the orders in flight, with which each measured best.
var engines = map[string]struct{ conns, clients int }{
	"bare": {8, 32}, "dbos": {16, 256}, "watermill": {16, 512},
}

// roomy keeps all that any engine writes in memory, and brings back Postgres's defaults where the private Postgres has others.
var roomy = []string{"shared_buffers = '2GB'", "max_wal_size = '8GB'", "checkpoint_timeout = '5min'", "jit = on"}

type scenario struct {
	name                  string
	oneProduct, oneClient bool
}

var scenarios = []scenario{
	{name: "spread, orders/s"},
	{name: "flash sale, orders/s", oneProduct: true},
	{name: "one client, median ms", oneClient: true},
}

// A round has one system's figure for each scenario.
type round map[scenario]float64

// peers puts the same load on Till and on each peer in turn, each time on a new Postgres.
func peers(b *testing.B) {
	names, program := among(b, *peerNames, slices.Sorted(maps.Keys(engines))), buildPeer(b)
	rounds := map[string][]round{}
	for range *size.rounds {
		for _, system := range append([]string{"till"}, names...) {
			run(b, system, func(b *testing.B) { rounds[system] = append(rounds[system], measureSystem(b, system, program)) })
		}
	}
	if !b.Failed() {
		printPeers(names, rounds)
	}
}

func buildPeer(b *testing.B) string {
	program := filepath.Join(b.TempDir(), "peer")
	if said, err := exec.CommandContext(b.Context(), "go", "build", "-buildvcs=false", "-o", program, "./peer").CombinedOutput(); err != nil {
		b.Fatalf("building the peer: %v\n%s", err, said)
	}
	return program
}

func measureSystem(b *testing.B, system, program string) round {
	s := newSite(b, roomy...)
	server, clients := s.serveSystem(system, program)
	warm := server.open(max(*size.market/10, 1), max(*size.market/10, 1))
	warm.checkout(load.Plan{Clients: clients, Duration: *size.duration}, warm.spread)
	s.analyze()
	figures := round{}
	for _, scenario := range scenarios {
		figures[scenario] = scenario.measure(server, clients)
		progress("%s: %s: %s", system, scenario.name, number(figures[scenario]))
	}
	return figures
}

func (s site) serveSystem(system, program string) (_ *server, clients int) {
	engine, isPeer := engines[system]
	if !isPeer {
		return s.serve(), *size.clients
	}
	p := tilltest.StartProgram(s.b, program, nil,
		"-engine", system, "-conns", strconv.Itoa(engine.conns), "-listen", "127.0.0.1:0", "-database-url", s.URL())
	return s.newServer(p, p.Says(`Serving (\S+)\n`)), engine.clients
}

// analyze gives the planner the statistics that it would soon have in any case.
func (s site) analyze() {
	tilltest.StartProgram(s.b, s.Tool("vacuumdb"), nil, "--all", "--analyze-only", "--maintenance-db", s.URL()).Exits(0)
}

func (c scenario) measure(server *server, clients int) float64 {
	products := *size.market
	if c.oneProduct {
		products = 1
	}
	m := server.open(products, *size.market)
	defer m.checkBooks()
	if c.oneClient {
		return load.Milliseconds(m.checkout(load.Plan{Clients: 1, Duration: *size.peerDuration}, m.spread).Quantile(0.5))
	}
	return m.checkout(load.Plan{Clients: clients, Duration: *size.peerDuration}, m.spread).Rate()
}

// printPeers shows the medians of the rounds' figures, and of their ratios.
func printPeers(names []string, rounds map[string][]round) {
	header := "PEERS\ttill"
	for _, name := range names {
		header += "\t" + name + "\ttill/" + name
	}
	table := newTable(header)
	defer table.Flush()
	for _, c := range scenarios {
		fmt.Fprintf(table, "%s\t%s", c.name, number(medianOfRounds(func(i int) float64 { return rounds["till"][i][c] })))
		for _, name := range names {
			fmt.Fprintf(table, "\t%s\t%.2f", number(medianOfRounds(func(i int) float64 { return rounds[name][i][c] })),
				medianOfRounds(func(i int) float64 { return rounds["till"][i][c] / rounds[name][i][c] }))
		}
		fmt.Fprintln(table)
	}
}
