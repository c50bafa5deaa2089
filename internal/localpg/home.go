package localpg

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/gofrs/flock"
)

// What a home holds. The kernel releases a lock when its holder dies, so none is ever stale.
const (
	homeName = "till-postgres"

	gateLock  = "gate.lock"  // held while starting, joining or leaving
	usersLock = "users.lock" // shared by every open Server
	aliveLock = "alive.lock" // inherited by initdb, the postmaster and every backend
	logName   = "postgres.log"
	workName  = "pg" // all that Postgres itself may touch: the socket, dataName and draftName

	dataName  = "data"
	draftName = "data.new" // renamed to dataName once initdb has finished
)

// DefaultDir is where the data lives unless the user says otherwise.
func DefaultDir() (string, error) {
	if os.Geteuid() == 0 {
		return "/var/lib/till", nil
	}
	if dir := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(dir) {
		return filepath.Join(dir, "till"), nil
	}
	dir, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("no default data directory: %w", err)
	}
	if runtime.GOOS == "darwin" {
		return filepath.Join(dir, "Library", "Application Support", "till"), nil
	}
	return filepath.Join(dir, ".local", "share", "till"), nil
}

// home is our subdirectory of Options.Dir, whose own mode and owner are left as they are.
type home struct {
	path    string
	cluster string // the same by whatever path the home is reached, and different for a copy
}

func (h home) file(name string) string { return filepath.Join(h.path, name) }
func (h home) work() string            { return h.file(workName) }
func (h home) data(name string) string { return filepath.Join(h.work(), dataName, name) }

func claim(dir string) (home, error) {
	if dir == "" {
		return home{}, errors.New("no data directory given")
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return home{}, err
	}
	if err := refuseForeign(dir); err != nil {
		return home{}, err
	}
	path := filepath.Join(dir, homeName)
	if err := os.MkdirAll(path, privateMode()); err != nil {
		return home{}, err
	}
	var stat syscall.Stat_t
	if err := syscall.Stat(path, &stat); err != nil {
		return home{}, fmt.Errorf("%s: %w", path, err)
	}
	if int(stat.Uid) != os.Geteuid() {
		return home{}, fmt.Errorf("%s belongs to %s: run till as that user", path, userName(stat.Uid))
	}
	cluster := fmt.Sprintf("till-%x-%x", stat.Dev, stat.Ino)
	return home{path: path, cluster: cluster}, os.Chmod(path, privateMode())
}

// refuseForeign catches a mistyped directory, which would otherwise look like a shop that lost its data.
func refuseForeign(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == homeName }) {
		return nil
	}
	for _, entry := range entries {
		if name := entry.Name(); !strings.HasPrefix(name, ".") && name != "lost+found" {
			return fmt.Errorf("%s is not empty and holds no Till data: choose a new or empty directory", dir)
		}
	}
	return nil
}

// exclusively runs do while no other process starts, joins or leaves the server.
func (h home) exclusively(ctx context.Context, do func() error) error {
	gate := flock.New(h.file(gateLock))
	if _, err := gate.TryLockContext(ctx, pollInterval); err != nil {
		return err
	}
	return errors.Join(do(), gate.Unlock())
}

func (h home) isLocked(name string) (bool, error) {
	lock := flock.New(h.file(name))
	free, err := lock.TryLock()
	return !free, errors.Join(err, lock.Unlock())
}

// lockForChild takes aliveLock in a form that a child inherits. It stays locked until the caller
// has closed the file and the child's last descendant has ended.
func (h home) lockForChild() (*os.File, error) {
	file, err := os.OpenFile(h.file(aliveLock), os.O_CREATE|os.O_RDONLY, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
