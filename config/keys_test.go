package config

import (
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestTheTypesAndTheReaderKnowTheSameKeys(t *testing.T) {
	for spec, read := range map[reflect.Type][]string{
		reflect.TypeFor[FileSpec]():        topKeys,
		reflect.TypeFor[SiteSpec]():        siteKeys,
		reflect.TypeFor[Spec]():            slices.Concat(fleetKeys, timerKeys),
		reflect.TypeFor[TargetSpec]():      targetKeys,
		reflect.TypeFor[WindowSpec]():      windowKeys,
		reflect.TypeFor[ProviderSpec]():    providerKeys,
		reflect.TypeFor[DestinationSpec](): destinationKeys(channels...),
	} {
		var tagged []string
		for _, field := range reflect.VisibleFields(spec) {
			if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); !field.Anonymous && key != "-" {
				tagged = append(tagged, key)
				if field.Tag.Get("doc") == "" {
					t.Errorf("%s.%s has no description", spec, field.Name)
				}
			}
		}
		slices.Sort(tagged)
		read = slices.Compact(slices.Sorted(slices.Values(read)))
		if !slices.Equal(tagged, read) {
			t.Errorf("%s has %v, but the reader takes %v", spec, tagged, read)
		}
	}
}
