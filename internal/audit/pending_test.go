package audit_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"

	"example.com/till/internal/audit"
	"example.com/till/internal/shoptest"
)

// load trades until stop is called, and counts its rounds. It never waits for a relay.
func (s *shop) load() (rounds *atomic.Int64, stop func()) {
	gold, mug := s.Product("1.005", "100000", `"max_per_customer": "40"`, `"buyback_price": "1"`), s.Product("3", "100000", shoptest.Manual)
	ctx, cancel := context.WithCancel(s.t.Context())
	var traders errgroup.Group
	rounds = new(atomic.Int64)
	for _, credit := range []string{"100000", "0"} {
		c := s.Customer(credit)
		traders.Go(func() (err error) {
			for ctx.Err() == nil && err == nil {
				err = s.trade(c, gold, mug, rounds.Add(1))
			}
			return err
		})
	}
	stop = func() { cancel(); must(s.t, traders.Wait()) }
	s.t.Cleanup(stop)
	return rounds, stop
}

// trade lets each request be refused, since what it races with may have won.
func (s *shop) trade(c shoptest.Customer, gold, mug string, round int64) error {
	parcel := c.Post("orders", shoptest.Order(mug, "1"))
	replies := []shoptest.Reply{
		c.Post("desk/sell", fmt.Sprintf(`{"sku": %q, "quantity": 1}`, gold)),
		parcel, c.Post("orders", shoptest.Order(gold, "1")), c.Post("me/holdings/"+gold+"/consume", `{"quantity": 1}`),
		s.Admin.Post("admin/customers/"+c.ID+"/deposits", `{"amount": "2"}`),
		s.Admin.Post("admin/products/"+mug+"/write-offs", `{"quantity": 1}`),
	}
	switch id := parcel.Text("id"); round % 4 {
	case 0:
		replies = append(replies, c.Post("orders/"+id+"/cancel", ""))
	case 1:
		replies = append(replies, s.Admin.Post("admin/orders/"+id+"/fail", `{"reason": "fraud"}`))
	case 2:
		replies = append(replies, s.Admin.Post("admin/shipments/"+id+"/fail", `{"reason": "broken"}`))
	default:
		replies = append(replies, s.Admin.Post("admin/shipments/"+id+"/dispatch", `{"tracking_number": "T1"}`))
	}
	for _, reply := range replies {
		if reply.Status == 0 || reply.Status >= http.StatusInternalServerError {
			return fmt.Errorf("trading: %v", reply)
		}
	}
	return nil
}

func TestLoadAndPausedRelaysRaiseNoAlarm(t *testing.T) {
	s := start(t)
	rounds, stop := s.load()
	auditAWhile := func() {
		for audits, until := 0, rounds.Load()+12; audits < 3 || rounds.Load() < until; audits++ {
			s.passes()
		}
	}
	auditAWhile()
	for _, relay := range relays {
		release := s.Hold(relay)
		auditAWhile()
		release()
	}
	stop()
	s.untilPending(0)
}

func TestAnOrderBehindAPausedRelayIsPending(t *testing.T) {
	s := start(t)
	gold, ada := s.Product("1", "100"), s.Customer("100")
	for _, relay := range checkoutRelays {
		release := s.Hold(relay)
		order := ada.Place(gold, "1")
		source, _, _ := strings.Cut(relay, "-to-")
		shoptest.Eventually(t, func() error {
			if len(s.SQL(source, `SELECT type FROM events WHERE correlation_id = $1`, order)) == 0 {
				return fmt.Errorf("the order has not reached %s", source)
			}
			return nil
		})
		s.untilPending(1)
		release()
		s.UntilEvent("invoicing", "invoice-"+order, "InvoiceIssued")
		s.untilPending(0)
	}
}

func TestAReturnOrSaleBehindAPausedRelayIsPending(t *testing.T) {
	s := start(t)
	gold, ada := s.Product("1", "100", `"buyback_price": "1"`), s.Customer("100")
	for relay, pending := range map[string]int{"wallet-to-orders": 1, "wallet-to-inventory": 2, "wallet-to-invoicing": 1} {
		order := ada.Buy(gold, "2").Is(http.StatusCreated).Text("id")
		s.untilPending(0)
		release := s.Hold(relay)
		s.Admin.Post("admin/orders/"+order+"/returns", shoptest.Order(gold, "1", `"restock": true`)).Is(http.StatusCreated)
		ada.Post("desk/sell", fmt.Sprintf(`{"sku": %q, "quantity": 1}`, gold)).Is(http.StatusCreated)
		s.untilPending(pending)
		release()
		s.untilPending(0)
	}
}

// Whole orders pass between one cut and the next, so each cut has effects of what the earlier ones lack.
func TestTradeBetweenTheCutsRaisesNoAlarm(t *testing.T) {
	s := start(t)
	gold, mug, ada := s.Product("1", "100"), s.Product("1", "100", shoptest.Manual), s.Customer("100")
	var parcels []string
	for range 2 * len(s.pools) {
		parcels = append(parcels, s.Pending(ada, mug, "1"))
	}
	s.beforeQuery = func(_, sql string) {
		if !strings.Contains(sql, "FROM checkpoints") {
			return
		}
		s.dispatch(parcels[0])
		s.UntilEvent("invoicing", "invoice-"+parcels[0], "InvoiceIssued")
		ada.Post("orders/"+parcels[1]+"/cancel", "").Is(http.StatusAccepted)
		ada.Until("orders/"+parcels[1], `{"settled": true}`)
		ada.Buy(gold, "1").Is(http.StatusCreated, `{"status": "completed"}`)
		parcels = parcels[2:]
	}
	if report := s.passes(); len(parcels) > 0 || report.Pending < 3 {
		t.Errorf("got %+v with %d parcels left, want none left and orders pending", report, len(parcels))
	}
}

func TestADeadLetterIsPendingUntilItIsLost(t *testing.T) {
	s := start(t)
	s.exec(t, "inventory", `ALTER TABLE events ADD CHECK (type <> 'StockReserved')`)
	ada := s.Customer("100")
	order := ada.Place(s.Product("1", "100"), "1")
	ada.Post("orders/"+order+"/cancel", "").Is(http.StatusAccepted)
	s.Drain("orders-to-inventory")
	if letters := s.SQL("inventory", `SELECT id FROM dead_letters`); len(letters) != 2 {
		t.Fatalf("got the letters %v, want the request and the failure behind it", letters)
	}
	s.untilPending(1)

	s.exec(t, "inventory", `DELETE FROM dead_letters WHERE error = ''`)
	if report := s.audit(t); report.Total != 1 || !reports(report, audit.MissingEffect, "inventory", order) {
		t.Errorf("got %+v, want the release to be missing", report)
	}
}

func TestAnIncidentIsListedUntilItIsAcknowledged(t *testing.T) {
	s := start(t)
	order := s.Pending(s.Customer("100"), s.Product("1", "100", shoptest.Manual), "1")
	release := s.Hold("shipping-to-orders")
	s.dispatch(order)
	s.force(order)
	s.UntilEvent("orders", "order-"+order, "RefundConfirmed")
	s.untilPending(1)

	release()
	s.UntilEvent("orders", "order-"+order, "DispatchedAfterFailure")
	s.Stop()
	if report := s.audit(t); report.Total != 1 || !reports(report, audit.Incident, "orders", order) {
		t.Errorf("got %+v, want the incident alone", report)
	}
	s.exec(t, "orders", appended("order-"+order, "IncidentAcknowledged", `{"order_id": "`+order+`"}`))
	s.passes()
}

func TestADatabaseThatIsDownIsAnError(t *testing.T) {
	s := start(t)
	s.Stop()
	defer s.Down("shipping")()
	if report, err := audit.Run(t.Context(), s.databases); report.OK || err == nil || !strings.Contains(err.Error(), "ship") {
		t.Errorf("got %+v and %v, want an error that names shipping", report, err)
	}
}
