package api_test

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"

	"example.com/till/internal/shoptest"
)

func TestABodyThatWouldBeCostlyToDecodeIsRefused(t *testing.T) {
	shop := shoptest.Shared(t)
	ada, sku := shop.Customer("0"), shop.Product("0", "9")
	nested := func(depth int) string {
		return shoptest.Order(sku, "1", `"ship_to": `+strings.Repeat(`{"a":`, depth)+"1"+strings.Repeat("}", depth))
	}
	ada.Post("orders", nested(32)).Is(202)
	ada.Post("orders", nested(33)).Refused(422, "invalid_request", "ship_to")
	ada.Post("orders", nested(9000)).Refused(400, "malformed_request", "ship_to")
	ada.Post("orders", `{"lines": [`+strings.Repeat("{},", 300_000)+`{}]}`).Refused(400, "malformed_request", "lines")
	ada.Post("orders", shoptest.Order(sku, "1", `"reference": "`+strings.Repeat("[{", 500)+`"`)).Is(202)
}

func TestOversizedHeadersAreRefused(t *testing.T) {
	shop := shoptest.Shared(t)
	conn, err := net.Dial("tcp", strings.TrimPrefix(shop.URL, "http://"))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	fmt.Fprintf(conn, "GET /info HTTP/1.1\r\nHost: till\r\nX-Filler: %s\r\n\r\n", strings.Repeat("x", 40<<10))
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	equal(t, "status", response.StatusCode, http.StatusRequestHeaderFieldsTooLarge)
}
