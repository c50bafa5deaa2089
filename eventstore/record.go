package eventstore

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"time"

	"github.com/jackc/pgx/v5"
)

// A Record is an event as it is stored. Its slices are shared and must not be changed.
type Record struct {
	Position      int64     `json:"position"`
	Stream        string    `json:"stream"`
	Version       int64     `json:"version"`
	Type          string    `json:"type"`
	SchemaVersion int       `json:"schema_version"`
	Data          []byte    `json:"data"`
	Metadata      Metadata  `json:"metadata"`
	RecordedAt    time.Time `json:"recorded_at"`
	Hash          Hash      `json:"hash"`

	event Event // the value that was appended, if this process did; it spares decoding
}

// Metadata says where an event came from.
type Metadata struct {
	// CorrelationID joins the events of one piece of work across logs. A command that is
	// given none uses the id of the first stream that it names; a reaction inherits it.
	CorrelationID string `json:"correlation_id"`
	// CausationID is "log:position" of the event that a reaction answered.
	CausationID string `json:"causation_id"`
	RequestID   string `json:"request_id"`
	// Actor is who asked. For a reaction, and by default, it is "system".
	Actor string `json:"actor"`
}

const systemActor = "system"

type metadataKey struct{}

// WithMetadata returns a context whose commands store the metadata with their events.
func WithMetadata(ctx context.Context, metadata Metadata) context.Context {
	return context.WithValue(ctx, metadataKey{}, metadata)
}

func metadataOf(ctx context.Context) Metadata {
	metadata, _ := ctx.Value(metadataKey{}).(Metadata)
	return metadata
}

func (m Metadata) check() error {
	return cmp.Or(checkName("correlation id", m.CorrelationID), checkName("causation id", m.CausationID),
		checkName("request id", m.RequestID), checkName("actor", m.Actor))
}

// A Hash is a link of a log's chain. The one before the first event is all zeros.
type Hash [sha256.Size]byte

// ScanBytes lets pgx read a hash without allocating. NULL, or what is no hash, reads as zeros.
func (h *Hash) ScanBytes(stored []byte) error {
	if *h = (Hash{}); len(stored) == len(h) {
		copy(h[:], stored)
	}
	return nil
}

func (h Hash) String() string { return hex.EncodeToString(h[:]) }

// A Mark is a place in a log, with the hash that proves all that leads up to it.
type Mark struct {
	Position int64
	Hash     Hash
}

func (r *Record) mark() Mark { return Mark{r.Position, r.Hash} }

// chain returns the hash that the record must have after previous. Its input is previous;
// position, version, schema version and microseconds since 1970 as big-endian 64-bit numbers;
// then each text after its big-endian 32-bit length; then the payload.
func (r *Record) chain(previous Hash) Hash {
	input := append(make([]byte, 0, 1024), previous[:]...)
	for _, number := range [...]int64{r.Position, r.Version, int64(r.SchemaVersion), r.RecordedAt.UnixMicro()} {
		input = binary.BigEndian.AppendUint64(input, uint64(number))
	}
	m := &r.Metadata
	for _, text := range [...]string{r.Stream, r.Type, m.CorrelationID, m.CausationID, m.RequestID, m.Actor} {
		input = appendSized(input, text)
	}
	return sha256.Sum256(append(input, r.Data...))
}

// weight estimates the memory that the record holds, its decoded event included.
func (r *Record) weight() int { return 400 + 2*len(r.Data) }

const recordColumns = `position, stream, version, type, schema_version, data,
	correlation_id, causation_id, request_id, actor, recorded_at, hash`

// eachRecord visits rows of recordColumns until visit returns false.
func eachRecord(rows pgx.Rows, visit func(*Record) bool) error {
	defer rows.Close()
	var r Record
	m := &r.Metadata
	into := []any{
		&r.Position, &r.Stream, &r.Version, &r.Type, &r.SchemaVersion, &r.Data,
		&m.CorrelationID, &m.CausationID, &m.RequestID, &m.Actor, &r.RecordedAt, &r.Hash,
	}
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return err
		}
		r.RecordedAt = r.RecordedAt.UTC()
		if !visit(&r) {
			break
		}
	}
	rows.Close()
	return rows.Err()
}

// collectRecords appends rows of recordColumns to records, until they weigh as much as a page may.
func collectRecords(rows pgx.Rows, records []Record) (_ []Record, weight int, err error) {
	err = eachRecord(rows, func(r *Record) bool {
		records, weight = append(records, *r), weight+r.weight()
		return weight < maxPageWeight
	})
	return records, weight, err
}
