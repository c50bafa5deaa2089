package console_test

import (
	"os"
	"strings"
	"testing"

	"example.com/till/internal/browsertest"
	"example.com/till/internal/shoptest"
)

func TestMain(m *testing.M) { os.Exit(shoptest.Main(m)) }

func TestLinkSignsInAndLeavesNoKeyInTheAddress(t *testing.T) {
	shop := shoptest.Shared(t)
	page := browsertest.Open(t, shop.URL+"/console#key="+shoptest.AdminKey)
	page.See("main", "Signed in")
	if address := page.Eval("location.href"); strings.Contains(address, shoptest.AdminKey) {
		t.Errorf("the address is %s", address)
	}
	page.Go("/console")
	page.See("main", "Signed in")
}
