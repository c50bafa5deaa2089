package api

import (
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
	err := json.Unmarshal(data, v)
	if bad, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("%.200q invalid JSON at byte %d: %w", fieldAt(bad.JSONPointer), bad.ByteOffset, bad.Err)
	}
	if bad, ok := errors.AsType[*json.SemanticError](err); ok {
		return fmt.Errorf("%.200q is out of range or of the wrong kind", fieldAt(bad.JSONPointer))
	}
	return err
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
