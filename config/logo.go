package config

import (
	"bytes"
	"encoding/base64"
	"encoding/xml"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"golang.org/x/net/html/charset"

	"ajar/fleet"
)

func readLogo(v value) *fleet.Logo {
	sound := v.watch()
	data, err := logoBytes(v)
	switch mediaType := imageType(data[:min(len(data), maxLogoBytes)]); {
	case !v.given() || !sound():
	case err != nil:
		v.fail("%v", err)
	case len(data) > maxLogoBytes:
		v.fail("the image is over the limit of %s; use a smaller one", size(maxLogoBytes))
	case mediaType == "":
		v.fail("%s is not a PNG, JPEG, WebP or SVG image", v.shown())
	default:
		return &fleet.Logo{MediaType: mediaType, Data: data}
	}
	return nil
}

func logoBytes(v value) ([]byte, error) {
	// A data: URL may be longer than any other value.
	if v.is(scalar) && strings.HasPrefix(v.node.text, "data:") {
		_, encoded, found := strings.Cut(v.node.text, ";base64,")
		data, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(encoded), ""))
		if !found || err != nil {
			return nil, errors.New("it is not base64; write `data:image/png;base64,` and then the encoded image")
		}
		return data, nil
	}
	path, ok := v.text()
	switch {
	case !ok:
		return nil, nil
	case v.reader.ReadFile == nil:
		return nil, errors.New("a logo cannot be read from a file or a link here; give it as a data: URL")
	case strings.Contains(path, "://"):
		return nil, errors.New("the page makes no third-party request; save the image beside this file and give its name")
	}
	data, err := v.reader.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%w; give the image's path, starting from this file's folder", err)
	}
	return data, nil
}

// imageType goes by content, so that no other kind of file can be published as a logo.
func imageType(data []byte) string {
	switch sniffed := http.DetectContentType(data); sniffed {
	case "image/png", "image/jpeg", "image/webp":
		return sniffed
	}
	var root struct {
		XMLName xml.Name `xml:"svg"`
	}
	decoder := xml.NewDecoder(bytes.NewReader(data))
	decoder.Strict = false
	decoder.CharsetReader = charset.NewReaderLabel
	if decoder.Decode(&root) == nil {
		return "image/svg+xml"
	}
	return ""
}
