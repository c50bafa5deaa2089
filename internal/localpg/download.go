package localpg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	embedded "github.com/fergusstrange/embedded-postgres/v2"
)

// binaries returns the directory of installed binaries of that version, or else of downloaded ones.
func (o Options) binaries(ctx context.Context, a account, version int) (string, error) {
	dirs := o.BinDirs
	if dirs == nil {
		dirs = usualPlaces()
	}
	dir, missing := a.findBinaries(ctx, dirs, version)
	if o.NoDownload || !errors.Is(missing, ErrNotInstalled) {
		return dir, missing
	}
	dir, err := o.download(ctx, cmp.Or(version, newestVersion))
	if err == nil {
		_, err = a.versionOf(ctx, dir)
	}
	if err != nil {
		return "", fmt.Errorf("%w; downloading it failed: %w", missing, err)
	}
	return dir, nil
}

func (o Options) download(ctx context.Context, version int) (string, error) {
	release, ok := map[int]embedded.PostgresVersion{
		15: embedded.V15, 16: embedded.V16, 17: embedded.V17, 18: embedded.V18,
	}[version]
	if !ok {
		return "", fmt.Errorf("version %d is not on offer", version)
	}
	cache, err := o.cache()
	if err != nil {
		return "", err
	}
	provider := embedded.DownloadProvider{CacheDir: cache, BaseURL: o.DownloadURL, Offline: true}
	request := embedded.BinaryRequest{Version: release, GOOS: runtime.GOOS, GOARCH: runtime.GOARCH}
	installation, err := provider.Acquire(ctx, request)
	if err != nil {
		o.Logger.Info("no Postgres is installed; downloading it", "version", release, "into", cache)
		provider.Offline = false
		if installation, err = provider.Acquire(ctx, request); err != nil {
			return "", err
		}
	}
	// The lease only guards against pruning, and nothing prunes this cache.
	err = errors.Join(makeReadable(filepath.Dir(installation.Dir)), installation.Release())
	return filepath.Join(installation.Dir, "bin"), err
}

// cache is outside root's home, where the account could not run anything.
func (o Options) cache() (string, error) {
	if o.CacheDir != "" {
		return o.CacheDir, nil
	}
	if os.Geteuid() == 0 {
		const dir = "/var/cache/till"
		return dir, errors.Join(os.MkdirAll(dir, 0o755), os.Chmod(dir, 0o755))
	}
	dir, err := os.UserCacheDir()
	return filepath.Join(dir, "till"), err
}

// makeReadable lets the account run what the library has unpacked for its owner alone.
func makeReadable(dir string) error {
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type() == fs.ModeSymlink {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		readAndRun := info.Mode() & 0o500
		return os.Chmod(path, info.Mode()|readAndRun>>3|readAndRun>>6)
	})
}
