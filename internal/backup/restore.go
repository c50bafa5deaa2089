package backup

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"example.com/till/internal/database"
)

// RequireEmpty refuses databases that have any table, and changes nothing.
func RequireEmpty(ctx context.Context, databases []Database) error {
	var used []string
	for _, d := range databases {
		if name, empty, err := inspect(ctx, d); err != nil {
			return fmt.Errorf("the %s database: %w", d.Service, err)
		} else if !empty {
			used = append(used, name)
		}
	}
	if len(used) > 0 {
		return fmt.Errorf("a restore overwrites nothing, and these databases are not empty: %s; "+
			"choose a new --data directory or other databases, or drop these if nothing in them is needed", strings.Join(used, ", "))
	}
	return nil
}

func inspect(ctx context.Context, d Database) (name string, empty bool, _ error) {
	conn, err := database.Connect(ctx, d.Config)
	if err != nil {
		return "", false, err
	}
	defer conn.Close(ctx)
	if err := database.RequireUTF8(conn); err != nil {
		return "", false, err
	}
	err = conn.QueryRow(ctx, `SELECT current_database(), NOT EXISTS (
		SELECT FROM pg_tables WHERE schemaname NOT IN ('pg_catalog', 'information_schema'))`).Scan(&name, &empty)
	return name, empty, err
}

// Load fills the shop's empty databases. It commits none until all are filled,
// so a load that fails or is killed before that can simply be run again.
func (b *Backup) Load(ctx context.Context, shop Shop) error {
	conns := make([]*pgx.Conn, len(shop.Databases))
	for i, d := range shop.Databases {
		conn, err := database.Connect(ctx, d.Config)
		if err != nil {
			return err
		}
		defer conn.Close(ctx)
		conns[i] = conn
	}
	group, filling := errgroup.WithContext(ctx)
	for i, dump := range b.Dumps {
		group.Go(func() error { return b.fill(filling, shop, dump, conns[i]) })
	}
	if err := group.Wait(); err != nil {
		return fmt.Errorf("nothing was restored, so it is safe to try again: %w", err)
	}
	for i, conn := range conns {
		// A pooler would hand pg_restore's settings on to other clients.
		if _, err := conn.Exec(context.WithoutCancel(ctx), `RESET ALL; SET LOCAL synchronous_commit = on; COMMIT`); err != nil {
			return fmt.Errorf("only some databases may be restored, so drop them all and try again: committing %s: %w", b.Dumps[i].Service, err)
		}
	}
	return nil
}

func (b *Backup) fill(ctx context.Context, shop Shop, dump Dump, conn *pgx.Conn) error {
	tool, err := shop.FindTool(ctx, "pg_restore", dump.ToolVersion)
	if err != nil {
		return err
	}
	file, err := b.open(dump)
	if err != nil {
		return err
	}
	defer file.Close()
	cmd := command(ctx, tool, "--exit-on-error", "--no-owner", "--no-privileges", "--no-tablespaces", "--no-comments",
		"--no-publications", "--no-subscriptions")
	cmd.Stdin = file
	if _, err = conn.Exec(ctx, `BEGIN; `+noIdleTimeout); err == nil {
		err = runOn(ctx, conn.PgConn(), cmd)
	}
	if err != nil {
		return fmt.Errorf("filling the %s database: %w", dump.Service, err)
	}
	return nil
}
