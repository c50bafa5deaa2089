package bench

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"testing"
	"time"

	"example.com/till/internal/shoptest"
)

// operations holds each command that walks the logs, start-up included, against COPY of the logs that it reads.
func operations(_ *testing.B, small, large *shop) {
	onBoth("OPERATIONS", small, large, func(s *shop) []figure {
		copies, all := map[string]time.Duration{}, time.Duration(0)
		for _, log := range logs {
			copies[log] = timeCopy(s.site, log)
			all += copies[log]
		}
		walk := func(name string, read []string, args ...string) figure {
			return timeWalk(s.site, copies, name, read, args)
		}
		return []figure{
			{name: "binary COPY of all logs, events/s", value: float64(s.events(logs...)) / all.Seconds()},
			walk("rebuild order_status", []string{"orders"}, "rebuild", "order_status"),
			walk("rebuild ledger_balances", []string{"wallet"}, "rebuild", "ledger_balances"),
			walk("verify", logs, "verify"),
			walk("audit", logs, "audit"),
			streamJournal(s.site),
			{name: "a command's start-up alone, ms", value: s.run("rebuild", "--list").Wall.Seconds() * 1000},
		}
	})
}

func timeWalk(s site, copies map[string]time.Duration, name string, read, args []string) figure {
	var copying time.Duration
	for _, log := range read {
		copying += copies[log]
	}
	s.checkpoint()
	usage := s.run(args...)
	return figure{
		name + ", events/s", float64(s.events(read...)) / usage.Wall.Seconds(),
		fmt.Sprintf("%.1f s, %.2f of COPY's rate, %.0f MB", usage.Wall.Seconds(), copying.Seconds()/usage.Wall.Seconds(), usage.PeakMB),
	}
}

// timeCopy returns how long binary COPY takes to load a log from a file into an empty table with the same indexes.
func timeCopy(s site, log string) time.Duration {
	b, conn := s.b, s.connect(log)
	defer conn.Close(b.Context())
	file, err := os.CreateTemp(b.TempDir(), log)
	check(b, err)
	defer os.Remove(file.Name())
	defer file.Close()
	buffered := bufio.NewWriter(file)
	_, err = conn.PgConn().CopyTo(b.Context(), buffered, `COPY (SELECT * FROM events ORDER BY position) TO STDOUT (FORMAT binary)`)
	check(b, errors.Join(err, buffered.Flush(), file.Sync()))
	_, err = file.Seek(0, io.SeekStart)
	check(b, err)
	s.Exec("till_"+log, `CREATE TABLE copied (LIKE events INCLUDING ALL)`)
	defer func() { s.Exec("till_"+log, `DROP TABLE copied`) }()
	s.checkpoint()

	return timed(func() {
		_, err = conn.PgConn().CopyFrom(b.Context(), file, `COPY copied FROM STDIN (FORMAT binary)`)
		check(b, err)
	})
}

// streamJournal reads the whole journal as CSV from a server that has just started.
func streamJournal(s site) figure {
	server := s.serve()
	request, err := http.NewRequestWithContext(s.b.Context(), http.MethodGet, server.url+"/api/v1/admin/journal", nil)
	check(s.b, err)
	request.Header = http.Header{"X-Api-Key": {shoptest.AdminKey}, "Accept": {"text/csv"}}
	start := time.Now()
	response, err := http.DefaultClient.Do(request)
	check(s.b, err)
	defer response.Body.Close()
	rows, lines := -1, bufio.NewScanner(response.Body)
	for lines.Scan() {
		rows++
	}
	took := time.Since(start).Seconds()
	check(s.b, lines.Err())
	if invoices := value[int](s, "invoicing", `SELECT count(*) FROM invoices`); rows < invoices {
		s.b.Fatalf("the journal has %d rows for %d invoices", rows, invoices)
	}
	return figure{"journal as CSV, postings/s", float64(rows) / took, fmt.Sprintf("%.1f s, %d postings, %.0f MB", took, rows, server.stop().value)}
}
