package shoptest

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
)

// SQL runs a statement in a service's database, and returns the first column as text.
func (s *Shop) SQL(service, statement string, args ...any) []string {
	s.t.Helper()
	return s.query(s.database(service), statement, args...)
}

// Down cuts off the services' databases, for every replica, until up is called.
func (s *Shop) Down(services ...string) (up func()) {
	s.t.Helper()
	s.allowConnections(services, false)
	return func() { s.allowConnections(services, true) }
}

func (s *Shop) allowConnections(services []string, allow bool) {
	s.t.Helper()
	for _, service := range services {
		server := s.database(service)
		name := server.Database
		server.Database = "postgres"
		s.query(server, fmt.Sprintf(`ALTER DATABASE %s ALLOW_CONNECTIONS %t`, name, allow))
		if !allow {
			Eventually(s.t, func() error {
				if left := s.query(server, `SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = $1`, name); len(left) > 0 {
					return fmt.Errorf("%s still has %d connections", service, len(left))
				}
				return nil
			})
		}
	}
}

// Hold stops a relay, such as "orders-to-wallet", until release is called.
func (s *Shop) Hold(relay string) (release func()) {
	s.t.Helper()
	s.setCheckpoint(relay, `paused = true`)
	return func() { s.setCheckpoint(relay, `paused = false`) }
}

// Redeliver takes a relay's checkpoint back to the start of its source's log.
// The relay notices that with its next event; [Shop.Drain] waits for the outcome.
func (s *Shop) Redeliver(relay string) {
	s.t.Helper()
	s.setCheckpoint(relay, `position = 0, hash = ''`)
}

// Drain waits until a relay's checkpoint has reached what its source holds now.
func (s *Shop) Drain(relay string) {
	s.t.Helper()
	source, consumer, _ := strings.Cut(relay, "-to-")
	head := s.SQL(source, `SELECT coalesce(max(position), 0) FROM events`)[0]
	Eventually(s.t, func() error {
		if len(s.SQL(consumer, `SELECT name FROM checkpoints WHERE name = $1 AND position >= $2`, relay, head)) == 0 {
			return fmt.Errorf("%s has not reached position %s", relay, head)
		}
		return nil
	})
}

func (s *Shop) setCheckpoint(relay, change string) {
	s.t.Helper()
	_, consumer, _ := strings.Cut(relay, "-to-")
	if len(s.SQL(consumer, `
		WITH locked AS MATERIALIZED (SELECT take_lock('log'))
		UPDATE checkpoints SET `+change+`, revision = revision + 1 FROM locked WHERE name = $1 RETURNING name`, relay)) == 0 {
		s.t.Fatalf("shoptest: there is no relay %s", relay)
	}
}

func (s *Shop) database(service string) *pgx.ConnConfig {
	s.t.Helper()
	url, known := s.Config.ByService()[service]
	if !known {
		s.t.Fatalf("shoptest: there is no service %q", service)
	}
	config, err := pgx.ParseConfig(*url)
	check(s.t, err)
	return config
}

func (s *Shop) query(database *pgx.ConnConfig, statement string, args ...any) []string {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	conn, err := pgx.ConnectConfig(ctx, database)
	check(s.t, err)
	defer conn.Close(ctx)
	rows, _ := conn.Query(ctx, statement, append([]any{pgx.QueryExecModeSimpleProtocol}, args...)...) // which answers in text
	texts, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (string, error) { return string(row.RawValues()[0]), nil })
	check(s.t, err)
	return texts
}
