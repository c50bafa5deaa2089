package wallet

import (
	"example.com/till/aggregates/events"
	"example.com/till/aggregates/refusal"
	"example.com/till/aggregates/value"
)

// A Transfer is a deposit or a withdrawal. It is also the state of its own stream,
// which is what makes it happen once.
type Transfer struct {
	ID       string       `json:"id"`
	Customer string       `json:"customer_id"`
	Amount   value.Amount `json:"amount"`
	Source   string       `json:"source"`
	Balance  value.Amount `json:"balance"` // of the wallet, afterwards

	Reversed *Reversed `json:"reversed,omitzero"`
}

// Transferred is the first event of a transfer's stream.
type Transferred Transfer

func (Transferred) EventType() string { return "TransferRecorded" }

// TransferEvents are those of a transfer's stream.
var TransferEvents = []events.Event{Transferred{}, Reversed{}, LossBooked{}}

// EvolveTransfer returns the transfer after the event.
func EvolveTransfer(t Transfer, event events.Event) Transfer {
	switch e := event.(type) {
	case Transferred:
		return Transfer(e)
	case Reversed:
		t.Reversed = &e
	}
	return t
}

// Repeats reports whether the transfer has been made. It refuses a different one under the same id.
func (t Transfer) Repeats(asked Transfer) (bool, error) {
	if t.ID != "" && (t.Customer != asked.Customer || t.Amount != asked.Amount || t.Source != asked.Source) {
		return false, refusal.KeyReused()
	}
	return t.ID != "", nil
}

func (t Transfer) entry(kind Kind) Entry {
	return Entry{Customer: t.Customer, Kind: kind, ID: t.ID, Amount: t.Amount, Against: Funding(t.Source)}
}
