package api

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// strictJSON refuses duplicate names and invalid Unicode, which the standard decoder lets through.
var strictJSON = huma.Format{Marshal: writeJSON, Unmarshal: readJSON}

func writeJSON(w io.Writer, v any) error {
	data, err := json.Marshal(v, jsontext.AllowInvalidUTF8(true))
	if err == nil {
		_, _ = w.Write(append(data, '\n')) // which fails only if the caller has left
	}
	return err
}

// readJSON starts an error with the field in quotes, since huma passes on only the text.
func readJSON(data []byte, v any) error {
	if err := checkShape(data); err != nil {
		return err
	}
	err := json.Unmarshal(data, v)
	if bad, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("%.200q invalid JSON at byte %d: %w", fieldAt(bad.JSONPointer), bad.ByteOffset, bad.Err)
	}
	if bad, ok := errors.AsType[*json.SemanticError](err); ok {
		return fmt.Errorf("%.200q is out of range or of the wrong kind", fieldAt(bad.JSONPointer))
	}
	return err
}

// Decoding costs stack for each level and heap for each token, far beyond the bytes that they take.
// The largest real body, an order of 2,000 lines with an address, is well within both limits.
const (
	maxDepth  = 64
	maxTokens = 50_000
)

// checkShape leaves what is not JSON to the decoder, which explains it.
func checkShape(data []byte) error {
	if len(data) <= maxTokens && bytes.Count(data, []byte("["))+bytes.Count(data, []byte("{")) <= maxDepth {
		return nil
	}
	tokens := jsontext.NewDecoder(bytes.NewBuffer(data))
	for range maxTokens {
		if _, err := tokens.ReadToken(); err != nil {
			return nil //nolint:nilerr // the end, or the decoder's to report
		}
		if tokens.StackDepth() > maxDepth {
			return fmt.Errorf("%.200q is nested more than %d deep", outermost(tokens.StackPointer()), maxDepth)
		}
	}
	return fmt.Errorf("%.200q has too many values: a body may have %d names, values and brackets", outermost(tokens.StackPointer()), maxTokens)
}

func outermost(pointer jsontext.Pointer) string {
	for name := range pointer.Tokens() {
		return fieldAt(jsontext.Pointer("").AppendToken(name))
	}
	return wholeBody
}

// fieldAt turns "/lines/0/sku" into "lines[0].sku".
func fieldAt(pointer jsontext.Pointer) string {
	var location strings.Builder
	location.WriteString(wholeBody)
	for token := range pointer.Tokens() {
		if _, err := strconv.ParseUint(token, 10, 32); err == nil {
			location.WriteString("[" + token + "]")
		} else {
			location.WriteString("." + token)
		}
	}
	return fieldName(location.String())
}
