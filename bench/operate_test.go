package bench

import (
	"bufio"
	"flag"
	"fmt"
	"io"
	"os"
	"testing"
	"text/tabwriter"
	"time"
)

var shopEvents = flag.Int("events", 2_000_000, "how many events the logs of BenchmarkOperate's shop hold together")

// The targets.
const (
	leastShareOfCopy = 0.5
	mostWalkMB       = 256
	mostAuditMB      = 512
	mostAuditGrowth  = 1.5 // of the time for an event, on a shop four times the size
	mostPageGrowth   = 2
)

// BenchmarkOperate measures what an operator does on a large shop, and prints it beside the targets.
func BenchmarkOperate(b *testing.B) {
	binary := Build(b)
	small, large := grow(b, binary, *shopEvents/100), grow(b, binary, *shopEvents)
	small.fill(*shopEvents / 100)
	large.fill(*shopEvents / 4)
	quarter := audit(large.shop)
	large.fill(*shopEvents)
	reportAudits(b, quarter, audit(large.shop))
	comparePages(b, small, large) // before a rebuild tidies the tables
	reportWalks(b, large.shop)
	b.ReportMetric(0, "ns/op")
}

// grow returns a market with as many products and customers as suit a shop of that many events.
func grow(b *testing.B, binary Binary, events int) *Market {
	shop := NewShop(b, binary)
	server := shop.Serve()
	defer server.Stop()
	return shop.Open(server, max(events/2000, 10), max(events/200, 10))
}

// fill leaves no server running, and so none with the end of a log in its memory.
func (m *Market) fill(events int) {
	server := m.shop.Serve("--log-level", "warn")
	m.Fill(events, server)
	server.Stop()
	m.shop.Checkpoint()
}

// A walk is a run through some events.
type walk struct {
	events int
	Usage
}

func (w walk) rate() float64 { return float64(w.events) / w.Wall.Seconds() }

func (w walk) String() string {
	return fmt.Sprintf("%d\t%.2f\t%.0f\t%.2f\t%.0f", w.events, w.Wall.Seconds(), w.rate(), w.CPU.Seconds(), w.PeakMB)
}

const walkColumns = "EVENTS\tSECONDS\tEVENTS/S\tCPU SECONDS\tPEAK MB"

func audit(s *Shop) walk { return walk{s.Events(Logs...), s.Run("audit")} }

func reportAudits(b *testing.B, quarter, whole walk) {
	table := newTable("\t" + walkColumns + "\tGROWTH PER EVENT\t")
	defer table.Flush()
	growth := quarter.rate() / whole.rate()
	fmt.Fprintf(table, "audit\t%v\t\t%s\n", quarter, verdict(quarter.PeakMB < mostAuditMB))
	fmt.Fprintf(table, "audit\t%v\t%.2f\t%s\n", whole, growth, verdict(whole.PeakMB < mostAuditMB && growth <= mostAuditGrowth))
	b.ReportMetric(growth, "audit-growth")
}

// reportWalks holds each command, start-up included, against COPY of the logs that it reads.
func reportWalks(b *testing.B, s *Shop) {
	table := newTable("\t" + walkColumns + "\tOF COPY'S RATE\t")
	defer table.Flush()
	copies := map[string]walk{}
	for _, log := range Logs {
		copied := walk{s.Events(log), Usage{Wall: timeCopy(b, s, log)}}
		copies[log], copies["all"] = copied, walk{copies["all"].events + copied.events, Usage{Wall: copies["all"].Wall + copied.Wall}}
	}
	for _, c := range []struct {
		log  string
		args []string
	}{{"orders", []string{"rebuild", "order_status"}}, {"wallet", []string{"rebuild", "ledger_balances"}}, {"all", []string{"verify"}}} {
		s.Checkpoint()
		copied, name := copies[c.log], c.args[len(c.args)-1]
		run := walk{copied.events, s.Run(c.args...)}
		share := run.rate() / copied.rate()
		fmt.Fprintf(table, "COPY %s\t%d\t%.2f\t%.0f\t\t\t\t\n", c.log, copied.events, copied.Wall.Seconds(), copied.rate())
		fmt.Fprintf(table, "%s\t%v\t%.2f\t%s\n", name, run, share, verdict(share >= leastShareOfCopy && run.PeakMB < mostWalkMB))
		b.ReportMetric(share, name+"/COPY")
	}
	fmt.Fprintf(table, "start-up alone\t\t%.2f\t\t\t\t\t\n", s.Run("rebuild", "--list").Wall.Seconds())
}

// timeCopy returns how long binary COPY takes to load a log from a file into an empty table with the same indexes.
func timeCopy(b *testing.B, s *Shop, log string) time.Duration {
	conn := s.Connect(log)
	defer conn.Close(b.Context())
	file, err := os.CreateTemp(b.TempDir(), log)
	check(b, err)
	defer file.Close()
	buffered := bufio.NewWriter(file)
	_, err = conn.PgConn().CopyTo(b.Context(), buffered, `COPY (SELECT * FROM events ORDER BY position) TO STDOUT (FORMAT binary)`)
	check(b, err)
	check(b, buffered.Flush())
	check(b, file.Sync())
	_, err = file.Seek(0, io.SeekStart)
	check(b, err)
	s.Exec(log, `CREATE TABLE copied (LIKE events INCLUDING ALL)`)
	defer s.Exec(log, `DROP TABLE copied`)
	s.Checkpoint()

	start := time.Now()
	_, err = conn.PgConn().CopyFrom(b.Context(), file, `COPY copied FROM STDIN (FORMAT binary)`)
	check(b, err)
	return time.Since(start)
}

// newTable writes to standard output, because a benchmark's own log is cut after ten lines.
func newTable(header string) *tabwriter.Writer {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "\n%s\n", header)
	return table
}

func verdict(met bool) string {
	if met {
		return "ok"
	}
	return "MISSED"
}
