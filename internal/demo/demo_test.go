package demo

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"sync"
	"testing"

	"golang.org/x/sync/errgroup"

	"example.com/till/internal/pgtest"
	"example.com/till/internal/shoptest"
)

// The tests share one demo, and none of them runs in parallel, since drills run one at a time.
var shared struct {
	sync.Once
	*Demo
	err  error
	base string
	stop func() error
}

func TestMain(m *testing.M) {
	code := m.Run()
	if shared.stop != nil {
		if err := shared.stop(); err != nil {
			fmt.Fprintln(os.Stderr, err)
			code = 1
		}
	}
	os.Exit(code)
}

func serveShared() error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	if shared.Demo, err = Open(context.Background(), Config(shoptest.AdminKey), slog.New(slog.DiscardHandler)); err != nil {
		return errors.Join(err, listener.Close())
	}
	ctx, cancel := context.WithCancel(context.Background())
	var serving errgroup.Group
	serving.Go(func() error { return shared.Serve(ctx, listener) })
	shared.base = "http://" + listener.Addr().String()
	shared.stop = func() error {
		cancel()
		return errors.Join(serving.Wait(), shared.Close())
	}
	return nil
}

// visit returns clients of the shared demo.
func visit(t *testing.T) (public, admin shoptest.Client) {
	t.Helper()
	pgtest.Binaries(t) // so that nothing is downloaded
	if shared.Do(func() { shared.err = serveShared() }); shared.err != nil {
		t.Fatal(shared.err)
	}
	public = shoptest.Dial(t, shared.base)
	return public, public.WithKey(shoptest.AdminKey)
}

func TestTheCatalogIsAnAtlasOfTheElements(t *testing.T) {
	public, _ := visit(t)
	if n := len(public.Get("products?limit=1000").Is(200).Each("sku")); n != 118 {
		t.Errorf("got %d products, want 118", n)
	}
	public.Get("products/AU").Is(200, `{"name": "Gold", "price": "80.00", "buyback_price": "64.00", "step": "0.01",
		"attributes": {"number": 79, "symbol": "Au", "atomic_mass": "196.97", "group": 11, "period": 6, "prices": "made up"}}`)
	public.Get("products/OG").Is(200, `{"name": "Oganesson", "attributes": {"number": 118, "mass_number": "294", "group": 18, "period": 7}}`)
	public.Get("products/OG/stock").Is(200, `{"available": "5"}`)
}

func TestEveryElementHasItsPlaceInTheTable(t *testing.T) {
	for number, want := range map[int][2]int{
		1: {1, 1}, 2: {1, 18}, 4: {2, 2}, 5: {2, 13}, 13: {3, 13}, 21: {4, 3}, 26: {4, 8}, 54: {5, 18},
		56: {6, 2}, 57: {6, 0}, 70: {6, 0}, 71: {6, 3}, 87: {7, 1}, 92: {7, 0}, 104: {7, 4}, 117: {7, 17},
	} {
		if period, group := place(number); [2]int{period, group} != want {
			t.Errorf("element %d: got period %d and group %d, want %v", number, period, group, want)
		}
	}
}
