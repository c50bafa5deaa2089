package audit

import (
	"cmp"
	"hash/maphash"
	"slices"
)

// A move is a change to stock, an allowance or a holding that an order has caused. It does not
// name the order, but follows the decision of the reservation or payment, and has the same cause.
type move struct {
	name, id string // of the event and its stream
	quantity number
}

// moves keeps a digest of what followed each decision in one log, until the order's lines are at hand.
type moves struct {
	*findings
	seed     maphash.Seed
	decision *event
	digests  []digest // by position
}

type digest struct {
	decision int64
	sum      uint64
}

func (a *auditor) openMoves(service string) *moves {
	a.moves[service] = &moves{findings: a.findings, seed: a.seed}
	return a.moves[service]
}

// lead makes the event the decision that the next moves belong to.
func (m *moves) lead(e *event) { m.decision = e }

func (m *moves) follow(e *event) {
	if m.decision == nil || m.decision.cause != e.cause {
		m.blame(Unpaired, e, "follows no decision on an order")
		return
	}
	if len(m.digests) == 0 || m.digests[len(m.digests)-1].decision != m.decision.position {
		m.digests = append(m.digests, digest{decision: m.decision.position})
	}
	m.digests[len(m.digests)-1].sum += maphash.Comparable(m.seed, move{e.name, e.id, e.Quantity})
}

// are reports whether exactly these moves followed the decision, in any order.
func (m *moves) are(decision *event, want []move) bool {
	var sum uint64
	for _, one := range want {
		sum += maphash.Comparable(m.seed, one)
	}
	i, found := slices.BinarySearchFunc(m.digests, decision.position, func(d digest, position int64) int {
		return cmp.Compare(d.decision, position)
	})
	if !found {
		return len(want) == 0
	}
	return m.digests[i].sum == sum
}
