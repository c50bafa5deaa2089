package faults

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"example.com/till/internal/pgtest"
	"example.com/till/internal/shoptest"
	"example.com/till/internal/tilltest"
)

// smallBackup returns the directory of a backup with one completed order, and the heads of its logs.
func smallBackup(t *testing.T) (dir string, heads []string) {
	t.Helper()
	site := tilltest.NewSite(t)
	r := site.Serve()
	r.Customer("1").Buy(r.Product("1", "1"), "1", `"reference": "naïve \\ 'note'\t✓"`).Is(201, completed)
	site.Settle(r)
	r.Stop()
	dir = filepath.Join(t.TempDir(), "backup")
	site.Till("backup", dir).Exits(0)
	return dir, headsIn(site.Till("verify").Exits(0))
}

func headsIn(p *tilltest.Process) []string {
	return regexp.MustCompile(`(?m)^\w+:\d+:\w+$`).FindAllString(p.Output(), -1)
}

func TestRestore(t *testing.T) {
	t.Parallel()
	dir, heads := smallBackup(t)
	for name, test := range map[string]func(*testing.T, string, []string){
		"works into and out of the private Postgres":         intoThePrivatePostgres,
		"refuses data before it touches any database":        refusesData,
		"refuses a damaged backup":                           refusesDamage,
		"can be run again after it was killed":               runsAgain,
		"has files that are private and never written again": privateFiles,
	} {
		t.Run(name, func(t *testing.T) { test(t, dir, heads) })
	}
}

func intoThePrivatePostgres(t *testing.T, dir string, heads []string) {
	data, again := pgtest.DataDir(t), filepath.Join(t.TempDir(), "again")
	settings := []string{"TILL_DATA=" + data, "TILL_ADMIN_KEY=" + shoptest.AdminKey, "PGSERVICE=other", "PGCLIENTENCODING=LATIN1"}
	tilltest.Start(t, settings, "restore", dir).Exits(0)
	server := tilltest.Start(t, settings, "serve", "--listen", "127.0.0.1:0")
	admin := shoptest.Dial(t, server.Says(`Health +(\S+)/health`)).WithKey(shoptest.AdminKey)
	admin.Get("admin/orders").Is(200, `{"items": [{"status": "completed", "reference": "naïve \\ 'note'\t✓"}]}`)
	tilltest.Start(t, settings, "backup", again).Exits(0)
	server.Stop()

	if got := headsIn(tilltest.NewSite(t).Till("restore", again).Exits(0)); len(got) == 0 || !slices.Equal(got, heads) {
		t.Errorf("got the heads %v, want %v", got, heads)
	}
}

func refusesData(t *testing.T, dir string, _ []string) {
	site := tilltest.NewSite(t)
	site.Exec("postgres", `CREATE DATABASE till_wallet`)
	site.Exec("till_wallet", `CREATE TABLE precious AS SELECT 1`)
	site.Till("restore", dir).Exits(1).Says(`not empty: till_wallet;`)
	site.Exec("till_wallet", `TABLE precious`)
	site.Exec("postgres", `CREATE DATABASE till_catalog`) // the first that it would have made
}

func refusesDamage(t *testing.T, dir string, heads []string) {
	site, hash := tilltest.NewSite(t), heads[0][strings.LastIndex(heads[0], ":")+1:]
	half := func(text string) string { return text[:len(text)/2] }
	for _, c := range []struct {
		file   string
		damage func(string) string
		says   string
	}{
		{"wallet.dump", half, "wallet.dump is damaged"},
		{"manifest.json", half, "manifest.json is damaged"},
		{"manifest.json", strings.NewReplacer(`"wallet"`, `"../wallet"`).Replace, "is not a backup in format 1"},
		{"manifest.json", strings.NewReplacer(`"pg_dump_version": `, `"pg_dump_version": 9`).Replace, `safe to try again: pg_restore 9\d+ or later is needed`},
		{"manifest.json", strings.NewReplacer(hash, strings.Repeat("ab", 32)).Replace, "not verified: .* is not the one that the kept head has seen"},
	} {
		damaged := t.TempDir()
		check(t, os.CopyFS(damaged, os.DirFS(dir)))
		text, err := os.ReadFile(filepath.Join(damaged, c.file))
		check(t, err)
		check(t, os.WriteFile(filepath.Join(damaged, c.file), []byte(c.damage(string(text))), 0o600))
		site.Till("restore", damaged).Exits(1).Says(c.says)
	}
}

// It is killed when one database is filled, and another waits for a table of the same name.
func runsAgain(t *testing.T, dir string, _ []string) {
	site := tilltest.NewSite(t)
	site.Exec("postgres", `CREATE DATABASE till_wallet`)
	release := site.Exec("till_wallet", `BEGIN; CREATE TABLE snapshots ()`)
	restore := site.Till("restore", dir)
	conn, err := pgx.Connect(t.Context(), site.URL())
	check(t, err)
	defer conn.Close(t.Context())
	shoptest.Eventually(t, func() error {
		return conn.QueryRow(t.Context(), `SELECT FROM pg_stat_activity waiting, pg_stat_activity filled
			WHERE waiting.wait_event_type = 'Lock' AND filled.datname = 'till_orders' AND filled.query LIKE '%dump complete%'`).Scan()
	})
	restore.Kill()
	release()
	site.Till("restore", dir).Exits(0)
	site.Till("restore", dir).Exits(1).Says("not empty: till_catalog, till_identity")
}

func privateFiles(t *testing.T, dir string, _ []string) {
	site, empty := tilltest.NewSite(t), t.TempDir()
	site.Till("backup", empty).Exits(1).Says("there is no shop here")
	site.Till("migrate").Exits(0)
	site.Till("backup", dir).Exits(1).Says("is not empty")
	tilltest.NewSite(t).Till("restore", dir).Exits(0)

	site.Exec("postgres", `DROP DATABASE till_wallet`, `CREATE DATABASE till_wallet`)
	site.Till("backup", empty).Exits(1).Says("the wallet database: it is empty")
	if left, err := os.ReadDir(empty); err != nil || len(left) > 0 {
		t.Errorf("a backup that failed has left %v: %v", left, err)
	}
	check(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has the mode %v", path, info.Mode())
		}
		return err
	}))
}
