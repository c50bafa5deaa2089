package stored_test

import (
	"archive/zip"
	"os"
	"path/filepath"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"example.com/till/internal/shoptest"
	"example.com/till/internal/tilltest"
)

func TestMain(m *testing.M) { os.Exit(tilltest.Main(m)) }

// A fixture is a directory with these two files.
const (
	backupName = "backup.zip" // of what "till backup" wrote
	factsName  = "facts.json"
)

// facts are what the build that wrote a fixture said about it.
type facts struct {
	Heads         []string          `json:"heads"` // as "till verify" prints them
	Paused        []string          `json:"paused"`
	Open          map[string]string `json:"open"`       // an order in each open status
	Uninvoiced    string            `json:"uninvoiced"` // the order whose completion is a dead letter
	WebhookSecret string            `json:"webhook_secret"`
	Exchanges     []exchange        `json:"exchanges"`
}

// An exchange is a request that changes nothing, and its answer. Later builds may add members to that.
type exchange struct {
	Key    string         `json:"key,omitzero"`
	Method string         `json:"method"`
	Path   string         `json:"path"`
	Once   string         `json:"idempotency_key,omitzero"`
	Body   string         `json:"body,omitzero"`
	Answer jsontext.Value `json:"answer"`
}

func (e exchange) send(c shoptest.Client) shoptest.Reply {
	if e.Key != "" {
		c = c.WithKey(e.Key)
	}
	if e.Once != "" {
		c = c.Once(e.Once)
	}
	return c.Do(e.Method, e.Path, e.Body)
}

func save(t *testing.T, fixture, backup string, known facts) {
	t.Helper()
	text, err := json.Marshal(known, json.Deterministic(true), jsontext.WithIndent(" "))
	check(t, err)
	check(t, os.MkdirAll(filepath.Dir(fixture), 0o750))
	check(t, os.Mkdir(fixture, 0o750))
	check(t, os.WriteFile(filepath.Join(fixture, factsName), append(text, '\n'), 0o600))
	file, err := os.Create(filepath.Join(fixture, backupName))
	check(t, err)
	archive := zip.NewWriter(file)
	check(t, archive.AddFS(os.DirFS(backup)))
	check(t, archive.Close())
	check(t, file.Close())
}

func unpack(t *testing.T, fixture string) (backup string, known facts) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(fixture, factsName))
	check(t, err)
	check(t, json.Unmarshal(text, &known, json.RejectUnknownMembers(true)))
	archive, err := zip.OpenReader(filepath.Join(fixture, backupName))
	check(t, err)
	defer archive.Close()
	backup = t.TempDir()
	check(t, os.CopyFS(backup, archive))
	return backup, known
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
