// Package backup saves all of a shop's databases as of one instant, and loads them again.
//
// A directory is a backup only once it has its manifest, which is written last. Neither a backup
// nor a database is ever overwritten. See docs/backup.md.
package backup

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"example.com/till/internal/localpg"
)

// A Database is that of one service.
type Database struct {
	Service string
	Config  *pgx.ConnConfig
	Logged  bool // it holds an event log
}

// A Shop is the databases to save or to fill.
type Shop struct {
	Databases []Database // always in the same order, so that two backups cannot deadlock
	FindTool  func(ctx context.Context, name string, version int) (localpg.Tool, error)
	Logger    *slog.Logger
}

// Write saves the shop in dir, which must be missing or empty. If it fails it removes what it wrote.
func Write(ctx context.Context, shop Shop, dir string) (_ Manifest, err error) {
	d, err := newDraft(dir, shop.Databases)
	if err != nil {
		return Manifest{}, err
	}
	defer func() { err = errors.Join(err, d.close(err == nil)) }()
	at, err := shop.takeInstant(ctx)
	if err != nil {
		return Manifest{}, err
	}
	defer at.close(ctx)

	manifest := Manifest{Format: format, TakenAt: at.time, Dumps: make([]Dump, len(at.snapshots))}
	group, ctx := errgroup.WithContext(ctx)
	for i, s := range at.snapshots {
		group.Go(func() (err error) {
			manifest.Dumps[i], err = shop.dump(ctx, s, d.files[i])
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return Manifest{}, err
	}
	return manifest, d.seal(manifest)
}

// dump ends the snapshot by closing its connection, not by a rollback:
// a pooler then discards the backend, with all that pg_dump has prepared there.
func (shop Shop) dump(ctx context.Context, s *snapshot, file *os.File) (Dump, error) {
	defer s.reader.Close(ctx)
	tool, err := shop.FindTool(ctx, "pg_dump", s.version)
	if err != nil {
		return Dump{}, err
	}
	sum := sha256.New()
	// What a rebuild has computed so far is of no use without its process.
	cmd := command(ctx, tool, "--format=custom", "--no-blobs", "--exclude-schema=rebuild_*", "--exclude-table-data=rebuilds")
	cmd.Stdout = io.MultiWriter(file, sum)
	if err := runOn(ctx, s.reader.PgConn(), cmd); err != nil {
		return Dump{}, fmt.Errorf("saving the %s database: %w", s.Service, err)
	}
	return Dump{Service: s.Service, ToolVersion: tool.Version, SHA256: hex.EncodeToString(sum.Sum(nil)), Head: s.head}, file.Sync()
}
