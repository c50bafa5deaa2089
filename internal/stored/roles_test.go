package stored_test

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"example.com/till/internal/app"
	"example.com/till/internal/tilltest"
)

func TestTheManualsRolesRunAShopAndReachOnlyTheirOwnDatabase(t *testing.T) {
	site := tilltest.NewSite(t, "TILL_DATABASE_URL=")
	for service := range new(app.Databases).ByService() {
		site.Exec("postgres", roleStatements(t, service)...)
		site.Settings = append(site.Settings, "TILL_"+strings.ToUpper(service)+"_DATABASE_URL="+asRole(t, site, service, service))
	}
	shop := site.Serve()
	sku, ada := shop.Product("1", "1"), shop.Customer("1")

	frozen, err := pgx.Connect(t.Context(), asRole(t, site, "orders", "orders"))
	check(t, err)
	defer frozen.Close(t.Context())
	_, err = frozen.Exec(t.Context(), `BEGIN; SELECT take_lock('log')`)
	check(t, err)
	ada.Buy(sku, "1").Is(201, `{"status": "completed"}`)

	site.Settle(shop)
	site.Till("rebuild", "--all").Exits(0)
	site.Till("backup", filepath.Join(t.TempDir(), "backup")).Exits(0)
	if _, err := pgx.Connect(t.Context(), asRole(t, site, "orders", "wallet")); err == nil || !strings.Contains(err.Error(), "permission denied") {
		t.Errorf("connecting to the wallet's database as orders: got %v, want permission denied", err)
	}
}

func roleStatements(t *testing.T, service string) []string {
	t.Helper()
	manual, err := os.ReadFile("../../docs/operations.md")
	check(t, err)
	_, block, _ := strings.Cut(string(manual), "```sql\n")
	block, _, _ = strings.Cut(block, "\n```")
	return strings.Split(strings.ReplaceAll(block, "orders", service), "\n")
}

func asRole(t *testing.T, site *tilltest.Site, role, database string) string {
	t.Helper()
	address, err := url.Parse(site.DatabaseURL("till_" + database))
	check(t, err)
	address.User = url.UserPassword("till_"+role, "change-me")
	return address.String()
}
