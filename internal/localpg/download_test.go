package localpg_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"example.com/till/internal/localpg"
)

func withoutBinaries(t *testing.T, mirror http.HandlerFunc) localpg.Options {
	t.Helper()
	server := httptest.NewServer(mirror)
	t.Cleanup(server.Close)
	return localpg.Options{Dir: t.TempDir(), BinDirs: []string{}, DownloadURL: server.URL, CacheDir: t.TempDir()}
}

func TestAFailedDownloadSaysWhatToInstall(t *testing.T) {
	for phrase, mirror := range map[string]http.HandlerFunc{
		"HTTP 404":         http.NotFound,
		"SHA-256 mismatch": func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "not Postgres") },
		"EOF":              func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	} {
		refused(t, withoutBinaries(t, mirror), phrase, "apt install postgresql")
	}
}

func TestTheDownloadIsOfTheDatasVersion(t *testing.T) {
	options := withoutBinaries(t, func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasPrefix(r.URL.Path, "/16.") {
			t.Errorf("asked for %s", r.URL.Path)
		}
		http.NotFound(w, r)
	})
	write(t, dataFile(options.Dir, "PG_VERSION"), "16\n")
	refused(t, options, "the data needs version 16", "HTTP 404")
}
