package importer

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"ajar/internal/printable"
)

// Text returns the file without its byte-order mark, and in UTF-8 if it had one.
func (f File) Text() ([]byte, error) {
	data, err := f.Read()
	if err != nil {
		return nil, err
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return data, err
}

// DecodeJSON reads a file that a program wrote, which may be larger than a config. Its error names the line.
func (f File) DecodeJSON(into any) error {
	data, err := f.Text()
	if err != nil {
		return err
	}
	line := func(offset int64) int { return 1 + bytes.Count(data[:offset], []byte("\n")) }
	err = json.Unmarshal(data, into)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("%s:%d: it is not JSON, or was cut short: %w", f.Name, line(syntax.Offset), err)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s:%d: `.%s` cannot be a JSON %s", f.Name, line(wrong.Offset), wrong.Field, wrong.Value)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", f.Name, err)
	}
	return nil
}

// MakeLiteral applies Literal to every value in a part of a fleet file, for a source that has no variables.
func MakeLiteral[T any](part *T) { replaceTexts(reflect.ValueOf(part).Elem(), Literal) }

func replaceTexts(v reflect.Value, replace func(string) string) {
	switch v.Kind() {
	case reflect.String:
		v.SetString(replace(v.String()))
	case reflect.Struct:
		for _, field := range v.Fields() {
			replaceTexts(field, replace)
		}
	case reflect.Slice:
		for i := range v.Len() {
			replaceTexts(v.Index(i), replace)
		}
	case reflect.Map:
		for _, key := range v.MapKeys() {
			v.SetMapIndex(key, reflect.ValueOf(replace(v.MapIndex(key).String())))
		}
	default:
	}
}

// OneLine fits any text to a title or a description.
func OneLine(text string, limit int) string {
	return printable.Line(strings.Join(strings.Fields(text), " "), limit)
}
