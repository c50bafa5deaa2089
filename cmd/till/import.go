package main

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"

	"example.com/till/internal/app"
	"example.com/till/internal/importer"
)

type importCommand struct {
	Products importProducts `cmd:"" help:"Columns sku, name and price; optionally stock, step, fulfilment and buyback_price. Others become attributes."`
	Deposits importDeposits `cmd:"" help:"Columns customer, amount and reference."`
}

type importProducts struct {
	importFile `embed:""`

	Delivery string `env:"-" placeholder:"NAME" help:"Add the stock column to what there is, once for this name. Without it, that is the opening stock."`
}

func (c *importProducts) Run(ctx context.Context, t terminal) error {
	return c.run(ctx, t, true, func(file io.Reader) (checkable, error) { return importer.ReadProducts(file, c.Format, c.Delivery) })
}

type importDeposits struct {
	importFile `embed:""`

	Reference string `env:"-" placeholder:"TEXT" help:"For the rows that have none."`
}

func (c *importDeposits) Run(ctx context.Context, t terminal) error {
	return c.run(ctx, t, false, func(file io.Reader) (checkable, error) { return importer.ReadDeposits(file, c.Format, c.Reference) })
}

type importFile struct {
	File   string `arg:"" help:"A CSV file."`
	DryRun bool   `env:"-" help:"Check the file and print what each row would do."`

	importer.Format `embed:""`
	app.Databases   `embed:"" group:"Databases"`
}

func (c *importFile) Validate() error { return cmp.Or(c.Format.Validate(), c.Databases.Validate()) }

type checkable interface {
	Check(context.Context, importer.Shop) (*importer.Plan, error)
}

func (c *importFile) run(ctx context.Context, t terminal, createShop bool, read func(io.Reader) (checkable, error)) error {
	file, err := os.Open(c.File)
	if err != nil {
		return err
	}
	defer file.Close()
	rows, err := read(file)
	if err != nil {
		return err
	}
	return app.Import(ctx, c.Databases, createShop, t.logger, func(shop importer.Shop) error {
		plan, err := rows.Check(ctx, shop)
		if err != nil {
			return err
		}
		if c.DryRun {
			return printPlan(t.out, plan)
		}
		progress := newProgress(t.progress, "import", "rows")
		err = plan.Apply(ctx, progress.show)
		if progress.end(); err == nil {
			_, err = fmt.Fprintln(t.out, plan.Summary())
		}
		return err
	})
}

func printPlan(out io.Writer, plan *importer.Plan) error {
	buffer := bufio.NewWriter(out)
	for row := range plan.Rows() {
		fmt.Fprintln(buffer, row)
	}
	fmt.Fprintln(buffer, plan.Summary(), "This was a dry run: nothing was imported.")
	return buffer.Flush()
}
