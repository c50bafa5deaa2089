// Package browsertest drives headless Chromium as a person would: it finds things by their text, waits
// for them, and fails the test on any error in the browser's console. It can reach only 127.0.0.1.
package browsertest

import (
	"context"
	"regexp"
	"slices"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"

	"example.com/till/internal/exectest"
)

// A Page is a browser of its own, with one tab.
type Page struct {
	t   testing.TB
	ctx context.Context

	mu        sync.Mutex
	tolerated []*regexp.Regexp
}

// Open starts a browser at the URL, until the test ends. With none installed it skips the test, or fails it in CI.
func Open(t testing.TB, url string) *Page {
	t.Helper()
	// chromedp turns the sandbox off for root alone, for whom Chromium would not start with it.
	options := append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]),
		chromedp.ExecPath(findChromium(t)), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, cancel := chromedp.NewContext(allocator)
	p := &Page{t: t, ctx: ctx}
	messages := chromedp.Console(ctx)
	var listening sync.WaitGroup
	listening.Go(func() {
		for message, err := range messages {
			if err == nil {
				p.judge(message)
			}
		}
	})
	t.Cleanup(func() { cancel(); stop(); listening.Wait() })
	p.Resize(1280, 800)
	p.Go(url)
	return p
}

func findChromium(t testing.TB) string {
	t.Helper()
	return exectest.Find(t, "Chromium is not installed: apt install chromium, or install Google Chrome",
		"chromium", "chromium-browser", "google-chrome", "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome")
}

// Tolerate lets errors pass whose text, a space and URL match the pattern.
// The browser logs one for every refused request, as in "status of 422 .*/withdrawals".
func (p *Page) Tolerate(pattern string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.tolerated = append(p.tolerated, regexp.MustCompile(pattern))
}

func (p *Page) judge(message chromedp.ConsoleMessage) {
	p.mu.Lock()
	defer p.mu.Unlock()
	text := message.Text + " " + message.URL
	failed := message.Type == chromedp.ConsoleError || message.IsException()
	if failed && !slices.ContainsFunc(p.tolerated, func(r *regexp.Regexp) bool { return r.MatchString(text) }) {
		p.t.Errorf("the browser logged: %s:%d", text, message.Line+1)
	}
}
