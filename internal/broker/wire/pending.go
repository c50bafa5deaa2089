package wire

import "github.com/ThreeDotsLabs/watermill/message"

// Pending is the messages that a subscription has handed out, oldest first, each with the receipt
// that the broker wants for it. A receipt covers all before it, so none is given past a gap.
type Pending[Receipt any] struct {
	messages []*message.Message
	receipts []Receipt
}

// Add appends a message.
func (p *Pending[Receipt]) Add(msg *message.Message, receipt Receipt) {
	p.messages, p.receipts = append(p.messages, msg), append(p.receipts, receipt)
}

// FirstAcked is closed once the oldest message is acknowledged. With none pending it is nil.
func (p *Pending[Receipt]) FirstAcked() <-chan struct{} {
	if len(p.messages) == 0 {
		return nil
	}
	return p.messages[0].Acked()
}

// TakeAcked removes the messages before the first that is unacknowledged, and returns their receipts.
func (p *Pending[Receipt]) TakeAcked() []Receipt {
	for all := p.receipts; ; {
		select {
		case <-p.FirstAcked():
			p.messages[0] = nil
			p.messages, p.receipts = p.messages[1:], p.receipts[1:]
		default:
			return all[:len(all)-len(p.receipts)]
		}
	}
}

// Len is how many messages are pending.
func (p *Pending[Receipt]) Len() int { return len(p.messages) }
