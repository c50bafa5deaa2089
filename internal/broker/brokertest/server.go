// Package brokertest holds the conformance suite that every transport runs.
package brokertest

import "testing"

// A Server is a broker that a test has started.
type Server interface {
	URL() string
	// Kill ends the broker without warning.
	Kill(testing.TB)
	// Restart brings it back at the same URL, with all that it had confirmed, and waits until it answers.
	Restart(testing.TB)
}
