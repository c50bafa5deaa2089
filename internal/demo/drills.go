package demo

// A drill is a card and the script behind it.
type drill struct {
	Name   string `json:"name"`
	Title  string `json:"title"`
	Setup  string `json:"setup"`
	Expect string `json:"expect"`
	script func(*run)
}

func drills() []drill {
	return []drill{
		{
			"normal-order", "A normal order",
			"A customer buys one unit, and nothing goes wrong.",
			"Five services take their turns. One unit leaves the stock, with one charge and one invoice.",
			normalOrder,
		},
		{
			"failed-commit", "A failure before commit",
			"Postgres fails an order's transaction at the last moment, with its event already inserted.",
			"No order and no event, anywhere. The same request again then buys exactly once.",
			failedCommit,
		},
		{
			"dual-write", "A naive dual write, for contrast",
			"On scratch databases, a checkout that is not Till's tells invoicing first and commits its order second.",
			"It goes wrong twice: a ghost invoice, which the audit finds, and a 503 when the transport is down.",
			dualWrite,
		},
		{
			"relay-paused", "The relay is paused",
			"Twenty orders come in while the relay from orders to inventory is paused.",
			"They pile up in the log, then drain in the order in which they came.",
			relayPaused,
		},
		{
			"transport-down", "The transport is down",
			"No event can leave orders: the databases of all four services that hear it refuse connections.",
			"Orders are still accepted, and they complete once the way is open again.",
			transportDown,
		},
		{
			"crash-after-sending", "A crash after sending",
			"The relay to invoicing loses its place, as a sender does that dies before it notes what it has sent.",
			"The order arrives a second time. The invoice's own stream catches the duplicate, and there is one invoice.",
			crashAfterSending,
		},
		{
			"failed-shipment", "A failed shipment",
			"The warehouse cannot send a paid order, and says so five times at once.",
			"The order fails. There is one refund, the unit is back in stock, and no invoice.",
			failedShipment,
		},
		{
			"late-payment", "A payment after the deadline",
			"An order has one second to be paid, and the relay to the wallet is held for longer.",
			"The order times out and stays failed. The late charge is refunded, so the customer is whole.",
			latePayment,
		},
		{
			"flash-sale", "A flash sale",
			"1,000 buyers race for 10 units.",
			"Exactly 10 get one. The other 990 are told that it is sold out, and pay nothing.",
			flashSale,
		},
	}
}
