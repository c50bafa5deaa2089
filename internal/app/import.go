package app

import (
	"context"
	"errors"
	"log/slog"

	"example.com/till/internal/importer"
	"example.com/till/services/identity"
)

// Import opens what an import needs, for as long as use runs. It stores nothing of the shop's terms,
// so a shop that it creates still gets its currency and admin key from the first start.
func Import(ctx context.Context, databases Databases, create bool, logger *slog.Logger, use func(importer.Shop) error) error {
	l, err := openLogs(ctx, databases, opening{create: create, logger: logger})
	if err != nil {
		return err
	}
	people, err := identity.Open(ctx, l.databases.configs["identity"], "")
	if err == nil {
		err = use(importer.Shop{Catalog: l.Catalog, Inventory: l.Inventory, Wallet: l.Wallet, Identity: people})
		people.Close()
	}
	return errors.Join(err, l.close())
}
