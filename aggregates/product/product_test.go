package product_test

import (
	"testing"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/product"
	"example.com/till/aggregates/refusal"
	"example.com/till/aggregates/value"
	"example.com/till/internal/spec"
)

var gold = product.Product{SKU: "AU", Name: "Gold", Price: 80_0000, Step: value.Unit / 4, Fulfilment: product.Instant, TrackStock: true, Active: true}

func goldWith(change func(*product.Product)) product.Product {
	p := gold
	change(&p)
	return p
}

func list(next product.Product) spec.Rule[product.Product] {
	return func(p product.Product) ([]events.Event, error) { return p.List(next) }
}

func boughtBackAt(price value.Price) product.Product {
	return goldWith(func(p *product.Product) { p.BuybackPrice = &price })
}

func described(attributes string) product.Product {
	return goldWith(func(p *product.Product) { p.Attributes = []byte(attributes) })
}

func TestOnlyNewTermsAreListed(t *testing.T) {
	given, free := spec.For(t, product.Events, product.Evolve), goldWith(func(p *product.Product) { p.Price = 0 })
	given().When(list(gold)).Then(product.Listed(gold))
	given(product.Listed(gold)).When(list(gold)).ThenNothing()
	given(product.Listed(gold)).When(list(free)).Then(product.Listed(free))
	given(product.Listed(gold)).When(list(boughtBackAt(0))).Then(product.Listed(boughtBackAt(0)))
	given(product.Listed(gold)).When(list(boughtBackAt(gold.Price))).Then(product.Listed(boughtBackAt(gold.Price)))
	given(product.Listed(boughtBackAt(1))).When(list(boughtBackAt(1))).ThenNothing()
}

func TestAttributesAreComparedByWhatTheySay(t *testing.T) {
	listed := spec.For(t, product.Events, product.Evolve)(product.Listed(described(`{"a":"é","n":9007199254740992}`)))
	oneMore := described(`{"a":"é","n":9007199254740993}`)
	listed.When(list(described(`{ "a": "\u00e9", "n": 9007199254740992 }`))).ThenNothing()
	listed.When(list(oneMore)).Then(product.Listed(oneMore))
	listed.When(list(gold)).Then(product.Listed(gold))
}

func TestUnsoundTermsAreRefused(t *testing.T) {
	unlisted := spec.For(t, product.Events, product.Evolve)()
	manual := boughtBackAt(1)
	manual.Fulfilment = product.Manual
	unlisted.When(list(goldWith(func(p *product.Product) { p.Price = -1 }))).ThenRefused(refusal.Invalid, "price")
	unlisted.When(list(goldWith(func(p *product.Product) { p.Step = 0 }))).ThenRefused(refusal.Invalid, "step")
	unlisted.When(list(goldWith(func(p *product.Product) { p.MaxPerCustomer = -1 }))).ThenRefused(refusal.Invalid, "max_per_customer")
	unlisted.When(list(boughtBackAt(gold.Price+1))).ThenRefused(refusal.Invalid, "buyback_price")
	unlisted.When(list(boughtBackAt(-1))).ThenRefused(refusal.Invalid, "buyback_price")
	unlisted.When(list(manual)).ThenRefused(refusal.Invalid, "buyback_price")
}
