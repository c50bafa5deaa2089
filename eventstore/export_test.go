package eventstore

const (
	MaxQueued = maxQueued
	PollQuery = selectHead
)

// QueueLength returns how many commands the writer has not yet taken.
func QueueLength(s *Store) int { return len(s.writer.commands) }

// QueuedDeliveries returns how many deliveries the writer has not yet taken.
func QueuedDeliveries(s *Store) int { return len(s.writer.deliveries) }
