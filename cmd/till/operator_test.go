package main

import (
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"example.com/till/internal/pgtest"
	"example.com/till/internal/shoptest"
)

// An operator has a running server, and a shell with its database settings.
type operator struct {
	t          *testing.T
	postgres   string
	settings   []string
	server     *process
	admin, ada shoptest.Client
}

func newOperator(t *testing.T, settings ...string) *operator {
	t.Helper()
	o := &operator{t: t, postgres: pgtest.Start(t).URL()}
	o.settings = []string{"TILL_DATABASE_URL=" + o.postgres, "TILL_ADMIN_KEY=" + shoptest.AdminKey, "GORACE=atexit_sleep_ms=0"}
	server, address := serve(t, append(settings, o.settings...)...)
	o.server, o.admin = server, shoptest.Dial(t, address).WithKey(shoptest.AdminKey)
	o.ada = stockUp(o.admin)
	return o
}

func (o *operator) start(line string) *process {
	o.t.Helper()
	return start(o.t, o.settings, strings.Fields(line)...)
}

// run wants the command to end with the status, and each pattern to match its output followed by its errors.
func (o *operator) run(line string, status int, patterns ...string) (stdout string) {
	o.t.Helper()
	p := o.start(line).exits(status)
	for _, pattern := range patterns {
		if said := p.stdout.String() + p.stderr.String(); !regexp.MustCompile(pattern).MatchString(said) {
			o.t.Errorf("till %s: want %s in\n%s", line, pattern, said)
		}
	}
	return p.stdout.String()
}

// sql runs statements in a service's database, on a connection that stays open until the test ends.
func (o *operator) sql(service, statements string) *pgx.Conn {
	o.t.Helper()
	address, err := url.Parse(o.postgres)
	if err != nil {
		o.t.Fatal(err)
	}
	address.Path = "/till_" + service
	conn, err := pgx.Connect(o.t.Context(), address.String())
	if err == nil {
		o.t.Cleanup(func() { _ = conn.Close(o.t.Context()) })
		_, err = conn.Exec(o.t.Context(), statements)
	}
	if err != nil {
		o.t.Fatal(err)
	}
	return conn
}

// buy completes an order, and waits for all that follows from it.
func (o *operator) buy() (id string) {
	o.t.Helper()
	id = o.ada.Buy("potion", "1").Is(201, `{"status": "completed"}`).Text("id")
	o.admin.Until("admin/audit", `{"ok": true, "pending": 0}`)
	return id
}
