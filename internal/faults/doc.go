// Package faults has only tests: what real processes and a real Postgres do when they are
// frozen, killed, crashed, cut off, pooled, backed up and restored.
package faults
