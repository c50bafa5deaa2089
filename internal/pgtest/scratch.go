package pgtest

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"syscall"
)

// janitorScript waits for the end of its input, which comes however the test process ends.
// It then stops any server in the directory $1, and removes that.
const janitorScript = `
read -r _
for attempt in 1 2 3 4 5 6 7 8 9 10; do
	if read -r pid <"$1/till-postgres/pg/data/postmaster.pid" && kill -QUIT "$pid"; then
		sleep 1
	fi
	rm -rf "$1" && exit
	sleep 1
done
exit 1`

// scratch is a temporary directory that a panic, a timeout or a kill does not leave behind.
type scratch struct {
	dir      string
	janitor  *exec.Cmd
	lifeline io.Closer
}

func newScratch() (*scratch, error) {
	dir, err := os.MkdirTemp(shortTempDir(), "pgtest-")
	if err != nil {
		return nil, err
	}
	s := &scratch{dir: dir, janitor: exec.Command("/bin/sh", "-c", janitorScript, "pgtest-janitor", dir)}
	s.janitor.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if s.lifeline, err = s.janitor.StdinPipe(); err == nil {
		err = s.janitor.Start()
	}
	if err != nil {
		return nil, errors.Join(err, os.Remove(dir))
	}
	return s, nil
}

// shortTempDir leaves room for the socket's path, so that the URL needs no link and outlasts a restart.
func shortTempDir() string {
	if dir := os.TempDir(); len(dir) <= 50 {
		return dir
	}
	return "/tmp"
}

func (s *scratch) remove() error {
	return errors.Join(s.lifeline.Close(), s.janitor.Wait())
}
