package api

import (
	_ "embed" // for the examples
	"encoding/json"
	"fmt"
	"maps"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"
)

// Each line is a real exchange, recorded by TestEveryRouteAnswersAsItsSchemaAndItsExampleSay.
//
//go:embed examples.jsonl
var examples string

// An Example is one request to a route, and its answer.
type Example struct {
	Route      string            `json:"route"` // "METHOD /path"
	Parameters map[string]string `json:"parameters,omitempty"`
	Body       json.RawMessage   `json:"body,omitempty"`
	Status     int               `json:"status"`
	Type       string            `json:"type,omitempty"`
	Answer     json.RawMessage   `json:"answer,omitempty"` // a string, unless the type is JSON
}

// Examples returns the example of each route.
func Examples() map[string]Example {
	all := map[string]Example{}
	for line := range strings.Lines(examples) {
		var e Example
		if err := json.Unmarshal([]byte(line), &e); err != nil {
			panic(fmt.Errorf("examples.jsonl: %w", err))
		}
		all[e.Route] = e
	}
	return all
}

// showExamples puts the examples into the OpenAPI document, once it has every route.
func (g *gateway) showExamples() {
	all := Examples()
	for path, item := range g.api.OpenAPI().Paths {
		for _, op := range []*huma.Operation{item.Get, item.Post, item.Put, item.Delete} {
			if op != nil {
				all[op.Method+" "+path].addTo(op)
			}
		}
	}
}

func (e Example) addTo(op *huma.Operation) {
	for _, p := range op.Parameters {
		if value, given := e.Parameters[p.Name]; given && p.Schema.Type == huma.TypeInteger {
			p.Example = json.Number(value)
		} else if given {
			p.Example = value
		}
	}
	if e.Body != nil && op.RequestBody != nil {
		op.RequestBody.Content = withExample(op.RequestBody.Content, "application/json", e.Body)
	}
	for _, status := range []string{strconv.Itoa(e.Status), "default"} {
		if response := op.Responses[status]; response != nil {
			response.Content = withExample(response.Content, e.Type, e.Answer)
			return
		}
	}
}

// withExample copies, because a route's statuses share their content.
func withExample(content map[string]*huma.MediaType, contentType string, example json.RawMessage) map[string]*huma.MediaType {
	content = maps.Clone(content)
	if media := content[contentType]; media != nil {
		content[contentType] = &huma.MediaType{Schema: media.Schema, Example: example}
	}
	return content
}
