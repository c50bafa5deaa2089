package importer

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxFileBytes = 256 << 20
	maxLineBytes = 1 << 20
	maxRows      = 1_000_000
)

// A Format settles what a file cannot say of itself. Its tags make each field a flag.
type Format struct {
	Encoding string `env:"-" placeholder:"NAME" help:"Of a file that is not UTF-8 and has no byte-order mark, such as windows-1252."`
	Decimal  Mark   `env:"-" placeholder:"point|comma" help:"The decimal mark, where the file's numbers leave it open."`
}

// Validate names the option that is wrong.
func (f Format) Validate() error {
	if f.Decimal != "" && f.Decimal != Point && f.Decimal != Comma {
		return fmt.Errorf("--decimal must be point or comma, not %q", f.Decimal)
	}
	_, err := f.decoder()
	return err
}

func (f Format) decoder() (transform.Transformer, error) {
	encoding, err := htmlindex.Get(cmp.Or(f.Encoding, "utf-8"))
	if err != nil {
		return nil, fmt.Errorf("--encoding %q is unknown; try windows-1252, macintosh, shift_jis or utf-16le", f.Encoding)
	}
	return unicode.BOMOverride(encoding.NewDecoder()), nil
}

// text returns a file's text, with "\n" for every line break.
func (f Format) text(file io.Reader) (string, error) {
	decoder, err := f.decoder()
	if err != nil {
		return "", err
	}
	limited := &io.LimitedReader{R: file, N: maxFileBytes + 1}
	var decoded strings.Builder
	if _, err := io.Copy(&decoded, transform.NewReader(limited, decoder)); err != nil {
		return "", err
	}
	if limited.N == 0 {
		return "", fmt.Errorf("the file is larger than %d MiB; split it", maxFileBytes>>20)
	}
	text := strings.ReplaceAll(strings.ReplaceAll(decoded.String(), "\r\n", "\n"), "\r", "\n")
	return text, f.checkLines(text)
}

// checkLines finds what the decoder could not read, which it has replaced, and what no text holds.
func (f Format) checkLines(text string) error {
	number := 0
	for line := range strings.Lines(text) {
		number++
		if strings.ContainsRune(line, '\uFFFD') || strings.ContainsRune(line, 0) {
			return fmt.Errorf(`line %d is not %s text: %.80q; save the file as "CSV UTF-8", or name its encoding, as in --encoding windows-1252`,
				number, cmp.Or(f.Encoding, "UTF-8"), strings.TrimSpace(line))
		}
		if len(line) > maxLineBytes {
			return fmt.Errorf("line %d is longer than %d MiB", number, maxLineBytes>>20)
		}
	}
	return nil
}
