package app

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"example.com/till/aggregates/order"
	"example.com/till/aggregates/value"
	"example.com/till/services/notifications"
)

const minAdminKeyLength = 24

// Databases says where the data is. Its tags make each field a flag and a variable.
type Databases struct {
	Data        string `placeholder:"DIR" help:"Holds the private Postgres when no URL is given. The default is kept between runs."`
	DatabaseURL string `placeholder:"URL" help:"A Postgres server on which to create and use till_orders, till_wallet and so on."`

	OrdersDatabaseURL    string `placeholder:"URL" help:"An existing database for orders."`
	InventoryDatabaseURL string `placeholder:"URL" help:"An existing database for inventory."`
	WalletDatabaseURL    string `placeholder:"URL" help:"An existing database for wallet."`
	ShippingDatabaseURL  string `placeholder:"URL" help:"An existing database for shipping."`
	InvoicingDatabaseURL string `placeholder:"URL" help:"An existing database for invoicing."`
	CatalogDatabaseURL   string `placeholder:"URL" help:"An existing database for catalog."`
	IdentityDatabaseURL  string `placeholder:"URL" help:"An existing database for identity."`

	NotificationsDatabaseURL string `placeholder:"URL" help:"An existing database for notifications."`
}

// Config is all that a running shop needs. Its tags make each field a flag and a variable.
type Config struct {
	Databases `embed:"" group:"Databases"`
	Layout    `embed:"" group:"Services and brokers"`
	Public    `embed:"" group:"Accounts and rate limits"`

	AdminKey   string       `placeholder:"KEY" help:"At least 24 characters. Without it, one is made at the first start and shown once."`
	Currency   string       `default:"CREDIT" help:"What credit is called. The first start fixes it."`
	OrderLimit value.Amount `default:"50000" help:"An order above this total fails."`

	TimeoutSubmitted      time.Duration `default:"120s" help:"How long an order may wait for its stock."`
	TimeoutStockReserved  time.Duration `default:"120s" help:"How long an order may wait for its payment."`
	TimeoutShipping       time.Duration `default:"180s" help:"How long an instant order may wait for its dispatch."`
	TimeoutManualShipping time.Duration `default:"168h" help:"How long an order may wait for the warehouse."`

	Webhooks notifications.Settings `embed:"" prefix:"webhook-" group:"Webhooks"`
}

// Validate names the first setting that is wrong.
func (c Config) Validate() error {
	switch {
	case c.AdminKey != "" && utf8.RuneCountInString(c.AdminKey) < minAdminKeyLength:
		return fmt.Errorf("admin-key must have at least %d characters", minAdminKeyLength)
	case strings.TrimSpace(c.AdminKey) != c.AdminKey || strings.ContainsFunc(c.AdminKey, unicode.IsControl):
		return errors.New("admin-key must fit in a header: no control characters, and no space at either end")
	case c.OrderLimit < 0 || !value.InRange(c.OrderLimit):
		return errors.New("order-limit must be 0 or more, and below 10^12")
	case min(c.TimeoutSubmitted, c.TimeoutStockReserved, c.TimeoutShipping, c.TimeoutManualShipping) <= 0:
		return errors.New("each timeout must be above 0")
	}
	if err := value.CheckID(c.Currency); err != nil {
		return fmt.Errorf("currency %w", err)
	}
	return cmp.Or(c.Public.check(), c.Layout.check(), c.Webhooks.Validate(), c.Databases.Validate(), c.checkURLs())
}

func (c Config) terms() order.Terms {
	return order.Terms{
		Limit: c.OrderLimit, Submitted: c.TimeoutSubmitted, StockReserved: c.TimeoutStockReserved,
		Shipping: c.TimeoutShipping, ManualShipping: c.TimeoutManualShipping,
	}
}
