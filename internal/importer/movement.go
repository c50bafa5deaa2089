package importer

import (
	"crypto/sha256"
	"strings"

	"github.com/google/uuid"
	"golang.org/x/text/unicode/norm"
)

// movementID names the deposit or receipt that a customer or product has under a label. It overlooks
// what retyping or a spreadsheet does to a label: letter case, spacing, the form of accents and
// a number's leading zeros. It must never change: a file from years ago has to give the same ids.
func movementID(kind, owner, label string) string {
	label = norm.NFC.String(strings.ToLower(strings.Join(strings.Fields(label), " ")))
	if label != "" && strings.Trim(label, "0123456789") == "" {
		label = "0" + strings.TrimLeft(label, "0")
	}
	return uuid.NewHash(sha256.New(), uuid.Nil, []byte("imported "+kind+"\x00"+owner+"\x00"+label), 8).String()
}
