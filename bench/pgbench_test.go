package bench

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"time"

	"example.com/till/internal/tilltest"
)

// insertLikeFirst writes an INSERT of the log's first row, but under the next position and on a stream of its own.
const insertLikeFirst = `
	SELECT format('INSERT INTO events (%s) VALUES (%s);', string_agg(quote_ident(key), ', '), string_agg(CASE key
		WHEN 'position' THEN ':position' WHEN 'recorded_at' THEN 'now()'
		WHEN 'stream' THEN $$'account-' || :id$$ ELSE quote_nullable(value) END, ', '))
	FROM events, json_each_text(to_json(events)) WHERE position = 1`

// againstPgbench compares one-event appends with one INSERT per transaction, which reads, checks and hashes nothing.
// Every run starts on an empty log of its own.
func againstPgbench(s site) {
	best, runs := 0, map[int]float64{}
	for _, clients := range []int{4, 8, 16, 32, 64, 128} {
		if runs[clients] = pgbench(newBank(s, fmt.Sprint("trial", clients)), clients); runs[clients] > runs[best] {
			best = clients
		}
		progress("pgbench with %d clients: %.0f/s", clients, runs[clients])
	}
	var ours, theirs []float64
	ratio := medianOfRounds(func(i int) float64 {
		k := newBank(s, fmt.Sprint("ours", i))
		ours = append(ours, k.append(randomID).Rate())
		k.store.Close()
		theirs = append(theirs, pgbench(newBank(s, fmt.Sprint("theirs", i)), best))
		return ours[i] / theirs[i]
	})
	printFigures("AGAINST PGBENCH",
		figure{"the library, events/s", median(ours), fmt.Sprint(appenders, " goroutines, each time to a new stream")},
		figure{"pgbench, INSERTs/s", median(theirs), fmt.Sprint(best, " clients")},
		figure{"ratio", ratio, verdict(ratio >= 4, "4")})
}

func pgbench(k *bank, clients int) float64 {
	check(k.b, k.deposit(randomID()))
	k.store.Close()
	script := filepath.Join(k.b.TempDir(), "insert.sql")
	check(k.b, os.WriteFile(script, fmt.Appendf(nil, "\\set n :n + 1\n\\set position 1 + :n * %d + :client_id\n\\set id random(1, %d)\n%s\n",
		clients, math.MaxInt64-1, value[string](k.site, k.name, insertLikeFirst)), 0o600))
	p := tilltest.StartProgram(k.b, k.Tool("pgbench"), nil, "--no-vacuum", "--protocol=prepared", "--define=n=0", "--file="+script,
		fmt.Sprint("--client=", clients), fmt.Sprint("--jobs=", min(clients, runtime.NumCPU())), pgbenchLength(), k.DatabaseURL("till_"+k.name))
	rate, err := strconv.ParseFloat(p.Exits(0).Says(`tps = (\S+)`), 64)
	check(k.b, err)
	return rate
}

// pgbenchLength goes by a count where the duration is less than the whole seconds that pgbench takes.
func pgbenchLength() string {
	if *size.duration < time.Second {
		return "--transactions=10"
	}
	return fmt.Sprintf("--time=%.0f", size.duration.Seconds())
}
