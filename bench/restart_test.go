package bench

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/prometheus/procfs"

	"example.com/till/internal/load"
)

// restart measures how soon a server is of use, and what it costs when nobody calls. Postgres keeps running.
func restart(_ *testing.B, small, large *shop) {
	onBoth("RESTART", small, large, func(s *shop) []figure {
		var server *server
		ready := timed(func() {
			server = s.serve()
			server.admin.Get("/health/ready").Is(http.StatusOK)
		})
		defer server.Stop()
		_, events := s.busiestStream()
		deposit := timed(func() {
			server.admin.Post("admin/customers/"+s.regulars.Customer(0)+"/deposits", `{"amount": 1}`).Is(http.StatusCreated)
		})
		order := server.run(load.Plan{Clients: 1, Count: 1}, s.regulars.buyAny)
		server.drain()
		return append([]figure{
			{name: "start-up until ready, ms", value: load.Milliseconds(ready)},
			{"first deposit to the busiest wallet, ms", load.Milliseconds(deposit), fmt.Sprint(events, " events")},
			{name: "first order, ms", value: load.Milliseconds(order.Wall)},
		}, idle(s.site, server)...)
	})
}

// idle needs Linux. It counts in hundredths of a second, so a short spell is coarse.
func idle(s site, server *server) []figure {
	if _, err := procfs.Self(); err != nil {
		return nil
	}
	backends := value[[]int](s, "orders", `SELECT array_agg(pid) FROM pg_stat_activity WHERE backend_type = 'client backend'`)
	till, postgres := cpuSince(server.PID()), cpuSince(backends...)
	spell := timed(func() { time.Sleep(*size.sustain) })
	own, theirs := 100*till()/spell.Seconds(), 100*postgres()/spell.Seconds()
	server.admin.Get("/health/ready").Is(http.StatusOK)
	return []figure{
		{"idle, % of a core", own, verdict(own < 1, "1")},
		{name: "its Postgres backends, % of a core", value: theirs},
	}
}

// cpuSince returns a function that gives the seconds of CPU used since, by those of the processes that are still there.
func cpuSince(pids ...int) func() float64 {
	before := cpuSeconds(pids)
	return func() (used float64) {
		for pid, now := range cpuSeconds(pids) {
			used += now - before[pid]
		}
		return used
	}
}

func cpuSeconds(pids []int) map[int]float64 {
	seconds := map[int]float64{}
	for _, pid := range pids {
		if process, err := procfs.NewProc(pid); err == nil {
			if stat, err := process.Stat(); err == nil {
				seconds[pid] = stat.CPUTime()
			}
		}
	}
	return seconds
}
