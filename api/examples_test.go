package api_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"example.com/till/api"
	"example.com/till/internal/shoptest"
)

var record = flag.Bool("record", false, "add to examples.jsonl the examples that are missing or no longer fit")

func TestEveryRouteAnswersAsItsSchemaAndItsExampleSay(t *testing.T) {
	tour := startTour(t)
	tour.everyRoute()
	stored, kept := api.Examples(), []api.Example(nil)
	for _, route := range tour.routes {
		example, err := stored[route], errors.New("there is none")
		if example.Route != "" {
			err = tour.check(example)
		}
		fresh, visited := tour.seen[route]
		switch {
		case !visited:
			t.Errorf("%s is not on the tour: add a call to tour_test.go, then run this test with -record", route)
			continue
		case err != nil && *record:
			example = fresh
		case err != nil:
			t.Errorf("the example of %s: %v; run this test with -record", route, err)
		}
		kept = append(kept, example)
	}
	if *record {
		tour.write(kept)
	}
}

// A tour calls routes as a user would, and holds each exchange against the OpenAPI document.
type tour struct {
	mailShop
	doc      document
	routes   []string
	schemas  *jsonschema.Compiler
	seen     map[string]api.Example // the first exchange with each route
	receiver *shoptest.Receiver
}

const documentURL = "file:///openapi.json"

func startTour(t *testing.T) *tour {
	r := &tour{mailShop: startMailShop(t), schemas: jsonschema.NewCompiler(), seen: map[string]api.Example{}}
	r.receiver = shoptest.Receive(t, shoptest.Statuses())
	var text string
	r.doc, text = readDocument(t, r.Shop)
	for path, methods := range r.doc.Paths {
		for method := range methods {
			r.routes = append(r.routes, strings.ToUpper(method)+" "+path)
		}
	}
	slices.Sort(r.routes) // which also puts a fixed step before a parameter
	r.schemas.AssertFormat()
	whole, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	if err = errors.Join(err, r.schemas.AddResource(documentURL, whole)); err != nil {
		t.Fatal(err)
	}
	return r
}

// call sends "METHOD path" with a body, and with pairs of a header's name and value.
func (r *tour) call(c shoptest.Client, status int, request, body string, headers ...string) shoptest.Reply {
	r.t.Helper()
	method, path, _ := strings.Cut(request, " ")
	e := r.routeOf(method, path)
	for pair := range slices.Chunk(headers, 2) {
		c, e.Parameters[pair[0]] = c.With(pair[0], pair[1]), pair[1]
	}
	reply := c.Do(method, path, body).Is(status)
	e.Status, e.Body, e.Answer = status, rawJSON(body), rawJSON(reply.Body)
	if e.Type, _, _ = strings.Cut(reply.Header.Get("Content-Type"), ";"); e.Answer != nil && !strings.HasSuffix(e.Type, "json") {
		lines := slices.Collect(strings.Lines(reply.Body))
		e.Answer, _ = json.Marshal(strings.Join(lines[:min(len(lines), 12)], ""))
	}
	if err := r.check(e); err != nil {
		r.t.Errorf("%v\n%v", reply, err)
	}
	if _, known := r.seen[e.Route]; !known {
		r.seen[e.Route] = e
	}
	return reply
}

func (r *tour) get(c shoptest.Client, paths ...string) {
	r.t.Helper()
	for _, path := range paths {
		r.call(c, 200, "GET "+path, "")
	}
}

func rawJSON(text string) json.RawMessage {
	if text == "" {
		return nil
	}
	return json.RawMessage(text)
}

var pathParameter = regexp.MustCompile(`\{(\w+)}`)

func (r *tour) routeOf(method, path string) api.Example {
	address, _ := (&url.URL{Path: "/api/v1/"}).Parse(path)
	for _, route := range r.routes {
		pattern := regexp.MustCompile("^" + pathParameter.ReplaceAllString(route, `(?P<$1>[^/]+)`) + "$")
		if values := pattern.FindStringSubmatch(method + " " + address.Path); values != nil {
			e := api.Example{Route: route, Parameters: map[string]string{}}
			for i, name := range pattern.SubexpNames()[1:] {
				e.Parameters[name] = values[i+1]
			}
			for name := range maps.Keys(address.Query()) {
				e.Parameters[name] = address.Query().Get(name)
			}
			return e
		}
	}
	r.t.Fatalf("the document has no route for %s %s", method, path)
	return api.Example{}
}

// check uses a validator that the server does not, so the two cannot share a mistake.
func (r *tour) check(e api.Example) error {
	method, path, _ := strings.Cut(e.Route, " ")
	method = strings.ToLower(method)
	status := strconv.Itoa(e.Status)
	if e.Status >= 400 && r.doc.Paths[path][method].Responses[status] == nil {
		status = "default"
	}
	response, documented := r.doc.Paths[path][method].Responses[status].(map[string]any)
	if !documented || e.Answer == nil && response["content"] != nil {
		return fmt.Errorf("the document has no such answer as this %d", e.Status)
	}
	return errors.Join(
		r.fits(e.Body, path, method, "requestBody", "content", "application/json"),
		r.fits(e.Answer, path, method, "responses", status, "content", e.Type))
}

func (r *tour) fits(text json.RawMessage, steps ...string) error {
	if text == nil {
		return nil
	}
	pointer := "#/paths"
	for _, step := range steps {
		pointer += "/" + url.PathEscape(strings.ReplaceAll(step, "/", "~1"))
	}
	schema, err := r.schemas.Compile(documentURL + pointer + "/schema")
	if err != nil {
		return err
	}
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	return errors.Join(err, schema.Validate(value))
}

// write leaves out the test's credentials and its receiver's address.
func (r *tour) write(examples []api.Example) {
	var lines bytes.Buffer
	for _, e := range examples {
		if err := json.NewEncoder(&lines).Encode(e); err != nil {
			r.t.Fatal(err)
		}
	}
	text := regexp.MustCompile(`"(key|secret|token)":"[^"]+"`).ReplaceAllString(lines.String(), `"$1":"…"`)
	if err := os.WriteFile("examples.jsonl", []byte(strings.ReplaceAll(text, r.receiver.URL, "https://shop.example")), 0o600); err != nil {
		r.t.Fatal(err)
	}
}
