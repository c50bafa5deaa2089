package app

import (
	"context"
	"log/slog"

	"example.com/till/internal/importer"
	"example.com/till/services/identity"
)

// Import opens what an import needs, for as long as use runs. It stores nothing of the shop's terms,
// so a shop that it creates still gets its currency and admin key from the first start.
func Import(ctx context.Context, databases Databases, create bool, logger *slog.Logger, use func(importer.Shop) error) error {
	return withLogs(ctx, databases, opening{create: create, logger: logger}, func(l *Logs) error {
		people, err := identity.Open(ctx, l.databases.configs["identity"], "")
		if err != nil {
			return err
		}
		defer people.Close()
		return use(importer.Shop{Catalog: l.Catalog, Inventory: l.Inventory, Wallet: l.Wallet, Identity: people})
	})
}
