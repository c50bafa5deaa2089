package main

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

const lineEvery = time.Second

// A progress shows how far a walk through a log or a file has come: as a bar on a terminal, otherwise as lines.
type progress struct {
	out         io.Writer
	name, unit  string
	bar         *progressbar.ProgressBar
	start, next time.Time
	position    int64
}

func newProgress(out io.Writer, name, unit string) *progress {
	p := &progress{out: out, name: name, unit: unit, start: time.Now()}
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		p.bar = progressbar.NewOptions64(1, progressbar.OptionSetWriter(out), progressbar.OptionSetDescription(name),
			progressbar.OptionShowCount(), progressbar.OptionShowIts(), progressbar.OptionSetItsString(unit),
			progressbar.OptionSetWidth(20), progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
	}
	return p
}

func (p *progress) show(position, head int64) {
	p.position = position
	if p.bar != nil {
		p.bar.ChangeMax64(head + 1) // the last step is the swap
		_ = p.bar.Set64(position)
	} else if time.Now().After(p.next) {
		rate := float64(position) / time.Since(p.start).Seconds()
		fmt.Fprintf(p.out, "%s: %d%%, %d of %d %s, %.0f %s/s, %.0fs left\n", p.name, 100*position/head, position, head, p.unit, rate, p.unit, float64(head-position)/rate)
		p.next = time.Now().Add(lineEvery)
	}
}

func (p *progress) end() {
	if p.bar != nil {
		_ = p.bar.Finish()
	}
}
