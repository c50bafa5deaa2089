package eventstore

// Command returns the command that applies a rule to one stream: it appends the rule's events,
// or returns its refusal. A decision that needs more streams, the time or notes is a [Command] of its own.
func (a *Aggregate[S]) Command(id string, rule func(S) ([]Event, error)) Command {
	return func(tx *Tx) Decide {
		stream := a.Load(tx, id)
		return func() error { return stream.Apply(rule(stream.State())) }
	}
}
