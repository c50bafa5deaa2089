package main

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"example.com/till/internal/shoptest"
)

func TestEventsPrintsEachView(t *testing.T) {
	o := newOperator(t)
	id := o.buy()
	deposited := o.admin.Get("admin/services/wallet/streams/wallet-ada").Text("items.0.recorded_at")
	for line, want := range map[string]string{
		"":                           `^RECORDED .*\n\S+Z +orders +1 +order-` + id + ` +1 +OrderSubmitted +\{.*…\n(.*\n){3}$`,
		"--after 1 --limit 1 --json": `^\{"service":"orders","position":2,.*"type":"PaymentRequested".*\}\n$`,
		"wallet --type WalletDebited,PaymentCaptured":    `^RECORDED .*\n.*WalletDebited.*\n.*PaymentCaptured.*\n$`,
		"wallet --prefix holding- --json":                `^\{.*"stream":"holding-ada-potion".*\n$`,
		"wallet wallet-ada --after 1 --json":             `^\{.*"version":2,"type":"WalletDebited".*\n$`,
		"wallet wallet-ada --type WalletCredited --json": `^\{.*"version":1,.*\n$`,
		"wallet wallet-ada --state":                      `^\{"stream":"wallet-ada","version":2,"state":\{.*"balance":"999.00"`,
		"wallet wallet-ada --state --version 1":          `"balance":"1000.00"`,
		"wallet wallet-ada --state --at " + deposited:    `"balance":"1000.00"`,
		"catalog --streams":                              `^ VERSION  STREAM\n +1  product-parcel\n +1  product-potion\n$`,
		"wallet --streams --prefix w --json":             `^\{"stream":"wallet-ada","version":2\}\n$`,
		"--order " + strings.ToUpper(id):                 `(?s)OrderSubmitted.*StockReserved.*WalletDebited.*ShipmentDispatched.*OrderCompleted.*InvoiceIssued`,
	} {
		o.run("events "+line, 0, want)
	}
	o.run("events wallet wallet-bob", 1, `wallet has no stream "wallet-bob"`)
	o.run("events --order 7", 1, "there is no order 7")
	for _, line := range []string{"bank", "--state", "--version 1", "--streams -f", "--limit=-1", "--order 7 --type X", "wallet w --prefix w", "wallet w --streams"} {
		o.run("events "+line, 2)
	}

	log, stream := o.start("events orders --type OrderCompleted --follow --json"), o.start("events wallet wallet-ada -f --limit 3")
	log.says(&log.stdout, id)
	stream.says(&stream.stdout, id)
	o.admin.Put("admin/customers/adam", `{"name": "Adam"}`).Is(201)
	o.admin.Post("admin/customers/adam/deposits", `{"amount": 1}`).Is(201)
	next := o.buy()
	log.says(&log.stdout, `^.*`+id+`.*\n.*`+next+`.*\n$`)
	log.signal(os.Interrupt).exits(0)
	stream.exits(0).says(&stream.stdout, `^RECORDED.*\n(.* wallet-ada .*\n){3}$`)
}

func TestOneRequestIDFindsAnOrdersWholeWay(t *testing.T) {
	o := newOperator(t, "TILL_TIMEOUT_MANUAL_SHIPPING=1ms")
	placed := []string{"OrderSubmitted", "PaymentRequested", "ShipmentRequested"}
	for sku, rest := range map[string][]string{
		"potion": {"OrderCompleted"},
		"parcel": {"CancellationRequested", "OrderFailed", "Confirmed", "Confirmed"},
	} {
		request := "buy-a-" + sku
		id := o.ada.With("X-Request-Id", request).Place(sku, "1")
		o.server.says(&o.server.stderr, `method=POST path=/api/v1/orders status=202 .*request_id=`+request)
		steps := regexp.MustCompile(`type=(?:Release|Refund)?(\w+) order_id=` + id + ` request_id=` + request)
		shoptest.Eventually(t, func() error {
			var got []string
			for _, step := range steps.FindAllStringSubmatch(o.server.stderr.String(), -1) {
				got = append(got, step[1])
			}
			if want := slices.Concat(placed, rest); !slices.Equal(got, want) {
				return fmt.Errorf("got %v, want %v", got, want)
			}
			return nil
		})
	}
	o.server.says(&o.server.stderr, `type=OrderFailed .* request_id=buy-a-parcel reason=timed_out`)
}

func TestAReaderThatDoesNotReadDelaysNeitherOthersNorShutdown(t *testing.T) {
	const path, products = "admin/services/catalog/events?after=2", 400 // of 16 kB each, which is more than a socket buffers
	o := newOperator(t, "TILL_LOG_LEVEL=warn")
	for range 6 { // more than a log has connections
		o.admin.Follow(path)
	}
	feed := o.admin.Follow(path)
	for i := range products {
		o.admin.Put(fmt.Sprint("admin/products/", i), `{"name": "Tome", "price": 1, "attributes": {"text": "`+strings.Repeat("x", 16_000)+`"}}`).Is(201)
		feed.Next(fmt.Sprint(i + 3))
	}
	o.ada.Buy("potion", "1").Is(201, `{"status": "completed"}`)
	parcel := o.ada.With("Last-Event-ID", "2").Follow("orders/" + o.ada.Place("parcel", "1") + "/updates")
	parcel.Next("3", `{"status": "shipping"}`)

	o.server.signal(syscall.SIGTERM).exits(0)
	feed.Ends()
	parcel.Ends()
	if said := o.server.stderr.String(); said != "" {
		t.Errorf("the server had trouble:\n%s", said)
	}
}
