package app

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"

	"example.com/till/internal/backup"
	"example.com/till/internal/localpg"
)

// Backup saves every database in dir as of one instant. It migrates nothing, so it can precede an upgrade.
func Backup(ctx context.Context, databases Databases, logger *slog.Logger, dir string) (backup.Manifest, error) {
	l, err := databases.locate(ctx, Layout{}, false, logger)
	if err != nil {
		return backup.Manifest{}, err
	}
	manifest, err := backup.Write(ctx, l.shop(logger), dir)
	return manifest, errors.Join(err, l.close())
}

// Restore loads the backup in dir into databases that are missing or empty, and has verify look at them.
func Restore(ctx context.Context, databases Databases, logger *slog.Logger, dir string, verify func(backup.Manifest) error) (err error) {
	saved, err := backup.Open(dir, slices.Sorted(maps.Keys(databases.ByService())))
	if err != nil {
		return err
	}
	l, err := databases.survey(ctx, Layout{}, logger)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, l.close()) }()
	present := slices.DeleteFunc(l.shop(logger).Databases, func(d backup.Database) bool { return slices.Contains(l.missing, d.Service) })
	if err := backup.RequireEmpty(ctx, present); err != nil {
		return err
	}
	if err := l.provide(ctx); err != nil {
		return err
	}
	if err := saved.Load(ctx, l.shop(logger)); err != nil {
		return err
	}
	if err := l.forwardAgain(ctx); err != nil {
		return err
	}
	return verify(saved.Manifest)
}

func (l *located) shop(logger *slog.Logger) backup.Shop {
	shop := backup.Shop{FindTool: localpg.FindTool, Logger: logger}
	if l.private != nil {
		shop.FindTool = l.private.FindTool
	}
	for _, service := range slices.Sorted(maps.Keys(l.configs)) {
		hasLog := slices.ContainsFunc(new(Logs).services(), func(s logged) bool { return s.name == service })
		shop.Databases = append(shop.Databases, backup.Database{Service: service, Config: l.configs[service].ConnConfig, Logged: hasLog})
	}
	return shop
}
