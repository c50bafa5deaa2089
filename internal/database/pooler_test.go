package database_test

import (
	"context"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"example.com/till/internal/database"
	"example.com/till/internal/pgtest"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func connect(t *testing.T, url string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	check(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

func TestOnlyAPoolerTurnsPreparedStatementsOff(t *testing.T) {
	t.Parallel()
	cluster := pgtest.Start(t)
	pooler := cluster.PgBouncer()
	for url, want := range map[string]pgx.QueryExecMode{
		cluster.URL(): pgx.QueryExecModeCacheStatement,
		pooler:        pgx.QueryExecModeCacheDescribe,
		pooler + "&default_query_exec_mode=cache_statement": pgx.QueryExecModeCacheStatement,
	} {
		conn := connect(t, url)
		config := conn.Config()
		if pooled, err := database.Adapt(t.Context(), conn, config); err != nil || pooled != (url != cluster.URL()) || config.DefaultQueryExecMode != want {
			t.Errorf("%s: pooled is %t, the mode %v and the error %v", url, pooled, config.DefaultQueryExecMode, err)
		}
	}
}

func TestAListenerHearsWithAndWithoutAPooler(t *testing.T) {
	t.Parallel()
	cluster := pgtest.Start(t)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	for _, url := range []string{cluster.URL(), cluster.PgBouncer()} {
		listener, speaker := connect(t, url), connect(t, url)
		check(t, database.Listen(ctx, listener, "news"))
		for _, said := range []string{"one", "two"} {
			_, err := speaker.Exec(ctx, `NOTIFY news, '`+said+`'`)
			check(t, err)
			if heard, err := listener.WaitForNotification(ctx); err != nil || heard.Payload != said {
				t.Fatalf("%s: got %v and the error %v, want %s", url, heard, err, said)
			}
		}
	}
}
