package database

import (
	"encoding/binary"
	"slices"

	"github.com/jackc/pgx/v5/pgtype"
)

// Batches travel as arrays, and pgx allocates for each element of one. This is a short cut for the two commonest kinds.
func registerArrays(types *pgtype.Map) {
	register(types, pgtype.TextArrayOID, func(s string) int { return len(s) }, func(to []byte, s string) []byte { return append(to, s...) })
	register(types, pgtype.Int8ArrayOID, func(int64) int { return 8 }, func(to []byte, n int64) []byte { return binary.BigEndian.AppendUint64(to, uint64(n)) })
}

func register[E any](types *pgtype.Map, oid uint32, size func(E) int, put func([]byte, E) []byte) {
	usual, _ := types.TypeForOID(oid)
	types.RegisterType(&pgtype.Type{Name: usual.Name, OID: oid, Codec: &arrayOf[E]{usual.Codec.(*pgtype.ArrayCodec), size, put}})
}

type arrayOf[E any] struct {
	*pgtype.ArrayCodec
	size func(E) int
	put  func([]byte, E) []byte
}

func (a *arrayOf[E]) PlanEncode(types *pgtype.Map, oid uint32, format int16, value any) pgtype.EncodePlan {
	if _, fits := value.([]E); fits && format == pgtype.BinaryFormatCode {
		return a
	}
	return a.ArrayCodec.PlanEncode(types, oid, format, value)
}

func (a *arrayOf[E]) Encode(value any, to []byte) ([]byte, error) {
	elements := value.([]E)
	header := [...]uint32{1, 0, a.ElementType.OID, uint32(len(elements)), 1} // one dimension, no NULL, counted from 1
	length := 4 * (len(header) + len(elements))
	for _, e := range elements {
		length += a.size(e)
	}
	to = slices.Grow(to, length)
	for _, field := range header {
		to = binary.BigEndian.AppendUint32(to, field)
	}
	for _, e := range elements {
		to = a.put(binary.BigEndian.AppendUint32(to, uint32(a.size(e))), e)
	}
	return to, nil
}
