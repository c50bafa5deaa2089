package audit_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"slices"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"example.com/till/internal/audit"
	"example.com/till/internal/database"
	"example.com/till/internal/shoptest"
)

func TestMain(m *testing.M) { os.Exit(shoptest.Main(m)) }

var checkoutRelays = []string{
	"orders-to-inventory", "orders-to-wallet", "orders-to-shipping", "orders-to-invoicing",
	"inventory-to-orders", "wallet-to-orders", "shipping-to-orders",
}

var relays = append([]string{"wallet-to-inventory", "wallet-to-invoicing"}, checkoutRelays...)

// A shop is a running shop with the auditor's own pools, which have one connection each.
type shop struct {
	*shoptest.Shop
	t         *testing.T
	pools     map[string]*pgxpool.Pool
	databases audit.Databases
	// beforeQuery, if set, runs ahead of each of the auditor's queries.
	beforeQuery func(service, sql string)
}

func start(t *testing.T) *shop {
	t.Helper()
	s := &shop{Shop: shoptest.Start(t), t: t, pools: map[string]*pgxpool.Pool{}}
	s.databases = audit.Databases{
		Orders: s.open("orders"), Inventory: s.open("inventory"), Wallet: s.open("wallet"),
		Shipping: s.open("shipping"), Invoicing: s.open("invoicing"), Catalog: s.open("catalog"),
	}
	return s
}

func (s *shop) open(service string) *pgxpool.Pool {
	config, err := pgxpool.ParseConfig(*s.Config.ByService()[service])
	must(s.t, err)
	config.ConnConfig.Tracer = tracer{s, service}
	s.pools[service], err = database.Pool(s.t.Context(), config, 1)
	must(s.t, err)
	s.t.Cleanup(s.pools[service].Close)
	return s.pools[service]
}

type tracer struct {
	*shop
	service string
}

func (t tracer) TraceQueryStart(ctx context.Context, _ *pgx.Conn, query pgx.TraceQueryStartData) context.Context {
	if t.beforeQuery != nil {
		t.beforeQuery(t.service, query.SQL)
	}
	return ctx
}

func (tracer) TraceQueryEnd(context.Context, *pgx.Conn, pgx.TraceQueryEndData) {}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (s *shop) audit(t *testing.T) audit.Report {
	t.Helper()
	report, err := audit.Run(t.Context(), s.databases)
	must(t, err)
	return report
}

// passes ends the test unless an audit finds nothing wrong.
func (s *shop) passes() audit.Report {
	s.t.Helper()
	report := s.audit(s.t)
	if !report.OK || report.Total > 0 || len(report.Violations) > 0 {
		s.t.Fatalf("false alarm: %+v", report)
	}
	return report
}

// untilPending audits until so many orders are pending. Every audit must pass.
func (s *shop) untilPending(want int) {
	s.t.Helper()
	shoptest.Eventually(s.t, func() error {
		if got := s.passes().Pending; got != want {
			return fmt.Errorf("%d orders are pending, want %d", got, want)
		}
		return nil
	})
}

// rest stops the shop once all is delivered and projected.
func (s *shop) rest() {
	s.t.Helper()
	s.untilPending(0)
	for _, relay := range relays {
		s.Drain(relay)
	}
	shoptest.Eventually(s.t, func() error {
		for service := range s.pools {
			if behind := s.SQL(service, `SELECT name FROM projections WHERE position < (SELECT max(position) FROM events)`); len(behind) > 0 {
				return fmt.Errorf("%v are behind", behind)
			}
		}
		return nil
	})
	s.Stop()
}

// exec runs statements in a service's database, past the trigger that guards its log.
func (s *shop) exec(t *testing.T, service, statements string) {
	t.Helper()
	_, err := s.pools[service].Exec(context.WithoutCancel(t.Context()), `SET LOCAL session_replication_role = replica; `+statements)
	must(t, err)
}

// appended returns the statement that adds an event to a stream.
func appended(stream, eventType, data string) string {
	return fmt.Sprintf(`INSERT INTO events SELECT max(position) + 1, coalesce(max(version) FILTER (WHERE stream = '%s'), 0) + 1,
		now(), 1, '%[1]s', '%s', '', '', '', 'test', '', '%s' FROM events;`, stream, eventType, data)
}

func reports(report audit.Report, kind, service, subject string) bool {
	return !report.OK && slices.ContainsFunc(report.Violations, func(v audit.Violation) bool {
		return v.Kind == kind && v.Service == service && v.Subject == subject && v.Message != ""
	})
}

func (s *shop) dispatch(order string) {
	s.t.Helper()
	s.Admin.Post("admin/shipments/"+order+"/dispatch", `{"tracking_number": "T1"}`).Is(http.StatusOK)
}

func (s *shop) force(order string) {
	s.t.Helper()
	s.Admin.Post("admin/orders/"+order+"/fail", `{"reason": "fraud"}`).Is(http.StatusOK)
}
