package eventstore_test

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"example.com/till/eventstore"
	"example.com/till/internal/pgtest"
)

// brokenLinks counts the events whose position, time or hash does not follow from the one before.
// It is written in SQL so that it shares no code with the store.
const brokenLinks = `
	SELECT count(*) FROM (
		SELECT *, row_number() OVER log AS nth, lag(recorded_at) OVER log AS earlier,
		       coalesce(lag(hash) OVER log, decode(repeat('00', 32), 'hex')) AS previous
		FROM events WINDOW log AS (ORDER BY position)) e
	WHERE position <> nth OR recorded_at < earlier OR hash <> sha256(previous
		|| int8send(position) || int8send(version) || int8send(schema_version)
		|| int8send((extract(epoch FROM recorded_at) * 1000000)::bigint)
		|| (SELECT string_agg(int4send(octet_length(field)) || convert_to(field, 'UTF8'), '' ORDER BY n)
		    FROM unnest(ARRAY[stream, type, correlation_id, causation_id, request_id, actor]) WITH ORDINALITY fields (field, n))
		|| convert_to(data::text, 'UTF8'))`

// follow starts following the log, and returns a function that awaits its first n records.
func follow(t testing.TB, store *eventstore.Store, n int) func() []eventstore.Record {
	var all []eventstore.Record
	done, ctx := make(chan error, 1), patient(t)
	background(t, func(context.Context) {
		for records, err := range store.Read(ctx, eventstore.Query{Follow: true}) {
			if all = append(all, records...); err != nil || len(all) >= n {
				done <- err
				return
			}
		}
	})
	return func() []eventstore.Record {
		t.Helper()
		check(t, <-done)
		return all
	}
}

func positions(records []eventstore.Record) (all []int64) {
	for _, r := range records {
		all = append(all, r.Position)
	}
	return all
}

func TestFollowersOfTwoWritersSeeOneGaplessChain(t *testing.T) {
	t.Parallel()
	const clients, rounds = 8, 40
	url := pgtest.Database(t)
	writers := []*eventstore.Store{open(t, url), open(t, url)}
	third, writing := follow(t, open(t, url), 2*clients*rounds), follow(t, writers[0], 2*clients*rounds)
	check(t, together(clients, func(i int) (err error) {
		ctx := eventstore.WithMetadata(t.Context(), eventstore.Metadata{CausationID: "cause", RequestID: strconv.Itoa(i), Actor: "Zoë"})
		for round := 0; round < rounds && err == nil; round++ {
			err = writers[i%2].Do(ctx, after("shared", 1, deposit(strconv.Itoa(i), round)))
		}
		return err
	})...)

	later := open(t, url)
	stored := read(t, later, eventstore.Query{})
	equal(t, third(), stored)
	equal(t, writing(), stored)
	equal(t, value[int](t, later, brokenLinks), 0)
	for _, store := range writers {
		equal(t, decided(t, store, accounts, "shared"), Account{clients * rounds})
	}
}

func TestTimeNeverDecreasesAfterAWriterWithAFastClock(t *testing.T) {
	t.Parallel()
	store := open(t, pgtest.Database(t))
	do(t, store, deposit("ann", 1))
	ahead := time.Now().Add(time.Hour).Truncate(time.Second)
	execute(t, store, `INSERT INTO events VALUES (2, 1, $1, 1, 'other-x', 'Other', '', '', '', '', sha256(''), '{}')`, ahead)
	do(t, store, deposit("ann", 1))

	equal(t, read(t, store, eventstore.Query{After: 2})[0].RecordedAt, ahead)
}

func TestEventsCannotBeChanged(t *testing.T) {
	t.Parallel()
	store := open(t, pgtest.Database(t))
	do(t, store, deposit("ann", 1))
	for _, statement := range []string{`UPDATE events SET actor = 'x'`, `DELETE FROM events`, `TRUNCATE events`} {
		_, err := store.DB().Exec(t.Context(), statement)
		says(t, err, "append-only")
	}
}

func TestSeventyThousandEventsGoInOneAppend(t *testing.T) {
	t.Parallel()
	const n = 70_000
	url := pgtest.Database(t)
	writer, other := open(t, url), open(t, url)
	do(t, other, deposit("ann", 1))
	many := make([]eventstore.Event, n)
	for i := range many {
		many[i] = Withdrawn{Amount: i}
	}
	do(t, writer, appendTo(accounts, "bob", many...), deposit("ann", 1))

	stored := read(t, other, eventstore.Query{Prefix: "account-bob"})
	equal(t, len(stored), n)
	for i, r := range stored {
		if want := fmt.Sprintf(`{"account":"","amount":%d}`, i); string(r.Data) != want || r.Version != int64(i+1) {
			t.Fatalf("event %d is %s at version %d", i+1, r.Data, r.Version)
		}
	}
	equal(t, decided(t, other, accounts, "ann"), Account{2})
}

func TestAPayloadIsReadBackByteForByte(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	awkward := `{"z":1.10,"a":1e400,"text":"` + strings.Repeat(`é😀<\"\\u0000\n,{}`, 1<<20/20) + `"}`
	do(t, open(t, url), appendTo(documents, "x", Raw{[]byte(awkward)}))

	other := open(t, url)
	equal(t, string(read(t, other, eventstore.Query{})[0].Data), `{"Value":`+awkward+`}`)
	equal(t, value[int](t, other, brokenLinks), 0)
}

func TestReadSelectsAlikeFromMemoryAndFromTheTable(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	writer := open(t, url)
	do(t, writer, deposit("ann", 10), transfer("ann", "bob", 3), deposit("a%", 1))
	for _, c := range []struct {
		query eventstore.Query
		want  []int64
	}{
		{eventstore.Query{After: -1}, []int64{1, 2, 3, 4}},
		{eventstore.Query{After: 2}, []int64{3, 4}},
		{eventstore.Query{After: 9}, nil},
		{eventstore.Query{Types: []string{"Withdrawn", "Other"}}, []int64{2}},
		{eventstore.Query{Prefix: "account-a%"}, []int64{4}},
		{eventstore.Query{After: 1, Prefix: "account-a", Types: []string{"Deposited"}}, []int64{4}},
	} {
		equal(t, positions(read(t, writer, c.query)), c.want)
		fresh := open(t, url)
		equal(t, positions(read(t, fresh, c.query)), c.want)
		fresh.Close()
	}
}

func TestReadStreamPagesByVersion(t *testing.T) {
	t.Parallel()
	store := open(t, pgtest.Database(t))
	do(t, store, deposit("ann", 1), deposit("bob", 1), deposit("ann", 1), deposit("ann", 1), deposit("ann", 1))
	records, err := store.ReadStream(t.Context(), "account-ann", 1, 2)
	check(t, err)
	equal(t, positions(records), []int64{3, 4})
}

func TestPositionBeforeFindsTheLastEarlierEvent(t *testing.T) {
	t.Parallel()
	store := open(t, pgtest.Database(t))
	before := func(at time.Time) int64 {
		position, err := store.PositionBefore(t.Context(), at)
		check(t, err)
		return position
	}
	equal(t, before(time.Now()), 0)
	do(t, store, deposit("ann", 9), transfer("ann", "bob", 1), deposit("ann", 1), transfer("ann", "bob", 1), deposit("ann", 1))

	records := read(t, store, eventstore.Query{})
	for _, r := range records {
		for _, at := range []time.Time{r.RecordedAt.Add(-1), r.RecordedAt, r.RecordedAt.Add(1)} {
			earlier := slices.DeleteFunc(slices.Clone(records), func(r eventstore.Record) bool { return !r.RecordedAt.Before(at) })
			equal(t, before(at), int64(len(earlier)))
		}
	}
}

func TestPlansMadeForASmallLogDoNotScanALargeOne(t *testing.T) {
	t.Parallel()
	for name, statistics := range map[string]string{"never analyzed": `SELECT`, "analyzed while small": `VACUUM ANALYZE events`} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			url := pgtest.Database(t)
			// A poll during the long INSERT below would step over its uncommitted rows, and count as reading them.
			store := open(t, url, projecting(deposits), func(c *eventstore.Config) { c.PollInterval = 24 * time.Hour })
			execute(t, store, `ALTER TABLE events SET (autovacuum_enabled = off)`)
			do(t, store, deposit("first", 1))
			execute(t, store, statistics)
			useEveryQuery(t, store, "small")
			execute(t, store, `INSERT INTO events SELECT $1::bigint + n, 1, now(), 1, 'account-' || n, 'Deposited', '', '', '', '', sha256(''), '{}'
				FROM generate_series(1, 25000) n`, head(t, store))
			execute(t, store, `UPDATE projections SET position = $1`, head(t, store))
			useEveryQuery(t, store, "large")
			store.Close()

			if rows := rowsRead(t, url); rows == 0 || rows > 2000 {
				t.Fatalf("%d rows of events were read, want a few hundred", rows)
			}
		})
	}
}

func useEveryQuery(t testing.TB, store *eventstore.Store, id string) {
	t.Helper()
	for i := range 8 {
		id := id + strconv.Itoa(i)
		do(t, store, deposit(id, 1))
		equal(t, decided(t, store, accounts, id), Account{1})
		equal(t, total(t, store, id), 1)
		read(t, store, eventstore.Query{After: head(t, store) - 10, Types: []string{"Deposited"}, Prefix: "account-"})
		_, getErr := accounts.Get(t.Context(), store, id, "first")
		_, streamErr := store.ReadStream(t.Context(), accounts.Stream(id), 0, 10)
		_, timeErr := store.PositionBefore(t.Context(), time.Now())
		check(t, getErr, streamErr, timeErr)
	}
}

// rowsRead waits for the other connections to end, which is when they report their statistics.
func rowsRead(t testing.TB, url string) (rows int) {
	t.Helper()
	conn := connect(t, url)
	eventually(t, "the other connections have ended", func() (alone bool) {
		check(t, conn.QueryRow(t.Context(), `SELECT count(*) = 1 FROM pg_stat_activity WHERE datname = current_database()`).Scan(&alone))
		return alone
	})
	check(t, conn.QueryRow(t.Context(), `
		SELECT seq_tup_read + (SELECT sum(idx_tup_read) FROM pg_stat_user_indexes WHERE relname = 'events')
		FROM pg_stat_user_tables WHERE relname = 'events'`).Scan(&rows))
	return rows
}
