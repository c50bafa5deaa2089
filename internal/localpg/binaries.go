package localpg

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
)

const (
	oldestVersion = 15
	newestVersion = 18
	anyVersion    = 0
)

// ErrNotInstalled says that no suitable binaries were found. What wraps it says what to install.
var ErrNotInstalled = errors.New("no usable Postgres is installed")

// Installed returns the directory of the installed binaries that a new cluster would use.
func Installed(ctx context.Context) (string, error) {
	account, err := findAccount()
	if err != nil {
		return "", err
	}
	return account.findBinaries(ctx, usualPlaces(), anyVersion)
}

// usualPlaces lists PATH, and then the packagers' directories from the newest version down.
func usualPlaces() []string {
	dirs := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool { return !filepath.IsAbs(dir) })
	for version := newestVersion; version >= oldestVersion; version-- {
		for _, pattern := range []string{
			"/usr/lib/postgresql/%d/bin",          // Debian, Ubuntu
			"/usr/pgsql-%d/bin",                   // Red Hat
			"/usr/libexec/postgresql%d",           // Alpine
			"/opt/homebrew/opt/postgresql@%d/bin", // Homebrew
			"/usr/local/opt/postgresql@%d/bin",
			"/home/linuxbrew/.linuxbrew/opt/postgresql@%d/bin",
			"/Applications/Postgres.app/Contents/Versions/%d/bin",
		} {
			dirs = append(dirs, fmt.Sprintf(pattern, version))
		}
	}
	return append(dirs, "/usr/bin", "/usr/local/bin", "/usr/local/pgsql/bin")
}

func (a account) findBinaries(ctx context.Context, dirs []string, want int) (string, error) {
	var passedOver string
	for _, dir := range dirs {
		initdb, err := filepath.EvalSymlinks(filepath.Join(dir, "initdb"))
		if err != nil {
			continue
		}
		dir = filepath.Dir(initdb) // the other tools are beside the file, not always beside a link
		switch version, err := a.versionOf(ctx, dir); {
		case ctx.Err() != nil:
			return "", ctx.Err()
		case err != nil:
			passedOver = fmt.Sprintf(" (%v)", err)
		case version == want, want == anyVersion && version >= oldestVersion && version <= newestVersion:
			return dir, nil
		default:
			passedOver = fmt.Sprintf(" (%s has version %d)", dir, version)
		}
	}
	return "", fmt.Errorf("%w%s: %s", ErrNotInstalled, passedOver, advice(want))
}

func advice(version int) string {
	if version == anyVersion {
		return fmt.Sprintf("install version %d to %d (apt install postgresql, dnf install postgresql-server or brew install postgresql@%[2]d)",
			oldestVersion, newestVersion)
	}
	return fmt.Sprintf("the data needs version %d, so install that (apt install postgresql-%[1]d, dnf install postgresql%[1]d-server or brew install postgresql@%[1]d)",
		version)
}

var versionPattern = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)

// versionOf runs the server as the account, and so also finds out whether the account can.
func (a account) versionOf(ctx context.Context, dir string) (int, error) {
	return a.programVersion(ctx, filepath.Join(dir, "postgres"))
}

func (a account) programVersion(ctx context.Context, program string) (int, error) {
	output, err := a.command(ctx, program, "--version").Output()
	if err != nil {
		return 0, fmt.Errorf("cannot run %s: %w", program, err)
	}
	match := versionPattern.FindSubmatch(output)
	if match == nil {
		return 0, fmt.Errorf("%s does not tell its version", program)
	}
	return strconv.Atoi(string(match[1]))
}
