package api

import (
	"strings"

	"ajar/manage"
)

// Precondition lets a request change only the version that its sender has read (RFC 9110 §13.1).
type Precondition struct {
	IfMatch     string `header:"If-Match" doc:"The ETag that was read. If it is no longer current, the answer is 412 and nothing changes."`
	IfNoneMatch string `header:"If-None-Match" enum:"*" doc:"With *, nothing that exists is replaced."`
}

func (p Precondition) versions() []string {
	var versions []string
	if p.IfNoneMatch != "" {
		versions = append(versions, manage.Absent)
	}
	if p.IfMatch == "" {
		return versions
	}
	for tag := range strings.SplitSeq(p.IfMatch, ",") {
		// A proxy that compresses an answer marks its tag as weak.
		tag = strings.TrimPrefix(strings.TrimSpace(tag), "W/")
		versions = append(versions, strings.Trim(tag, `"`))
	}
	return versions
}

// versioned is an answer whose ETag a later change can send in If-Match.
type versioned[Body any] struct {
	ETag string `header:"ETag"`
	Body Body
}

func withVersion[Body any](version string, body Body) *versioned[Body] {
	return &versioned[Body]{ETag: `"` + version + `"`, Body: body}
}
