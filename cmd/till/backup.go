package main

import (
	"context"
	"fmt"
	"time"

	"example.com/till/internal/app"
	"example.com/till/internal/backup"
)

type backupCommand struct {
	Dir string `arg:"" help:"A new or empty directory."`

	app.Databases `embed:"" group:"Databases"`
}

func (c *backupCommand) Run(ctx context.Context, t terminal) error {
	manifest, err := app.Backup(ctx, c.Databases, t.logger, c.Dir)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(t.out, "Saved %s in %s.\n", summary(manifest), c.Dir)
	return err
}

type restoreCommand struct {
	Dir string `arg:"" help:"What \"till backup\" wrote."`

	app.Databases `embed:"" group:"Databases"`
}

func (c *restoreCommand) Run(ctx context.Context, t terminal) error {
	return app.Restore(ctx, c.Databases, t.logger, c.Dir, func(manifest backup.Manifest) error {
		fmt.Fprintln(t.progress, `Every database is loaded. If the check that follows is interrupted, run "till verify".`)
		if err := c.verify(ctx, t, manifest); err != nil {
			return fmt.Errorf("the backup is loaded, but not verified: %w", err)
		}
		_, err := fmt.Fprintf(t.out, "Restored and verified %s.\n", summary(manifest))
		return err
	})
}

// verify is "till verify" with the heads that the backup has recorded.
func (c *restoreCommand) verify(ctx context.Context, t terminal, manifest backup.Manifest) error {
	verify := verifyCommand{Databases: c.Databases}
	for _, dump := range manifest.Dumps {
		if dump.Head == nil {
			continue
		}
		var head keptHead
		if head.UnmarshalText(fmt.Appendf(nil, "%s:%d:%s", dump.Service, dump.Head.Position, dump.Head.Hash)) != nil {
			return fmt.Errorf("the manifest has no valid head for %s", dump.Service)
		}
		verify.Head = append(verify.Head, head)
	}
	return verify.Run(ctx, t)
}

func summary(manifest backup.Manifest) string {
	var events int64
	for _, dump := range manifest.Dumps {
		if dump.Head != nil {
			events += dump.Head.Position
		}
	}
	return fmt.Sprintf("%d databases with %d events as of %s", len(manifest.Dumps), events, manifest.TakenAt.Format(time.RFC3339))
}
