package main

import (
	"context"
	"errors"
	"fmt"
	"text/tabwriter"
	"time"

	"example.com/till/eventstore"
	"example.com/till/internal/app"
	"example.com/till/internal/inspect"
)

type rebuildCommand struct {
	Names []string `arg:"" optional:"" name:"name" help:"Read models to rebuild."`
	All   bool     `env:"-" help:"Rebuild every read model."`
	List  bool     `env:"-" help:"List the read models."`
	Check bool     `env:"-" help:"Report how the live tables differ from a rebuild, and leave them."`

	app.Databases `embed:"" group:"Databases"`
}

func (c *rebuildCommand) Validate() error {
	if named, flagged := len(c.Names) > 0, c.All || c.List; named == flagged || c.All && c.List {
		return errors.New("give the names of read models, --all or --list")
	}
	for _, name := range c.Names {
		if _, err := inspect.Find("read model", name, app.ReadModels(), func(name string) string { return name }); err != nil {
			return err
		}
	}
	return nil
}

func (c *rebuildCommand) Run(ctx context.Context, t terminal) error {
	tuneCollector()
	return app.Attach(ctx, c.Databases, t.logger, func(logs *app.Logs) error {
		if c.List {
			return listModels(ctx, t, logs.All)
		}
		if c.All {
			c.Names = app.ReadModels()
		}
		var errs []error
		for _, name := range c.Names {
			errs = append(errs, c.runOne(ctx, t, logs.All, name))
			if ctx.Err() != nil {
				return errors.New("interrupted; the live tables are whole")
			}
		}
		return errors.Join(errs...)
	})
}

func (c *rebuildCommand) runOne(ctx context.Context, t terminal, logs inspect.Logs, name string) error {
	log, _, err := logs.Projection(name)
	if err != nil {
		return err
	}
	progress := newProgress(t.progress, name, "events")
	if c.Check {
		found, err := log.Check(ctx, name, progress.show)
		if progress.end(); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		return reportDifferences(t, name, found)
	}
	err = log.Rebuild(ctx, name, progress.show)
	if progress.end(); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	_, err = fmt.Fprintf(t.out, "%s: rebuilt from %d events in %v\n", name, progress.position, time.Since(progress.start).Round(time.Millisecond))
	return err
}

func reportDifferences(t terminal, name string, found eventstore.Differences) error {
	if found.Count == 0 {
		_, err := fmt.Fprintf(t.out, "%s: equals its log\n", name)
		return err
	}
	for _, d := range found.Samples {
		side := "missing from the live table"
		if d.Live {
			side = "only in the live table"
		}
		fmt.Fprintf(t.out, "%s: %s: %s\n", name, side, printable(d.Row))
	}
	return fmt.Errorf("%s differs from its log in %d rows; \"till rebuild %[1]s\" repairs it", name, found.Count)
}

func listModels(ctx context.Context, t terminal, logs inspect.Logs) error {
	table := tabwriter.NewWriter(t.out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAME\tSERVICE\tVERSION\tPOSITION\tLAG\tSTATE")
	for _, model := range logs.Projections() {
		s, err := model.Status(ctx)
		if err != nil {
			return err
		}
		state := "live"
		if s.Rebuilding {
			state = "rebuilding"
		} else if s.Paused {
			state = "paused"
		}
		fmt.Fprintf(table, "%s\t%s\t%d\t%d\t%d\t%s\n", s.Name, s.Source, s.Version, s.Position, s.Lag, state)
	}
	return table.Flush()
}
