package database

import (
	"strconv"
	"strings"
)

// Column returns one field of each row, as an array parameter for unnest.
func Column[Row, Value any](rows []Row, field func(*Row) Value) []Value {
	values := make([]Value, len(rows))
	for i := range rows {
		values[i] = field(&rows[i])
	}
	return values
}

// A Where collects the conditions that a caller has asked for. Each combination is a statement
// of its own, and so gets the plan that suits it.
type Where struct {
	conditions []string
	Args       []any
}

// And adds a condition in which each "?" stands for the next argument.
func (w *Where) And(condition string, args ...any) {
	for _, arg := range args {
		condition = strings.Replace(condition, "?", w.Param(arg), 1)
	}
	w.conditions = append(w.conditions, condition)
}

// Param adds an argument and returns its placeholder.
func (w *Where) Param(arg any) string {
	w.Args = append(w.Args, arg)
	return "$" + strconv.Itoa(len(w.Args))
}

// String returns the WHERE clause, or nothing if there are no conditions.
func (w *Where) String() string {
	if len(w.conditions) == 0 {
		return ""
	}
	return " WHERE " + strings.Join(w.conditions, " AND ")
}
