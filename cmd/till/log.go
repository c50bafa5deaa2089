package main

import (
	"bufio"
	"io"
	"log/slog"
	"sync"
	"time"
)

const flushAfter = 20 * time.Millisecond

func newLogger(w io.Writer, level slog.Level, format string) *slog.Logger {
	options := &slog.HandlerOptions{Level: level}
	if format == "json" {
		return slog.New(slog.NewJSONHandler(w, options))
	}
	return slog.New(slog.NewTextHandler(w, options))
}

// A logBuffer holds lines for a moment, so that a request does not cost a system call to log.
type logBuffer struct {
	mu     sync.Mutex
	buffer *bufio.Writer
}

func newLogBuffer(w io.Writer) *logBuffer { return &logBuffer{buffer: bufio.NewWriterSize(w, 64<<10)} }

func (l *logBuffer) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.buffer.Buffered() == 0 {
		time.AfterFunc(flushAfter, l.flush)
	}
	return l.buffer.Write(line)
}

func (l *logBuffer) flush() {
	l.mu.Lock()
	defer l.mu.Unlock()
	_ = l.buffer.Flush() // there is nowhere left to report this
}
