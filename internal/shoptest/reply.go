package shoptest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// A Reply is the answer to one request.
type Reply struct {
	Status int
	Header http.Header
	Body   string

	t       testing.TB
	request string
}

// Is ends the test unless the reply has the status and its body matches the JSON in want, if any.
// An object may have more members than the wanted one; all else must be equal, and in order.
func (r Reply) Is(status int, want ...string) Reply {
	r.t.Helper()
	if err := r.Check(status, want...); err != nil {
		r.t.Fatal(err)
	}
	return r
}

// Check is Is, but returns the difference.
func (r Reply) Check(status int, want ...string) error {
	if r.Status != status || slices.ContainsFunc(want, func(w string) bool { return !matches(decode(r.Body), decode(w)) }) {
		return fmt.Errorf("%v\nwant %d %s", r, status, strings.Join(want, " "))
	}
	return nil
}

// Refused fails the test unless the reply is a problem with the status and code,
// which blames the field first, if one is given.
func (r Reply) Refused(status int, code string, field ...string) Reply {
	r.t.Helper()
	if r.Check(status, fmt.Sprintf(`{"status": %d, "code": %q}`, status, code)) != nil ||
		r.Header.Get("Content-Type") != "application/problem+json" || len(field) > 0 && r.Text("errors.0.field") != field[0] {
		r.t.Errorf("%v\nwant the problem %d %s %s", r, status, code, strings.Join(field, ""))
	}
	return r
}

// Text returns the value at a path such as "lines.0.sku", or "" if that is null or absent.
func (r Reply) Text(path string) string { return textAt(decode(r.Body), path) }

// Each returns the value at the path in each item of a list.
func (r Reply) Each(path string) []string {
	items, _ := at(decode(r.Body), "items").([]any)
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = textAt(item, path)
	}
	return texts
}

func (r Reply) String() string {
	return fmt.Sprintf("%.200s\ngot  %d %.2000s", r.request, r.Status, strings.TrimSpace(r.Body))
}

// decode returns an error for what is not JSON, and that matches nothing.
func decode(text string) (v any) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&v); err != nil {
		return fmt.Errorf("not JSON: %w", err)
	}
	return v
}

func matches(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		object, ok := got.(map[string]any)
		for name, wanted := range want {
			member, present := object[name]
			ok = ok && present && matches(member, wanted)
		}
		return ok
	case []any:
		array, ok := got.([]any)
		return ok && slices.EqualFunc(array, want, matches)
	}
	return got == want
}

func textAt(v any, path string) string {
	if v = at(v, path); v == nil {
		return ""
	}
	return fmt.Sprint(v)
}

func at(v any, path string) any {
	for step := range strings.SplitSeq(path, ".") {
		array, _ := v.([]any)
		object, _ := v.(map[string]any)
		if i, err := strconv.Atoi(step); err == nil && i < len(array) {
			v = array[i]
		} else {
			v = object[step]
		}
	}
	return v
}
