package localpg

import (
	"context"
	"fmt"
	"path/filepath"
)

// A Tool is a client program, such as pg_dump.
type Tool struct {
	Path    string
	Version int // the major one
}

// FindTool returns the oldest installed program that has at least the version.
// The oldest, because a newer one may write what an older server cannot read.
func FindTool(ctx context.Context, name string, version int) (Tool, error) {
	return findTool(ctx, usualPlaces(), name, version)
}

// FindTool returns the server's own program if that has at least the version, and otherwise an installed one.
func (s *Server) FindTool(ctx context.Context, name string, version int) (Tool, error) {
	own, err := s.home.dataVersion()
	if err != nil {
		return Tool{}, err
	}
	account, err := findAccount()
	if err != nil {
		return Tool{}, err
	}
	if dir, err := s.options.binaries(ctx, account, own); err == nil {
		if tool, err := findTool(ctx, []string{dir}, name, version); err == nil {
			return tool, nil
		}
	}
	return FindTool(ctx, name, version)
}

func findTool(ctx context.Context, dirs []string, name string, least int) (best Tool, _ error) {
	for _, dir := range dirs {
		path, err := filepath.EvalSymlinks(filepath.Join(dir, name))
		if err != nil || filepath.Base(path) != name { // Debian's wrapper picks a version anew for each run
			continue
		}
		version, err := account{}.programVersion(ctx, path)
		if err == nil && version >= least && (best.Path == "" || version < best.Version) {
			best = Tool{path, version}
		}
	}
	if best.Path == "" && ctx.Err() == nil {
		return best, fmt.Errorf("%s %d or later is needed: apt install postgresql-client-%[2]d, dnf install postgresql%[2]d or brew install postgresql@%[2]d", name, least)
	}
	return best, ctx.Err()
}
