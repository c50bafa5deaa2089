package demo

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"
)

const (
	drillLimit   = 90 * time.Second
	cleanUpLimit = 30 * time.Second
	pollEvery    = 25 * time.Millisecond
	// Below the 128 connections that macOS lets wait to be accepted.
	maxConnections = 100
)

// A finding is one line of a drill's report.
type finding struct {
	Kind     string  `json:"kind"` // step, check, timeline, violation, error or verdict
	Text     string  `json:"text,omitzero"`
	Expected string  `json:"expected,omitzero"`
	Found    string  `json:"found,omitzero"`
	Passed   bool    `json:"passed"`
	Order    string  `json:"order_id,omitzero"`
	Events   []event `json:"events,omitzero"`
}

// A run is one performance of a drill. Its first error ends ctx, after which its calls return
// nothing and its checks say nothing. So a drill reads as its steps, with no error handling between.
type run struct {
	*shop
	*report
	ctx    context.Context
	abort  context.CancelCauseFunc
	client *http.Client
	name   string // of its own product and customer, which no visitor touches
}

// A report is what a run has found, and what it has yet to undo.
type report struct {
	send   func(finding)
	failed bool
	undo   []func() error
}

// perform runs a drill, cleans up after it however it ends, and returns the verdict.
func (d *Demo) perform(ctx context.Context, chosen drill, send func(finding)) finding {
	d.runs++
	ctx, cancel := context.WithTimeoutCause(ctx, drillLimit, fmt.Errorf("the drill has not ended within %v", drillLimit))
	defer cancel()
	r := &run{shop: d.shop, report: &report{send: send}, name: fmt.Sprintf("drill-%d", d.runs)}
	r.client = &http.Client{Transport: &http.Transport{MaxConnsPerHost: maxConnections, MaxIdleConnsPerHost: maxConnections}}
	r.ctx, r.abort = context.WithCancelCause(ctx)
	r.play(chosen)
	return finding{Kind: "verdict", Passed: !r.failed}
}

func (r *run) play(chosen drill) {
	defer func() {
		r.client.CloseIdleConnections()
		err := context.Cause(r.ctx)
		for _, undo := range slices.Backward(r.undo) {
			err = errors.Join(err, undo())
		}
		if err != nil {
			r.failed = true
			r.send(finding{Kind: "error", Text: err.Error()})
		}
	}()
	if r.mustFlow(); r.ok(nil) {
		chosen.script(r)
		r.expect("Violations in the audit of the whole shop", 0, r.audit().Total)
	}
}

// ok ends the run if there is an error, and reports whether it goes on.
func (r *run) ok(err error) bool {
	if err != nil {
		r.abort(err)
	}
	return r.ctx.Err() == nil
}

// atEnd has undo called when the run ends, unless the drill has done that by then through now.
func (r *run) atEnd(undo func(context.Context) error) (now func()) {
	done := false
	once := func() error {
		if done {
			return nil
		}
		ctx, cancel := context.WithTimeout(context.WithoutCancel(r.ctx), cleanUpLimit)
		defer cancel()
		err := undo(ctx)
		done = err == nil
		return err
	}
	r.undo = append(r.undo, once)
	return func() { r.ok(once()) }
}

// await returns once the condition holds, or the run has ended.
func (r *run) await(holds func() bool) {
	for tick := time.Tick(pollEvery); r.ok(nil) && !holds(); {
		<-tick
	}
}

func (r *run) tell(f finding) {
	if r.ok(nil) {
		r.send(f)
	}
}

func (r *run) step(format string, args ...any) {
	r.tell(finding{Kind: "step", Text: fmt.Sprintf(format, args...)})
}

// expect compares the two as they are shown, so that what a reader sees is what was judged.
func (r *run) expect(what string, expected, found any) {
	f := finding{Kind: "check", Text: what, Expected: fmt.Sprint(expected), Found: fmt.Sprint(found)}
	if f.Passed = f.Expected == f.Found; !f.Passed {
		r.failed = true
	}
	r.tell(f)
}

func count[T any](items []T, counts func(T) bool) (n int) {
	for _, item := range items {
		if counts(item) {
			n++
		}
	}
	return n
}
