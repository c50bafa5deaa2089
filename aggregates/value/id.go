package value

import (
	"errors"
	"strings"
	"unicode"
	"unicode/utf8"
)

const maxIDLength = 64

// CheckID returns an error unless id may be a SKU or a customer's id.
func CheckID(id string) error {
	switch {
	case id == "" || utf8.RuneCountInString(id) > maxIDLength:
		return errors.New("must have 1 to 64 characters")
	case !utf8.ValidString(id) || strings.ContainsFunc(id, func(r rune) bool { return !unicode.IsPrint(r) }):
		return errors.New("must have only printable characters")
	case id[0] == ' ' || id[len(id)-1] == ' ':
		return errors.New("must not begin or end with a space")
	}
	return nil
}

var separators = strings.NewReplacer("%", "%25", "-", "%2D")

// Pair joins a customer's id and a SKU into one id that no other two give.
func Pair(customer, sku string) string { return separators.Replace(customer) + "-" + sku }
