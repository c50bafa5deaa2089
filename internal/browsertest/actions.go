package browsertest

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
)

// patience bounds every step.
const patience = 30 * time.Second

func run[T any](p *Page, what string, action chromedp.Action[T]) T {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	if err != nil {
		p.t.Fatalf("%s: %v", what, err)
	}
	return result
}

// Go opens a URL, which may also be relative, such as "#/orders".
func (p *Page) Go(url string) {
	p.t.Helper()
	if url[0] == '#' {
		p.Eval(call(`hash => location.hash = hash`, url))
		return
	}
	run(p, "opening "+url, chromedp.Navigate(p.Eval(call(`url => new URL(url, location).href`, url))))
}

// Eval returns the value of a JavaScript expression or promise, as text.
func (p *Page) Eval(expression string) string {
	p.t.Helper()
	return run(p, expression, chromedp.Evaluate[string](`Promise.resolve(`+expression+`).then(String)`, chromedp.EvalAwaitPromise))
}

// Until waits for a JavaScript expression to be true.
func (p *Page) Until(expression string) {
	p.t.Helper()
	p.until(expression, expression)
}

func (p *Page) until(what, expression string) {
	p.t.Helper()
	ticker := time.NewTicker(20 * time.Millisecond)
	defer ticker.Stop()
	for deadline := time.Now().Add(patience); ; <-ticker.C {
		ctx, cancel := context.WithTimeout(p.ctx, patience)
		done, err := chromedp.Run(ctx, chromedp.Evaluate[bool](`Boolean(`+expression+`)`)) // fails while a new page loads
		if cancel(); done {
			return
		}
		if time.Now().After(deadline) {
			p.t.Fatalf("waited in vain for %s (%v); the page says:\n%.3000s", what, err, p.Text("body"))
		}
	}
}

// find is the script for the visible elements that match a selector and have the text.
// While a modal dialog is open, nothing behind it counts.
func find(selector, text string) string {
	return call(`(selector, text) => [...document.querySelectorAll(selector)].filter(e =>
		e.checkVisibility() && (e.innerText ?? e.textContent).includes(text) && (document.querySelector(':modal')?.contains(e) ?? true))`, selector, text)
}

func call(function string, args ...string) string {
	list, _ := json.Marshal(args)
	return fmt.Sprintf("(%s)(...%s)", function, list)
}

// See waits for a visible element that matches the selector and contains the text.
func (p *Page) See(selector, text string) {
	p.t.Helper()
	p.until(fmt.Sprintf("%s with %q", selector, text), find(selector, text)+".length")
}

// Gone waits until [Page.See] would find nothing.
func (p *Page) Gone(selector, text string) {
	p.t.Helper()
	p.until(fmt.Sprintf("the end of %s with %q", selector, text), "!"+find(selector, text)+".length")
}

// Text returns the text of the first element that matches the selector now, or "".
func (p *Page) Text(selector string) string {
	p.t.Helper()
	return p.Eval(call(`selector => document.querySelector(selector)?.innerText ?? ''`, selector))
}

// Click waits for an enabled element as [Page.See] does, and clicks it.
func (p *Page) Click(selector, text string) {
	p.t.Helper()
	p.until(fmt.Sprintf("%s with %q to click", selector, text), find(selector, text)+
		`.filter(e => !e.disabled).some(e => (e.focus(), e.dispatchEvent(new MouseEvent('click', {bubbles: true, cancelable: true})), true))`)
}

// Fill waits for an input, a select or a text area, gives it the focus and sets its value.
func (p *Page) Fill(selector, value string) {
	p.t.Helper()
	p.until(selector+" to fill", find(selector, "")+".some("+call(`value => e => {
		e.focus(); e.value = value
		for (const type of ['input', 'change']) e.dispatchEvent(new Event(type, {bubbles: true}))
		return true }`, value)+")")
}

// Press types keys, such as "\r" or those of chromedp's package kb, wherever the focus is.
func (p *Page) Press(keys string) {
	p.t.Helper()
	run(p, "typing", chromedp.KeyEvent(keys))
}

// Resize sets the size of the window.
func (p *Page) Resize(width, height int64) {
	p.t.Helper()
	run(p, "resizing", chromedp.EmulateViewport(width, height))
}

// Prefer sets the colour scheme to "light" or "dark".
func (p *Page) Prefer(scheme string) {
	p.t.Helper()
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
	if _, err := chromedp.Call(p.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features}); err != nil {
		p.t.Fatal(err)
	}
}

// Screenshot saves the whole page as name.png in the directory TILL_SCREENSHOTS, if that variable is set.
func (p *Page) Screenshot(name string) {
	p.t.Helper()
	if dir := os.Getenv("TILL_SCREENSHOTS"); dir != "" {
		if err := os.WriteFile(filepath.Join(dir, name+".png"), run(p, "screenshot", chromedp.FullScreenshot(100)), 0o600); err != nil {
			p.t.Fatal(err)
		}
	}
}
