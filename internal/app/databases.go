package app

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5/pgxpool"
)

// ByService returns the field that holds each service's own URL.
func (d *Databases) ByService() map[string]*string {
	return map[string]*string{
		"orders": &d.OrdersDatabaseURL, "inventory": &d.InventoryDatabaseURL, "wallet": &d.WalletDatabaseURL,
		"shipping": &d.ShippingDatabaseURL, "invoicing": &d.InvoicingDatabaseURL, "catalog": &d.CatalogDatabaseURL,
		"identity": &d.IdentityDatabaseURL, "notifications": &d.NotificationsDatabaseURL,
	}
}

// Validate names the first URL that is wrong.
func (d Databases) Validate() error {
	_, err := d.parseOwn()
	if err == nil && d.DatabaseURL != "" {
		_, err = parseURL("database-url", d.DatabaseURL)
	}
	return err
}

// parseOwn returns the databases that have a URL of their own. Two services in one would mix their logs.
func (d Databases) parseOwn() (map[string]*pgxpool.Config, error) {
	configs, users, urls := map[string]*pgxpool.Config{}, map[string]string{}, d.ByService()
	for _, service := range slices.Sorted(maps.Keys(urls)) {
		if *urls[service] == "" {
			continue
		}
		config, err := parseURL(service+"-database-url", *urls[service])
		if err != nil {
			return nil, err
		}
		c := config.ConnConfig
		place := fmt.Sprintf("%s:%d/%s", c.Host, c.Port, cmp.Or(c.Database, c.User))
		if other, taken := users[place]; taken {
			return nil, fmt.Errorf("%s-database-url and %s-database-url name one database, but each service needs its own", other, service)
		}
		configs[service], users[place] = config, service
	}
	return configs, nil
}

func parseURL(setting, url string) (*pgxpool.Config, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", setting, err)
	}
	return config, nil
}
