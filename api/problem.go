package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/validation"
	"github.com/go-chi/chi/v5"

	"example.com/till/aggregates/refusal"
	"example.com/till/eventstore"
	"example.com/till/internal/database"
	"example.com/till/services/identity"
)

// The codes that only the gateway gives.
const (
	malformed        refusal.Code = "malformed_request"
	forbidden        refusal.Code = "forbidden"
	methodNotAllowed refusal.Code = "method_not_allowed"
	requestTimeout   refusal.Code = "request_timeout"
	bodyTooLarge     refusal.Code = "body_too_large"
	notJSON          refusal.Code = "unsupported_media_type"
	rateLimited      refusal.Code = "rate_limited"
	rebuildRunning   refusal.Code = "rebuild_running"
	failedAgain      refusal.Code = "failed_again"
	notDiscardable   refusal.Code = "not_discardable"
	internalError    refusal.Code = "internal_error"
	unavailable      refusal.Code = "unavailable"
	overloaded       refusal.Code = "overloaded"
	logRestored      refusal.Code = "log_restored"
)

// statuses has every code that is not 422.
var statuses = map[refusal.Code]int{
	malformed: 400, identity.Unauthorized: 401, forbidden: 403, refusal.NotFound: 404, methodNotAllowed: 405, requestTimeout: 408,
	refusal.IdempotencyConflict: 409, refusal.AlreadyCompleted: 409, refusal.NotCompleted: 409, refusal.AlreadyDecided: 409,
	refusal.OpenOrders: 409, refusal.CustomerErased: 409, refusal.NoIncident: 409,
	rebuildRunning: 409, failedAgain: 409, notDiscardable: 409,
	identity.RegistrationClosed: 403, identity.TooManyKeys: 409, rateLimited: 429, identity.NoMail: 501,
	bodyTooLarge: 413, notJSON: 415, internalError: 500, unavailable: 503, overloaded: 503, logRestored: 503,
}

const (
	problemType    = "application/problem+json"
	maxFieldErrors = 20
	wholeBody      = "body" // as a field
)

// A problem is an error as RFC 9457 has it.
type problem struct {
	Type      string       `json:"type"`
	Title     string       `json:"title"`
	Status    int          `json:"status"`
	Code      refusal.Code `json:"code" doc:"Stable; branch on this" example:"unknown_product"`
	Detail    string       `json:"detail"`
	Errors    []fieldError `json:"errors,omitempty"`
	RequestID string       `json:"request_id"`

	cause error
}

type fieldError struct {
	Field   string `json:"field" example:"lines[0].sku"`
	Message string `json:"message"`
}

func (p *problem) Error() string           { return p.Detail }
func (p *problem) GetStatus() int          { return p.Status }
func (*problem) ContentType(string) string { return problemType }

func newProblem(code refusal.Code, detail string, cause error) *problem {
	status, listed := statuses[code]
	if !listed {
		status = http.StatusUnprocessableEntity
	}
	return &problem{Type: "about:blank", Title: http.StatusText(status), Status: status, Code: code, Detail: detail, cause: cause}
}

// problemFor is the one place where errors become statuses.
func problemFor(err error) *problem {
	if refused, ok := errors.AsType[*refusal.Error](err); ok {
		p := newProblem(refused.Code, refused.Error(), nil)
		if refused.Field != "" {
			p.Errors = []fieldError{{refused.Field, refused.Message}}
		}
		return p
	}
	if halted, ok := errors.AsType[*eventstore.HaltError](err); ok {
		return newProblem(logRestored, halted.Error(), err)
	}
	switch {
	case errors.Is(err, eventstore.ErrOverloaded):
		return newProblem(overloaded, "too many requests are in flight; this one was not started", err)
	case errors.Is(err, eventstore.ErrUnavailable), errors.Is(err, context.Canceled), database.IsOutage(err):
		return newProblem(unavailable, "a database cannot be reached or is behind; repeat the request with the same Idempotency-Key", err)
	}
	return newProblem(internalError, "the request failed; the server's log has the cause under the request id", err)
}

// problemOf takes what huma reports: a handler's error under 500, or what is wrong with the request.
func problemOf(status int, message string, causes []error) *problem {
	switch status {
	case http.StatusInternalServerError:
		return problemFor(errors.Join(causes...))
	case http.StatusRequestTimeout:
		return newProblem(requestTimeout, "the body did not arrive in time", nil)
	case http.StatusUnsupportedMediaType:
		return newProblem(notJSON, "Content-Type must be application/json", nil)
	case http.StatusBadRequest:
		if len(causes) == 0 {
			return problemFor(refusal.OfField(malformed, wholeBody, "%s", message))
		}
		return invalid(malformed, message, causes[:1]) // the rest follow from the first
	}
	return invalid(refusal.Invalid, message, causes)
}

func invalid(code refusal.Code, message string, causes []error) *problem {
	var fields []fieldError
	for _, cause := range causes {
		field := fieldError{wholeBody, cause.Error()}
		if detail, ok := errors.AsType[*huma.ErrorDetail](cause); ok {
			field = fieldErrorOf(detail)
		}
		refused, isOurs := errors.AsType[*refusal.Error](cause)
		if isOurs {
			field = fieldError{refused.Field, refused.Message}
		}
		i := slices.IndexFunc(fields, func(f fieldError) bool { return f == field || isOurs && f.Field == field.Field })
		if i < 0 && len(fields) < maxFieldErrors {
			i, fields = len(fields), append(fields, field)
		} else if i >= 0 {
			fields[i] = field // our words are clearer than the schema's
		}
		if isOurs && i == 0 && code == refusal.Invalid {
			code = refused.Code
		}
	}
	if len(fields) > 0 {
		message = fields[0].Field + ": " + fields[0].Message
	}
	p := newProblem(code, message, nil)
	p.Errors = fields
	return p
}

// fieldErrorOf blames the field itself where huma blames what surrounds it.
func fieldErrorOf(detail *huma.ErrorDetail) fieldError {
	var name string
	if _, err := fmt.Sscanf(detail.Message, validation.MsgExpectedRequiredProperty, &name); err == nil {
		return fieldError{fieldName(detail.Location + "." + name), "is required"}
	}
	if quoted, err := strconv.QuotedPrefix(detail.Message); err == nil { // see readJSON
		name, _ = strconv.Unquote(quoted)
		return fieldError{name, strings.TrimSpace(detail.Message[len(quoted):])}
	}
	return fieldError{fieldName(detail.Location), detail.Message}
}

// fieldName turns "body.lines[0].sku" into "lines[0].sku", and "query.limit" into "limit".
func fieldName(location string) string {
	if _, name, found := strings.Cut(location, "."); found {
		return name
	}
	return location
}

// attach ties the problem to its request.
func (p *problem) attach(w http.ResponseWriter, r *http.Request) {
	c := callOf(r.Context())
	p.RequestID, c.failure = c.id, p.cause
	switch p.Status {
	case http.StatusServiceUnavailable:
		w.Header().Set("Retry-After", "1")
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
}

func writeError(w http.ResponseWriter, r *http.Request, err error) {
	p := problemFor(err)
	p.attach(w, r)
	w.Header().Set("Content-Type", problemType)
	w.WriteHeader(p.Status)
	_ = strictJSON.Marshal(w, p)
}

func noRoute(w http.ResponseWriter, r *http.Request) {
	writeError(w, r, refusal.New(refusal.NotFound, "there is no such route; /openapi.json lists them"))
}

func (g *gateway) noMethod(w http.ResponseWriter, r *http.Request) {
	allowed := slices.DeleteFunc([]string{"GET", "POST", "PUT", "DELETE"}, func(method string) bool {
		return !g.router.Match(chi.NewRouteContext(), method, r.URL.EscapedPath())
	})
	if isPublicCatalog(r) {
		allowed = append(allowed, http.MethodOptions)
	}
	w.Header().Set("Allow", strings.Join(allowed, ", "))
	writeError(w, r, refusal.New(methodNotAllowed, "this route takes only %s", strings.Join(allowed, ", ")))
}
