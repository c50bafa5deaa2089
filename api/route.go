package api

import (
	"context"
	"net/http"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"example.com/till/eventstore"
)

const (
	maxBodyBytes    = 1 << 20
	bodyReadTimeout = 30 * time.Second
	// A handler has this long, on top of any wait that the caller asked for.
	handlerTimeout = 20 * time.Second
)

// A section is routes that are documented together and share a prefix and a rule of access.
type section struct {
	*gateway
	tag, prefix string
	access      access
}

func (g *gateway) section(tag string, who access) section {
	if who == admins {
		return section{g, tag, "/api/v1/admin", who}
	}
	return section{g, tag, "/api/v1", who}
}

// route registers "METHOD /path". The first of the statuses, or else 200, is the usual one.
func route[In, Out any](s section, pattern, summary string, handle func(context.Context, *In) (*Out, error), statuses ...int) documented {
	method, path, _ := strings.Cut(pattern, " ")
	op := huma.Operation{
		Method: method, Path: s.prefix + path, Summary: summary, Tags: []string{s.tag},
		OperationID:  huma.GenerateOperationID(method, strings.TrimPrefix(s.prefix, "/api/v1")+path, (*Out)(nil)),
		MaxBodyBytes: maxBodyBytes, BodyReadTimeout: bodyReadTimeout, Responses: map[string]*huma.Response{},
	}
	s.guard(&op)
	if len(statuses) > 0 {
		op.DefaultStatus = statuses[0]
	}
	huma.Register(s.api, op, func(ctx context.Context, in *In) (*Out, error) {
		c := callOf(ctx)
		ctx, cancel := context.WithTimeout(ctx, handlerTimeout+c.wait)
		defer cancel()
		return handle(eventstore.WithMetadata(ctx, eventstore.Metadata{RequestID: c.id, Actor: c.caller.KeyID}), in)
	})
	for _, status := range statuses {
		response := *op.Responses[strconv.Itoa(statuses[0])]
		response.Description = http.StatusText(status)
		op.Responses[strconv.Itoa(status)] = &response
	}
	return op.Responses
}

// documented is a route's responses in the OpenAPI document.
type documented map[string]*huma.Response

// alsoAs adds a content type that the route streams.
func (d documented) alsoAs(contentType string) {
	if d["200"].Content == nil {
		d["200"].Content = map[string]*huma.MediaType{}
	}
	d["200"].Content[contentType] = &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeString}}
}

// schemaName makes the type orderView the schema Order, and list[orderView] ListOrder.
func schemaName(t reflect.Type, hint string) string {
	return strings.ReplaceAll(huma.DefaultSchemaNamer(t, hint), "View", "")
}

// A sent is a request that has only a body.
type sent[Body any] struct{ Body Body }

// A reply is an answer with the route's usual status.
type reply[Body any] struct{ Body Body }

func answer[Body any](body Body, err error) (*reply[Body], error) { return &reply[Body]{body}, err }

// A made is the answer to a request that may have made something, or may repeat one that did.
type made[Body any] struct {
	Status   int
	Replayed string `header:"Idempotent-Replayed" doc:"true if the request repeats an earlier one"`
	Body     Body
}

func once[Body any](body Body, replayed bool, err error) (*made[Body], error) {
	if replayed {
		return &made[Body]{http.StatusOK, "true", body}, err
	}
	return &made[Body]{http.StatusCreated, "", body}, err
}

// A put is the answer to a PUT.
type put[Body any] struct {
	Status int
	Body   Body
}

func stored[Body any](body Body, created bool, err error) (*put[Body], error) {
	if created {
		return &put[Body]{http.StatusCreated, body}, err
	}
	return &put[Body]{http.StatusOK, body}, err
}

type nothing = struct{}

// orNull shows the zero value as null.
func orNull[T comparable](v T) *T {
	if v == *new(T) {
		return nil
	}
	return &v
}
