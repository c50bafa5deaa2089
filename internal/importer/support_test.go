package importer_test

import (
	"context"
	"log/slog"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/till/internal/app"
	"example.com/till/internal/importer"
	"example.com/till/internal/shoptest"
)

func TestMain(m *testing.M) { os.Exit(shoptest.Main(m)) }

type checkable interface {
	Check(context.Context, importer.Shop) (*importer.Plan, error)
}

// A file is read when it is imported.
type file func(importer.Format) (checkable, error)

func products(text string) file { return delivery("", text) }

func delivery(name, text string) file {
	return func(f importer.Format) (checkable, error) {
		return importer.ReadProducts(strings.NewReader(text), f, name)
	}
}

func deposits(text string) file { return depositsAs("", text) }

func depositsAs(reference, text string) file {
	return func(f importer.Format) (checkable, error) {
		return importer.ReadDeposits(strings.NewReader(text), f, reference)
	}
}

func (f file) in(format importer.Format) file {
	return func(importer.Format) (checkable, error) { return f(format) }
}

// A desk imports into the shared shop while it is served, through stores of its own, as the command does.
type desk struct {
	*shoptest.Shop
	t      *testing.T
	stores importer.Shop
}

func atDesk(t *testing.T, test func(desk)) {
	shop := shoptest.Shared(t)
	err := app.Import(t.Context(), shop.Config.Databases, false, slog.New(slog.DiscardHandler), func(stores importer.Shop) error {
		test(desk{shop, t, stores})
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func (d desk) check(f file) (*importer.Plan, error) {
	read, err := f(importer.Format{})
	if err != nil {
		return nil, err
	}
	return read.Check(d.t.Context(), d.stores)
}

func (d desk) plan(f file) *importer.Plan {
	d.t.Helper()
	plan, err := d.check(f)
	if err != nil {
		d.t.Fatal(err)
	}
	return plan
}

func (d desk) apply(plan *importer.Plan, summary string) {
	d.t.Helper()
	if err := plan.Apply(d.t.Context(), func(_, _ int64) {}); err != nil {
		d.t.Fatal(err)
	}
	if got := plan.Summary(); got != summary {
		d.t.Errorf("got  %s\nwant %s", got, summary)
	}
}

func (d desk) imports(f file, summary string) {
	d.t.Helper()
	d.apply(d.plan(f), summary)
}

func (d desk) reads(how string, f file, want ...string) {
	d.t.Helper()
	if plan, err := d.check(f); err != nil {
		d.t.Errorf("%s: %v", how, err)
	} else if diff := cmp.Diff(want, slices.Collect(plan.Rows())); diff != "" {
		d.t.Errorf("%s (-want +got):\n%s", how, diff)
	}
}

// refuses wants one line of the error for each beginning, in order.
func (d desk) refuses(f file, beginnings ...string) {
	d.t.Helper()
	_, err := d.check(f)
	if err == nil {
		d.t.Errorf("the file was taken, but want %q", beginnings)
		return
	}
	lines := strings.Split(err.Error(), "\n  ")
	if !slices.EqualFunc(lines[min(1, len(lines)-1):], beginnings, strings.HasPrefix) {
		d.t.Errorf("got %v\nwant %s", err, strings.Join(beginnings, "\n  "))
	}
}

func (d desk) customers(ids ...string) {
	for _, id := range ids {
		if reply := d.Admin.Put("admin/customers/"+id, `{"name": "Ada"}`); reply.Status != 200 {
			reply.Is(201)
		}
	}
}

func sample(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
