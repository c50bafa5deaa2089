package app

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
)

const currencyPoll = 200 * time.Millisecond

// shareCurrency lets invoicing run apart, with no setting that could be wrong. A process that has checked
// the currency against orders leaves a copy in invoicing's database, and any other waits for that.
// It misses nothing meanwhile: there is no order before a gateway has started.
func (a *App) shareCurrency(ctx context.Context) error {
	if a.logs.Invoicing == nil {
		return nil
	}
	db := a.logs.Invoicing.DB()
	if a.Orders != nil {
		_, err := db.Exec(ctx, `INSERT INTO shop (currency) VALUES ($1) ON CONFLICT DO NOTHING`, a.config.Currency)
		return err
	}
	for first := true; ; first = false {
		if err := db.QueryRow(ctx, `SELECT currency FROM shop`).Scan(&a.config.Currency); !errors.Is(err, pgx.ErrNoRows) {
			return err
		}
		if first {
			a.logger.Warn("invoicing is waiting for the first start of api, which fixes the currency")
		}
		select {
		case <-time.After(currencyPoll):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
