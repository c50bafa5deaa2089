package main

import (
	"context"
	"fmt"

	"example.com/till/internal/app"
)

type auditCommand struct {
	JSON bool `env:"-" help:"Print the report as JSON."`

	OutsideShipping bool `help:"A service of yours ships, so its answers are not in the log of shipping."`

	app.Databases `embed:"" group:"Databases"`
}

func (c *auditCommand) Run(ctx context.Context, t terminal) error {
	return app.Attach(ctx, c.Databases, t.logger, func(logs *app.Logs) error {
		logs.OutsideShipping = c.OutsideShipping
		report, err := logs.Audit(ctx)
		switch {
		case err != nil:
			return err
		case c.JSON:
			err = printJSON(t.out, report)
		case report.OK:
			_, err = fmt.Fprintf(t.out, "The books are right: %d events read, %d orders still on their way.\n", report.Events, report.Pending)
		default:
			for _, v := range report.Violations {
				fmt.Fprintf(t.out, "%s  %s  %s: %s\n", v.Kind, v.Service, printable(v.Subject), printable(v.Message))
			}
		}
		if !report.OK {
			return fmt.Errorf("the books are not right; violations: %d", report.Total)
		}
		return err
	})
}
