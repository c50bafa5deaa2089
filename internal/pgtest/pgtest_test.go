package pgtest_test

import (
	"context"
	"flag"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"example.com/till/internal/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func TestParallelTestsGetAnEmptyDatabaseEach(t *testing.T) {
	for range 8 {
		t.Run("", func(t *testing.T) {
			t.Parallel()
			ask(t, pgtest.Database(t), "CREATE TABLE same_name (); SELECT 1")
		})
	}
}

func TestADatabaseIsDroppedEvenWithAConnectionOpen(t *testing.T) {
	var conn *pgx.Conn
	t.Run("owner", func(t *testing.T) { conn = connect(t, pgtest.Database(t)) })
	count := "SELECT count(*) FROM pg_database WHERE datname = "
	if got := ask(t, pgtest.Database(t), count+"'"+conn.Config().Database+"'"); got != "0" {
		t.Errorf("%s databases are left", got)
	}
	conn.Close(t.Context())
}

func TestACrashKeepsCommitsAndTheURL(t *testing.T) {
	cluster := pgtest.Start(t)
	ask(t, cluster.URL(), "CREATE TABLE kept AS SELECT 1; CREATE UNLOGGED TABLE lost AS SELECT 1; SELECT 1")
	cluster.Crash()
	if _, err := pgx.Connect(t.Context(), cluster.URL()); err == nil {
		t.Fatal("the crashed server answers")
	}
	cluster.Restart()
	// Only crash recovery empties an unlogged table.
	if got := ask(t, cluster.URL(), "SELECT ((SELECT count(*) FROM kept), (SELECT count(*) FROM lost))"); got != "(1,0)" {
		t.Errorf("rows kept and lost = %s", got)
	}
	dump, err := exec.Command(cluster.Tool("pg_dump"), cluster.URL()).CombinedOutput()
	if err != nil || !strings.Contains(string(dump), "CREATE TABLE public.kept") {
		t.Errorf("pg_dump: %v\n%s", err, dump)
	}
}

func TestBenchmarksAreDurable(t *testing.T) {
	pgtest.Binaries(t)
	if flag.Lookup("test.bench").Value.String() != "" {
		t.Skip("testing.Benchmark would disturb the real benchmarks")
	}
	var got string
	testing.Benchmark(func(b *testing.B) {
		got = ask(b, pgtest.Database(b), "SELECT current_setting('fsync') || current_setting('synchronous_commit')")
		b.SkipNow()
	})
	if got != "onon" {
		t.Errorf("fsync and synchronous_commit = %q", got)
	}
}

func connect(t testing.TB, url string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(context.Background(), url)
	if err != nil {
		t.Fatal(err)
	}
	return conn
}

// ask returns the first value of the last statement.
func ask(t testing.TB, url, statements string) string {
	t.Helper()
	conn := connect(t, url)
	defer conn.Close(t.Context())
	results, err := conn.PgConn().Exec(t.Context(), statements).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return string(results[len(results)-1].Rows[0][0])
}
