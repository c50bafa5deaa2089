// Package chaos has only the chaos run: two replicas under mixed load, while they are killed and
// frozen, Postgres is crashed and connections are cut. Afterwards the shop must agree with the
// record that its clients kept. See docs/testing.md.
package chaos
