package config

import (
	"crypto/sha256"
	"fmt"

	"ajar/fleet"
)

// DescribeSite returns a page's settings as the file has them, with its images as data: URLs.
func DescribeSite(s fleet.Site) SiteSpec {
	spec := SiteSpec{
		Title: s.Title, URL: s.URL, Zone: s.Zone, Accent: s.Accent, HideAnalysis: s.HideAnalysis,
		Logo: DescribeImage(s.Logo), Favicon: DescribeImage(s.Favicon),
		Language: s.Language, Theme: string(s.Theme), Intro: s.Intro, ReviewIncidents: s.ReviewIncidents,
	}
	for _, link := range s.Links {
		spec.Links = append(spec.Links, LinkSpec(link))
	}
	for _, c := range s.Components {
		spec.Components = append(spec.Components, describeComponent(c))
	}
	dropDefaults(&spec)
	return spec
}

// dropDefaults clears the keys that have the default which their tag declares.
func dropDefaults[T any](spec *T) {
	for _, k := range Keys[T]() {
		if k.Default != "" && k.Text(spec) == k.Default {
			k.field(spec).SetZero()
		}
	}
}

// SummariseSite is DescribeSite for comparing: it has the title always, and a few words for each image.
func SummariseSite(site fleet.Site) SiteSpec {
	withoutImages := site
	withoutImages.Logo = nil
	withoutImages.Favicon = nil
	spec := DescribeSite(withoutImages)
	spec.Title = site.Title
	spec.Logo = summariseImage(site.Logo)
	spec.Favicon = summariseImage(site.Favicon)
	return spec
}

func summariseImage(image *fleet.Logo) Image {
	if image == nil {
		return ""
	}
	digest := sha256.Sum256(image.Data)
	return Image(fmt.Sprintf("%s, %d bytes, %x", image.MediaType, len(image.Data), digest[:10]))
}
