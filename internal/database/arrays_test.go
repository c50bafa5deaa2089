package database_test

import (
	"math"
	"testing"

	"github.com/jackc/pgx/v5"

	"example.com/till/internal/pgtest"
)

func TestArraysArriveAsTheyWereSent(t *testing.T) {
	t.Parallel()
	pool := newPool(t, pgtest.Database(t), func(*pgx.ConnConfig) {})
	for _, c := range []struct {
		texts   []string
		numbers []int64
		want    string
	}{
		{nil, nil, `[null, null]`},
		{[]string{}, []int64{}, `[[], []]`},
		{[]string{"", `é,"{`, "NULL"}, []int64{0, -1, math.MaxInt64}, `[["","é,\"{","NULL"], [0,-1,9223372036854775807]]`},
	} {
		var got string
		err := pool.QueryRow(t.Context(), `SELECT json_build_array($1::text[], $2::bigint[])::text`, c.texts, c.numbers).Scan(&got)
		if err != nil || got != c.want {
			t.Errorf("got %s and the error %v, want %s", got, err, c.want)
		}
	}
}
