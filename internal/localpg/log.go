package localpg

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"regexp"
)

const (
	maxLogSize = 16 << 20
	logDivider = "--- started by till ---\n"
)

// openLog opens the log for one run of initdb or postgres, having set a large one aside.
func (h home) openLog() (*os.File, error) {
	path := h.file(logName)
	if info, err := os.Stat(path); err == nil && info.Size() > maxLogSize {
		if err := os.Rename(path, path+".old"); err != nil {
			return nil, err
		}
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return nil, err
	}
	if _, err := file.WriteString(logDivider); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

var complaintPattern = regexp.MustCompile(`(?:FATAL|PANIC|error): +(.*)`)

// failure makes one line of the latest run's first complaint.
func (h home) failure(what string) error {
	log, _ := os.ReadFile(h.file(logName))
	log = log[max(0, bytes.LastIndex(log, []byte(logDivider))):]
	for _, match := range complaintPattern.FindAllSubmatch(log, -1) {
		if !bytes.HasPrefix(match[1], []byte("the database system is")) { // the answer to our probes
			return fmt.Errorf("%s: %s (see %s)", what, match[1], h.file(logName))
		}
	}
	return fmt.Errorf("%s (see %s)", what, h.file(logName))
}
