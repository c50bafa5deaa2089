package value

import "slices"

// A Tally is a set of numbers that count from 1. It stays small while they come roughly in order.
type Tally struct {
	Through int   `json:"through"`         // it has all up to here
	Ahead   []int `json:"ahead,omitempty"` // and these, in order
}

// Has reports whether n is in the set.
func (t Tally) Has(n int) bool {
	_, ahead := slices.BinarySearch(t.Ahead, n)
	return n <= t.Through || ahead
}

// With returns the set with n in it.
func (t Tally) With(n int) Tally {
	if t.Has(n) {
		return t
	}
	at, _ := slices.BinarySearch(t.Ahead, n)
	t.Ahead = slices.Concat(t.Ahead[:at], []int{n}, t.Ahead[at:])
	for len(t.Ahead) > 0 && t.Ahead[0] == t.Through+1 {
		t.Through, t.Ahead = t.Through+1, t.Ahead[1:]
	}
	return t
}
