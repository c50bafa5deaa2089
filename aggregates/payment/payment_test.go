package payment_test

import (
	"testing"

	"example.com/till/aggregates/events"
	"example.com/till/aggregates/payment"
	"example.com/till/aggregates/value"
	"example.com/till/internal/spec"
)

var (
	charged  = events.PaymentProcessed{Order: "o1", Customer: "c1", Amount: 5_00}
	declined = events.PaymentFailed{Order: "o1", Reason: events.InsufficientFunds}
	tooLate  = events.PaymentFailed{Order: "o1", Reason: events.Cancelled}
	refunded = events.PaymentRefunded{Order: "o1", Customer: "c1", Amount: 5_00}
	voided   = events.PaymentVoided{Order: "o1"}
	captured = payment.Captured{Order: "o1", Amount: 5_00, Lines: []payment.Bought{{SKU: "AU", Quantity: 2_0000, UnitPrice: 2_5000, Manual: true}}}
)

func charge(amount, balance value.Amount) spec.Rule[payment.Payment] {
	return func(p payment.Payment) ([]events.Event, error) {
		return p.Charge(events.PaymentRequested{Order: "o1", Customer: "c1", Amount: amount}, balance), nil
	}
}

func refund(p payment.Payment) ([]events.Event, error) { return p.Refund("o1"), nil }
func capture(p payment.Payment) ([]events.Event, error) {
	return p.Capture("o1", []events.Line{{SKU: "AU", Name: "Gold", Quantity: 2_0000, UnitPrice: 2_5000, Total: 5_00, Manual: true}}), nil
}

func TestAChargeNeedsTheWholeAmount(t *testing.T) {
	given := spec.For(t, payment.Events, payment.Evolve)
	given().When(charge(5_00, 5_00)).Then(charged)
	given().When(charge(5_00, 4_99)).Then(declined)
	given().When(charge(0, 0)).Then(events.PaymentProcessed{Order: "o1", Customer: "c1"})
}

func TestARedeliveredRequestTakesNothingWhateverTheBalance(t *testing.T) {
	given := spec.For(t, payment.Events, payment.Evolve)
	given(charged).When(charge(5_00, 99_00)).ThenNothing()
	given(charged, refunded).When(charge(5_00, 99_00)).ThenNothing()
	given(charged, captured).When(charge(5_00, 99_00)).ThenNothing()
	given(declined).When(charge(5_00, 99_00)).ThenNothing()
	given(declined, voided).When(charge(5_00, 99_00)).ThenNothing()
}

func TestTheFirstRefundIsAnsweredEvenWithNothingToGiveBack(t *testing.T) {
	given := spec.For(t, payment.Events, payment.Evolve)
	given(charged).When(refund).Then(refunded)
	given(charged, refunded).When(refund).ThenNothing()
	given(declined).When(refund).Then(voided)
	given(declined, voided).When(refund).ThenNothing()
}

func TestARefundThatOvertakesTheChargeTurnsItAway(t *testing.T) {
	given := spec.For(t, payment.Events, payment.Evolve)
	given().When(refund).Then(voided)
	given(voided).When(charge(5_00, 99_00)).Then(tooLate)
	given(voided, tooLate).When(charge(5_00, 99_00)).ThenNothing()
	given(voided, tooLate).When(refund).ThenNothing()
}

func TestAChargeIsEarnedOrRefundedButNeverBoth(t *testing.T) {
	given := spec.For(t, payment.Events, payment.Evolve)
	given(charged).When(capture).Then(captured)
	given(charged, captured).When(capture).ThenNothing()
	given(charged, captured).When(refund).ThenNothing()
	given(charged, refunded).When(capture).ThenNothing()
	given().When(capture).ThenNothing()
	given(declined).When(capture).ThenNothing()
	given(voided).When(capture).ThenNothing()
}
