package localpg

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
)

// privateGroup is in the range that Debian and systemd leave unassigned. Linux lets a process
// look into another's /proc entry only if the group matches as well as the user, so this keeps
// out whatever else runs as postgres or nobody.
const privateGroup = 65432

// account is who Postgres runs as: ourselves, unless we are root, which Postgres refuses.
type account struct {
	other *syscall.Credential
}

func findAccount() (account, error) {
	if os.Geteuid() != 0 {
		return account{}, nil
	}
	return firstAccount("postgres", "_postgres", "nobody")
}

func firstAccount(names ...string) (account, error) {
	for _, name := range names {
		found, err := user.Lookup(name)
		if err != nil {
			continue
		}
		// On macOS nobody is -2.
		if uid, err := strconv.ParseInt(found.Uid, 10, 64); err == nil && uid != 0 {
			return account{other: &syscall.Credential{Uid: uint32(uid), Gid: privateGroup}}, nil
		}
	}
	return account{}, errors.New("it cannot run as root: create a user named postgres, or run till as an ordinary user")
}

func userName(uid uint32) string {
	id := strconv.FormatUint(uint64(uid), 10)
	if found, err := user.LookupId(id); err == nil {
		return "user " + found.Username
	}
	return "user " + id
}

// entersByDescriptor reports whether Postgres is handed its directory already open. It then needs
// no right to the directories above, so root's data may be anywhere and nothing is opened up.
func entersByDescriptor() bool {
	_, err := os.Stat("/proc/self/fd")
	return err == nil && runtime.GOOS == "linux" && os.Geteuid() == 0
}

func privateMode() fs.FileMode {
	if os.Geteuid() == 0 && !entersByDescriptor() {
		return 0o711 // the account must pass through to its own closed directory
	}
	return 0o700
}

// command runs a program in a session of its own, out of the reach of a Ctrl-C,
// and with nothing of our environment but what finds programs and libraries.
func (a account) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = "/"
	cmd.Env = []string{"LC_ALL=C", "TZ=UTC"}
	for _, name := range []string{"PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"} {
		if value, ok := os.LookupEnv(name); ok {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Credential: a.other}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}

// provide makes dir exist, belong to the account, and be closed to everyone else.
func (a account) provide(ctx context.Context, dir string) error {
	if err := errors.Join(os.MkdirAll(dir, 0o700), os.Chmod(dir, 0o700)); err != nil || a.other == nil {
		return err
	}
	if err := a.adopt(dir); err != nil {
		return err
	}
	if !entersByDescriptor() && a.command(ctx, "test", "-w", dir).Run() != nil {
		return fmt.Errorf("%s, who runs Postgres for root, cannot reach %s: choose a directory such as /var/lib/till",
			userName(a.other.Uid), dir)
	}
	return nil
}

// adopt takes over files that root has copied, or that date from before there was a postgres user.
func (a account) adopt(dir string) error {
	root, err := os.OpenRoot(dir) // so that no link leads us out of dir
	if err != nil {
		return err
	}
	defer root.Close()
	return fs.WalkDir(root.FS(), ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return root.Lchown(filepath.FromSlash(path), int(a.other.Uid), int(a.other.Gid))
	})
}
