package audit

// sees reports whether the service's log holds all that the service has done.
func (a *auditor) sees(service string) bool { return service != shipping || !a.outsideShipping }

// checkOutsideShipping stands in for the links into shipping's log, with what that of orders shows of the answer.
func (a *auditor) checkOutsideShipping(t *trail) {
	if a.sees(shipping) || !leftToShipping(t) {
		return
	}
	failed, asked := t.first["OrderFailed"], t.first["CancellationRequested"]
	switch {
	case failed != nil && failed.Reason != "shipment_failed" && asked == nil:
		a.blameOrder(MissingCause, failed, "needs CancellationRequested in orders, and there is none")
	case t.has("OrderFailed", "OrderCompleted"):
	case asked != nil && a.overdue(asked, orders): // a parcel may wait for days, but a cancellation must be answered
		a.flag(Undelivered, shipping, t.id, "the broker took %v of orders over %v ago, but no answer of the outside service has ended the order", asked, brokerPatience)
	default:
		t.pending = true
	}
}
