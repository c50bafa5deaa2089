package aggregates_test

import (
	"flag"
	"testing"

	"pgregory.net/rapid"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/holding"
	"example.com/till/aggregates/payment"
	"example.com/till/aggregates/product"
	"example.com/till/aggregates/value"
	"example.com/till/aggregates/wallet"
)

// TestMain fixes the seed, so that every run is the same. Pass -rapid.seed=0 for a random one.
func TestMain(m *testing.M) {
	if flag.Set("rapid.seed", "1") != nil || flag.Set("rapid.checks", "1000") != nil {
		panic("rapid has other flags")
	}
	m.Run()
}

const funds value.Amount = 1e9

// A trader is one customer who deals in one product, by the real rules.
type trader struct {
	product  product.Product
	wallet   wallet.Wallet
	holding  holding.Holding
	payments []payment.Payment
}

func evolve[S any](state *S, step func(S, events.Event) S, outcome ...events.Event) {
	for _, event := range outcome {
		*state = step(*state, event)
	}
}

func (tr *trader) quantity(t *rapid.T) value.Quantity {
	return tr.product.Step * value.Quantity(rapid.IntRange(1, 9).Draw(t, "steps"))
}

func (tr *trader) settle(p *payment.Payment, decided events.Event) {
	evolve(p, payment.Evolve, decided)
	evolve(&tr.wallet, wallet.Evolve, tr.wallet.Follow(decided)...)
}

func (tr *trader) buy(t *rapid.T) {
	lines, err := product.Quote([]events.Wanted{{SKU: "AU", Quantity: tr.quantity(t)}}, []product.Product{tr.product})
	if err != nil {
		t.Fatal(err)
	}
	var p payment.Payment
	tr.settle(&p, p.Charge(events.PaymentRequested{Amount: lines[0].Total}, tr.wallet.Balance)[0])
	tr.settle(&p, p.Capture("", lines)[0])
	evolve(&tr.holding, holding.Evolve, tr.holding.Credit("", lines[0])...)
	tr.payments = append(tr.payments, p)
}

func (tr *trader) sell(t *rapid.T) {
	quantity := tr.quantity(t)
	taken, refused := tr.holding.Debit("", "AU", quantity)
	if refused != nil {
		t.Skip(refused)
	}
	proceeds, err := tr.product.Buyback(quantity)
	paid, unpaid := tr.wallet.Sell(events.HoldingSold{Proceeds: proceeds})
	if err != nil || unpaid != nil {
		t.Fatal(err, unpaid)
	}
	evolve(&tr.holding, holding.Evolve, taken...)
	evolve(&tr.wallet, wallet.Evolve, paid...)
}

func (tr *trader) giveBack(t *rapid.T) {
	if len(tr.payments) == 0 {
		t.Skip("nothing was bought")
	}
	p := &tr.payments[rapid.IntRange(0, len(tr.payments)-1).Draw(t, "order")]
	lines := rapid.SampledFrom([][]events.Wanted{nil, {{SKU: "AU", Quantity: tr.quantity(t)}}, {{SKU: "AU", Quantity: 1}}}).Draw(t, "lines")
	returned, refused := p.Return(payment.Request{Lines: lines})
	if refused != nil {
		t.Skip(refused)
	}
	taken, refused := tr.holding.TakeBack("", returned.Lines[0])
	if refused != nil {
		t.Skip(refused)
	}
	tr.settle(p, returned)
	evolve(&tr.holding, holding.Evolve, taken...)
}

// check values what is still held at what the shop would pay for it, without rounding.
func (tr *trader) check(t *rapid.T) {
	if spent := funds - tr.wallet.Balance; int64(spent)*1e6 < int64(*tr.product.BuybackPrice)*int64(tr.holding.Quantity) {
		t.Fatalf("has spent %v and holds %v, which sell at %v", spent, tr.holding.Quantity, tr.product.BuybackPrice)
	}
	for _, p := range tr.payments {
		if back := p.Back["AU"]; back.Total > p.Amount || back.Quantity == p.Lines[0].Quantity && back.Total != p.Amount {
			t.Fatalf("has returned %+v of %+v, which cost %v", back, p.Lines[0], p.Amount)
		}
	}
}

func TestNoSequenceOfBuyingSellingAndReturningMakesMoney(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		price := value.Price(rapid.Int64Range(0, 5_0000).Draw(t, "price"))
		spread := rapid.SampledFrom([]value.Price{0, min(1, price), price / 2}).Draw(t, "spread")
		tr := trader{wallet: wallet.Wallet{Balance: funds}, product: product.Product{
			SKU: "AU", Active: true, Price: price, BuybackPrice: new(price - spread),
			Step: rapid.SampledFrom([]value.Quantity{value.Unit, 2500, 7, 1}).Draw(t, "step"),
		}}
		t.Repeat(map[string]func(*rapid.T){"buy": tr.buy, "sell": tr.sell, "return": tr.giveBack, "": tr.check})
	})
}
