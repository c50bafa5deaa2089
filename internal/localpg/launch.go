package localpg

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

// tuning goes into postgresql.conf once, so that it can be edited there.
const tuning = `
# Till's defaults
shared_buffers = 256MB
max_wal_size = 4GB
checkpoint_timeout = 15min
max_connections = 200
jit = off
log_checkpoints = off
log_error_verbosity = terse	# details quote rows, which may be personal
`

// launcher starts Postgres in a home where none of its processes is left.
type launcher struct {
	Options
	home    home
	account account
	bin     string
}

func launch(ctx context.Context, options Options, h home) (*os.Process, error) {
	l := launcher{Options: options, home: h}
	version, err := h.dataVersion()
	if err != nil {
		return nil, err
	}
	if l.account, err = findAccount(); err != nil {
		return nil, err
	}
	if l.bin, err = l.binaries(ctx, l.account, version); err != nil {
		return nil, err
	}
	if err := l.account.provide(ctx, h.work()); err != nil {
		return nil, err
	}
	if version == anyVersion {
		if err := l.create(ctx); err != nil {
			return nil, err
		}
	}
	return l.serve(ctx)
}

// dataVersion is the major version that wrote the data, or anyVersion if there is none yet.
func (h home) dataVersion() (int, error) {
	if _, err := os.Lstat(h.data("")); errors.Is(err, fs.ErrNotExist) {
		return anyVersion, nil
	}
	text, err := os.ReadFile(h.data("PG_VERSION"))
	version, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil || version <= 0 {
		return 0, fmt.Errorf("%s has no valid PG_VERSION: restore it from a backup, or move it away to start afresh", h.data(""))
	}
	return version, nil
}

// create builds the cluster under another name, so that a half-made one is never taken for data.
func (l launcher) create(ctx context.Context) error {
	l.Logger.Info("creating a private Postgres", "dir", l.home.path, "binaries", l.bin)
	draft := filepath.Join(l.home.work(), draftName)
	if err := os.RemoveAll(draft); err != nil {
		return err
	}
	cmd := l.command(ctx, "initdb", draftName, "--username="+superuser, "--encoding=UTF8", "--locale=C",
		"--auth-local=trust", "--auth-host=reject", "--no-instructions")
	if l.Settings["fsync"] == "off" {
		cmd.Args = append(cmd.Args, "--no-sync")
	}
	if err := l.start(cmd); err != nil {
		return err
	}
	if err := cmd.Wait(); err != nil {
		return errors.Join(ctx.Err(), l.home.failure("initdb failed"))
	}
	if err := appendDurably(filepath.Join(draft, "postgresql.conf"), tuning); err != nil {
		return err
	}
	if err := os.Rename(draft, l.home.data("")); err != nil {
		return err
	}
	return syncDirs(l.home.work(), l.home.path, filepath.Dir(l.home.path))
}

func (l launcher) serve(ctx context.Context) (*os.Process, error) {
	// Postgres refuses a directory that a careless copy has opened up.
	if err := os.Chmod(l.home.data(""), 0o700); err != nil {
		return nil, err
	}
	cmd := l.command(context.WithoutCancel(ctx), "postgres", dataName)
	for name, value := range l.Settings {
		cmd.Args = append(cmd.Args, "--"+name+"="+value)
	}
	cmd.Args = append(cmd.Args, "--listen_addresses=", "--port="+port, "--unix_socket_directories=..",
		"--unix_socket_permissions=0700", clusterFlag+l.home.cluster)
	// Postgres would take a zombie, or any process that has since got the pid in postmaster.pid, for
	// a running server. This excuses that pid, yet keeps the check for users of the shared memory.
	stale, _ := os.ReadFile(l.home.data("postmaster.pid"))
	pid, _, _ := bytes.Cut(stale, []byte("\n"))
	cmd.Env = append(cmd.Env, "PG_GRANDPARENT_PID="+strings.Trim(string(pid), "\x00"))
	err := l.start(cmd)
	return cmd.Process, err
}

func (l launcher) command(ctx context.Context, program, data string, args ...string) *exec.Cmd {
	work := l.home.work()
	if entersByDescriptor() {
		work = "/proc/self/fd/3" // the first of ExtraFiles
	}
	return l.account.command(ctx, filepath.Join(l.bin, program), append([]string{"-D", filepath.Join(work, data)}, args...)...)
}

func (l launcher) start(cmd *exec.Cmd) error {
	work, err := os.Open(l.home.work())
	if err != nil {
		return err
	}
	defer work.Close()
	alive, err := l.home.lockForChild()
	if err != nil {
		return err
	}
	defer alive.Close()
	log, err := l.home.openLog()
	if err != nil {
		return err
	}
	defer log.Close()
	cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = log, log, []*os.File{work, alive}
	return cmd.Start()
}

func appendDurably(path, text string) error {
	file, err := os.OpenFile(path, os.O_APPEND|os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Sync(), file.Close())
}

func syncDirs(paths ...string) error {
	for _, path := range paths {
		dir, err := os.Open(path)
		if err != nil {
			return err
		}
		if err := errors.Join(dir.Sync(), dir.Close()); err != nil {
			return err
		}
	}
	return nil
}
