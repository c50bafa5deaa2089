// Command till is a checkout backend for shops that sell for prepaid credit.
// It exits with 0 when done, 1 on a failure and 2 on wrong usage.
package main

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"example.com/till/internal/app"
)

type commandLine struct {
	Serve   serveCommand   `cmd:"" help:"Migrate the databases and run the shop."`
	Demo    demoCommand    `cmd:"" help:"Run a throw-away shop with a storefront, and drills that break it."`
	Migrate migrateCommand `cmd:"" help:"Create and migrate the databases, then exit."`
	Rebuild rebuildCommand `cmd:"" help:"Compute read models afresh from their logs, while the shop runs."`
	Events  eventsCommand  `cmd:"" help:"Read or follow a log, a stream or an order's timeline."`
	Verify  verifyCommand  `cmd:"" help:"Walk each log's hash chain, and print its head."`
	Audit   auditCommand   `cmd:"" help:"Check the books against the raw logs."`
	Backup  backupCommand  `cmd:"" help:"Save all databases as of one instant, while the shop runs."`
	Restore restoreCommand `cmd:"" help:"Load a backup into empty databases, and verify it."`
	Import  importCommand  `cmd:"" help:"Import products or deposits from a CSV file."`
	Bench   benchCommand   `cmd:"" help:"Place orders as fast as a shop takes them, then check its books."`
	Version versionCommand `cmd:"" help:"Print the version."`

	LogLevel  slog.Level `default:"info" help:"debug, info, warn or error. Requests are logged at info."`
	LogFormat string     `default:"text" enum:"text,json" help:"text or json."`
}

// A terminal is where a command writes: its result to out, how it is going to progress, and all else to the log.
type terminal struct {
	out, progress io.Writer
	logger        *slog.Logger
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // so that a second signal ends the process at once
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) (status int) {
	var line commandLine
	parser := kong.Must(&line, kong.Name("till"), kong.Description("Checkout for shops that sell for prepaid credit."),
		kong.DefaultEnvars("TILL"), kong.Writers(stdout, stderr), kong.BindTo(ctx, (*context.Context)(nil)))
	command, err := parser.Parse(args)
	if err != nil {
		fmt.Fprintf(stderr, "till: %v\nRun \"till --help\" for usage.\n", err)
		return 2
	}
	log := newLogBuffer(stderr)
	defer log.flush()
	if err := command.Run(terminal{stdout, stderr, newLogger(log, line.LogLevel, line.LogFormat)}); err != nil {
		fmt.Fprintf(log, "till: %v\n", err)
		return 1
	}
	return 0
}

type versionCommand struct{}

func (versionCommand) Run(t terminal) error {
	_, err := fmt.Fprintln(t.out, "till", app.Version())
	return err
}

type migrateCommand struct {
	app.Databases `embed:"" group:"Databases"`
}

func (c *migrateCommand) Run(ctx context.Context, t terminal) error {
	if err := app.Migrate(ctx, c.Databases, t.logger); err != nil {
		return err
	}
	_, err := fmt.Fprintln(t.out, "The databases are up to date.")
	return err
}
