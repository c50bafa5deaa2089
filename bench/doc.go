// Package bench takes every figure in docs/performance.md, from the real till binary on a durable
// Postgres of its own. It is a module apart, so that Till does not depend on its peers.
//
//	go test -C bench -bench . -timeout 0 -sections peers,library
//
// When Till's dependencies change, run "go mod tidy" here too.
package bench
