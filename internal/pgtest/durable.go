package pgtest

import "testing"

// StartDurable is [Start] with the durability and settings of production, even in a test.
func StartDurable(t testing.TB) *Cluster {
	t.Helper()
	c := Start(t)
	c.options.Settings = map[string]string{"max_connections": c.options.Settings["max_connections"]}
	c.Restart()
	return c
}
