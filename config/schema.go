package config

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"github.com/danielgtaylor/huma/v2"
)

// Schema describes the object that a Map is in JSON.
func (Map[T]) Schema(r huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeObject, AdditionalProperties: r.Schema(reflect.TypeFor[T](), true, "")}
}

// Schema describes a host's object.
func (HostSpec) Schema(huma.Registry) *huma.Schema {
	standby := &huma.Schema{Type: huma.TypeBoolean, Description: "The host may be shut without degrading the fleet."}
	label := &huma.Schema{Type: huma.TypeString, Description: "A failure domain that the host shares with others, such as its cloud or region."}
	return &huma.Schema{Type: huma.TypeObject, Properties: map[string]*huma.Schema{"standby": standby}, AdditionalProperties: label}
}

// Schema describes a provider's list or map.
func (ProviderSpec) Schema(r huma.Registry) *huma.Schema {
	return anyOf(listOf(typed(huma.TypeString)), r.Schema(reflect.TypeFor[pinnedProvider](), true, ""))
}

func typed(name string) *huma.Schema           { return &huma.Schema{Type: name} }
func anyOf(forms ...*huma.Schema) *huma.Schema { return &huma.Schema{AnyOf: forms} }
func listOf(item *huma.Schema) *huma.Schema    { return &huma.Schema{Type: huma.TypeArray, Items: item} }
func oneOrList(item *huma.Schema) *huma.Schema { return anyOf(listOf(item), item) }
func textLike(pattern string) *huma.Schema {
	return &huma.Schema{Type: huma.TypeString, Pattern: pattern}
}
func refTo(name string) *huma.Schema { return &huma.Schema{Ref: definitions + name} }

const definitions = "#/definitions/"

// JSONSchema describes the file for editors. The types give its long forms, and loosen adds the short ones.
func JSONSchema() []byte {
	registry := huma.NewMapRegistry(definitions, huma.DefaultSchemaNamer)
	root := registry.Schema(reflect.TypeFor[FileSpec](), false, "")
	all := registry.Map()
	all["Text"] = &huma.Schema{Extensions: map[string]any{"type": []string{"string", "number", "boolean"}}}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if object := all[name]; object.Type == huma.TypeObject {
			loosenObject(object)
			object.Extensions = map[string]any{"patternProperties": map[string]bool{"^(x-|<<$)": true}}
		}
	}
	all["Fleet"], all["Timer"] = withKeys(all["Spec"], fleetKeys), withKeys(all["Spec"], timerKeys)
	root.Properties["fleets"].AnyOf[0].AdditionalProperties = refTo("Fleet")
	root.Properties["timers"].AnyOf[0].AdditionalProperties = refTo("Timer")
	delete(all, "Spec")
	delete(all, "FileSpec")
	root.Title = "Ajar's fleet file"
	root.Extensions["$schema"] = "http://json-schema.org/draft-07/schema#"
	root.Extensions["definitions"] = all
	text, _ := json.MarshalIndent(root, "", "  ") // it holds nothing that JSON cannot
	return append(text, '\n')
}

func withKeys(object *huma.Schema, keys []string) *huma.Schema {
	part := *object
	part.Properties = maps.Clone(object.Properties)
	maps.DeleteFunc(part.Properties, func(key string, _ *huma.Schema) bool { return !slices.Contains(keys, key) })
	return &part
}

func loosenObject(object *huma.Schema) {
	for key, property := range object.Properties {
		description := property.Description
		property.Description = ""
		forms := loosen(key, property)
		if len(forms.AnyOf) == 0 {
			forms = anyOf(forms)
		}
		forms.AnyOf = append(forms.AnyOf, typed("null"))
		forms.Description, object.Properties[key] = description, forms
	}
	if member, isMap := object.AdditionalProperties.(*huma.Schema); isMap {
		object.AdditionalProperties = loosen("", member)
	}
}

var timeKeys = []string{"interval", "timeout", "slow_after", "cert_warning", "period", "grace", "duration"}

// loosen adds the other ways in which the value of a key may be written.
func loosen(key string, s *huma.Schema) *huma.Schema {
	s.Nullable = false
	s.Format = ""
	switch {
	case key == "hosts" && s.Type == huma.TypeObject:
		loosenObject(s)
		s.AdditionalProperties = anyOf(s.AdditionalProperties.(*huma.Schema), typed("null"))
		return oneOrList(anyOf(s, refTo("Text")))
	case s.Type == huma.TypeArray:
		return oneOrList(loosen(key, s.Items))
	case s.Type == huma.TypeObject:
		loosenObject(s)
	case key == "targets":
		return anyOf(typed(huma.TypeString), s)
	case slices.Contains(timeKeys, key):
		return textLike(`^(\s*[0-9.]+\s*[a-zµ%]+)+\s*$|\$\{`)
	case s.Type == huma.TypeString:
		return refTo("Text")
	case key == "redirects":
		return anyOf(s, typed(huma.TypeBoolean), typed(huma.TypeString))
	case s.Type != "":
		return anyOf(s, typed(huma.TypeString)) // such as 99.9%, ipv6, yes or ${NAME}
	}
	for i, form := range s.AnyOf {
		s.AnyOf[i] = loosen(key, form)
	}
	return s
}
