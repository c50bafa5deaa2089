package backup

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	manifestName = "manifest.json"
	format       = 1
)

// A Manifest says what a backup holds.
type Manifest struct {
	Format  int       `json:"format"`
	TakenAt time.Time `json:"taken_at"`
	Dumps   []Dump    `json:"dumps"`
}

// A Dump describes the file of one database.
type Dump struct {
	Service     string `json:"service"`
	ToolVersion int    `json:"pg_dump_version"`
	SHA256      string `json:"sha256"`
	Head        *Head  `json:"head,omitzero"` // nil if it has no events
}

// A Head is the last event of a log.
type Head struct {
	Position int64  `json:"position"`
	Hash     string `json:"hash"`
}

func dumpName(service string) string { return service + ".dump" }

// A draft is a backup that is being written.
type draft struct {
	dir   string
	files []*os.File // one for each database, and in the end the manifest
}

// newDraft creates all files at once, so that the second of two backups into one directory fails here.
func newDraft(dir string, databases []Database) (*draft, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	if entries, err := os.ReadDir(dir); err != nil {
		return nil, err
	} else if len(entries) > 0 {
		return nil, fmt.Errorf("%s is not empty, and a backup overwrites nothing: choose a new directory", dir)
	}
	d := &draft{dir: dir}
	for _, database := range databases {
		if _, err := d.create(dumpName(database.Service)); err != nil {
			return nil, errors.Join(err, d.close(false))
		}
	}
	return d, nil
}

func (d *draft) create(name string) (*os.File, error) {
	file, err := os.OpenFile(filepath.Join(d.dir, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		d.files = append(d.files, file)
	}
	return file, err
}

// seal makes the draft a backup, durably. A part of a manifest is no JSON, so it needs no rename.
func (d *draft) seal(manifest Manifest) error {
	file, err := d.create(manifestName)
	if err != nil {
		return err
	}
	err = json.MarshalWrite(file, manifest, jsontext.WithIndent("  "))
	return errors.Join(err, file.Sync(), syncDir(d.dir), syncDir(filepath.Join(d.dir, "..")))
}

func (d *draft) close(keep bool) (err error) {
	for _, file := range d.files {
		if err = errors.Join(err, file.Close()); !keep {
			err = errors.Join(err, os.Remove(file.Name()))
		}
	}
	return err
}

func syncDir(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// A Backup is a directory whose files are as they were written.
type Backup struct {
	Manifest
	dir string
}

// Open checks that dir holds a whole backup of exactly these services, which are in order.
func Open(dir string, services []string) (*Backup, error) {
	b := &Backup{dir: dir}
	text, err := os.ReadFile(filepath.Join(dir, manifestName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s has no %s: it is no backup, or one that was never finished", dir, manifestName)
	} else if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(text, &b.Manifest); err != nil {
		return nil, fmt.Errorf("%s is damaged or was never finished: %w", filepath.Join(dir, manifestName), err)
	}
	if b.Format != format || !slices.EqualFunc(b.Dumps, services, func(d Dump, service string) bool { return d.Service == service }) {
		return nil, fmt.Errorf("%s is not a backup in format %d of the databases %v: restore it with the release that wrote it", dir, format, services)
	}
	for _, dump := range b.Dumps {
		if err := b.check(dump); err != nil {
			return nil, err
		}
	}
	return b, nil
}

func (b *Backup) open(dump Dump) (*os.File, error) {
	return os.Open(filepath.Join(b.dir, dumpName(dump.Service)))
}

func (b *Backup) check(dump Dump) error {
	file, err := b.open(dump)
	if err != nil {
		return err
	}
	defer file.Close()
	sum := sha256.New()
	if _, err := io.Copy(sum, file); err != nil {
		return err
	}
	if hex.EncodeToString(sum.Sum(nil)) != dump.SHA256 {
		return fmt.Errorf("%s is damaged: its checksum is not the one in %s", file.Name(), manifestName)
	}
	return nil
}
