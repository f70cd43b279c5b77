package statuspage

import (
	"encoding/hex"
	"fmt"
	"math"
	"strings"
)

type colour [3]byte

var (
	defaultAccent = colour{0x3f, 0x51, 0xd6}
	black         = colour{}
	white         = colour{0xff, 0xff, 0xff}
	// The backgrounds of each theme that are hardest to read a link on.
	lightBackground = colour{0xee, 0xf0, 0xf3}
	darkBackground  = colour{0x22, 0x27, 0x31}
)

// legibleContrast is what WCAG 2 asks of body text at level AA.
const legibleContrast = 4.5

// accentStyle keeps the owner's colour for ornament, and for text takes the nearest
// shade of it that is legible in each theme.
func accentStyle(accent string) string {
	brand := defaultAccent
	if parsed, err := hex.DecodeString(strings.TrimPrefix(accent, "#")); err == nil && len(parsed) == len(brand) {
		brand = colour(parsed)
	}
	return fmt.Sprintf(":root{--brand:%s;--accent:%s}@media (prefers-color-scheme:dark){:root{--accent:%s}}",
		brand, brand.legibleOn(lightBackground, black), brand.legibleOn(darkBackground, white))
}

func (c colour) String() string { return "#" + hex.EncodeToString(c[:]) }

func (c colour) legibleOn(background, towards colour) colour {
	for share := 0.0; share < 1; share += 0.04 {
		if shade := c.mix(towards, share); shade.contrast(background) >= legibleContrast {
			return shade
		}
	}
	return towards
}

func (c colour) mix(other colour, share float64) colour {
	for i := range c {
		c[i] = byte(math.Round(float64(c[i])*(1-share) + float64(other[i])*share))
	}
	return c
}

// contrast and luminance are as WCAG 2 defines them.
func (c colour) contrast(other colour) float64 {
	a := c.luminance()
	b := other.luminance()
	return (max(a, b) + 0.05) / (min(a, b) + 0.05)
}

func (c colour) luminance() float64 {
	var sum float64
	for i, weight := range [3]float64{0.2126, 0.7152, 0.0722} {
		if channel := float64(c[i]) / 255; channel <= 0.04045 {
			sum += weight * channel / 12.92
		} else {
			sum += weight * math.Pow((channel+0.055)/1.055, 2.4)
		}
	}
	return sum
}
