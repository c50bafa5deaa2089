package shoptest

import (
	"testing"

	"example.com/till/internal/app"
)

// Outside returns the view of a replica that runs in another process, with [AdminKey] and on these
// databases, each by its own URL. It has no App, and can be neither stopped nor replicated from here.
func Outside(t testing.TB, url string, databases app.Databases) *Shop {
	r := &replica{Config: app.Config{Databases: databases, AdminKey: AdminKey}, URL: url, transport: newTransport()}
	t.Cleanup(r.transport.CloseIdleConnections)
	return r.SeenBy(t)
}
