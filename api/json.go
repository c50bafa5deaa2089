package api

import (
	"errors"
	"fmt"
	"io"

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

func readJSON(data []byte, v any) error {
	err := json.Unmarshal(data, v)
	if bad, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("invalid JSON at byte %d, in %.200q: %w", bad.ByteOffset, bad.JSONPointer, bad.Err)
	}
	if bad, ok := errors.AsType[*json.SemanticError](err); ok {
		return fmt.Errorf("the value of %.200q is out of range or of the wrong kind", bad.JSONPointer)
	}
	return err
}
