package eventstore

import (
	"bytes"
	"context"
	"encoding/binary"

	"github.com/jackc/pgx/v5"
)

// From this many events on, COPY saves more than its second round trip costs.
const copyFrom = 64

const postgresEpoch = 946_684_800_000_000 // 2000-01-01, in microseconds since 1970

// copyAndCommit stores records, and commits the open transaction. It writes COPY's binary
// format itself, into buffer, because pgx would allocate for every field.
func copyAndCommit(ctx context.Context, conn *pgx.Conn, buffer *bytes.Buffer, records []Record) error {
	buffer.Reset()
	buffer.WriteString("PGCOPY\n\xff\r\n\x00" + "\x00\x00\x00\x00" + "\x00\x00\x00\x00") // no flags, no extension
	for i := range records {
		buffer.Grow(records[i].weight())
		buffer.Write(appendRow(buffer.AvailableBuffer(), &records[i]))
	}
	buffer.WriteString("\xff\xff")
	_, err := conn.PgConn().CopyFrom(ctx, buffer, `COPY events FROM STDIN (FORMAT binary); COMMIT`)
	return err
}

// appendRow writes the table's columns in their order, each after its length.
func appendRow(row []byte, r *Record) []byte {
	be, m := binary.BigEndian, &r.Metadata
	row = be.AppendUint16(row, 12)
	for _, number := range [...]int64{r.Position, r.Version, r.RecordedAt.UnixMicro() - postgresEpoch} {
		row = be.AppendUint64(be.AppendUint32(row, 8), uint64(number))
	}
	row = be.AppendUint16(be.AppendUint32(row, 2), uint16(r.SchemaVersion))
	for _, text := range [...]string{r.Stream, r.Type, m.CorrelationID, m.CausationID, m.RequestID, m.Actor} {
		row = appendSized(row, text)
	}
	return appendSized(appendSized(row, r.Hash[:]), r.Data)
}

func appendSized[Bytes string | []byte](to []byte, field Bytes) []byte {
	return append(binary.BigEndian.AppendUint32(to, uint32(len(field))), field...)
}
