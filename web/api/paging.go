package api

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"math"
	"slices"
	"sort"
	"strconv"
	"strings"

	"ajar/client"
	"ajar/fleet"
	"ajar/internal/refusal"
	"ajar/internal/xslices"
)

// Paging asks for one page of a list.
type Paging struct {
	Limit  int    `query:"limit" minimum:"1" maximum:"500" default:"100" doc:"The most items to return."`
	Cursor string `query:"cursor" maxLength:"1000" doc:"The previous page's next."`
}

var errCursor = refusal.Invalid("The cursor is not one that this list gave.")

// cursorPrefix tells a cursor from any other text that happens to be base64.
const cursorPrefix = "after "

// after is the key of the previous page's last item, or empty.
func (p Paging) after() (string, error) {
	decoded, err := base64.RawURLEncoding.DecodeString(p.Cursor)
	key, prefixed := strings.CutPrefix(string(decoded), cursorPrefix)
	if p.Cursor != "" && (err != nil || !prefixed) {
		return "", errCursor
	}
	return key, nil
}

// maxPageTextBytes is how much of people's text a page holds before it ends early.
const maxPageTextBytes = 1 << 20

// limitText lowers the limit for a page whose items have so many bytes of text each.
func (p *Paging) limitText(lengths []int) {
	total := 0
	for i, length := range lengths {
		total += length
		if total > maxPageTextBytes {
			p.Limit = i + 1
			return
		}
	}
}

// pageOf orders a whole list by a unique key and cuts one page from it. A cursor holds
// a key, not a place, so that nothing is skipped when earlier items go.
func pageOf[From, To any](p *Paging, all []From, key func(From) string, show func(From) To) (client.List[To], error) {
	type keyed struct {
		key  string
		item *From
	}
	sorted := make([]keyed, len(all))
	for i := range all {
		sorted[i] = keyed{key: key(all[i]), item: &all[i]}
	}
	slices.SortFunc(sorted, func(a, b keyed) int { return strings.Compare(a.key, b.key) })
	return pageOfSorted(p, sorted, func(k keyed) string { return k.key }, func(k keyed) To { return show(*k.item) })
}

// pageOfSorted is pageOf for a list that is in the order of its keys already.
func pageOfSorted[From, To any](
	p *Paging, all []From, key func(From) string, show func(From) To,
) (client.List[To], error) {
	after, err := p.after()
	start := sort.Search(len(all), func(i int) bool { return key(all[i]) > after })
	return firstPage(p, all[start:], key, show), err
}

// pageOfLog reads one page of rows that the database numbers, newest first.
func pageOfLog[From, To any](
	ctx context.Context, p *Paging, read func(ctx context.Context, before int64, limit int) ([]From, error),
	id func(From) int64, show func(From) To,
) (client.List[To], error) {
	after, cursorErr := p.after()
	before, numberErr := strconv.ParseInt(cmp.Or(after, "0"), 10, 64)
	if cursorErr != nil || numberErr != nil {
		return client.List[To]{}, errCursor
	}
	rows, err := read(ctx, before, p.Limit+1)
	return firstPage(p, rows, func(row From) string { return strconv.FormatInt(id(row), 10) }, show), err
}

// firstPage returns the start of a list, with a cursor if more follows.
func firstPage[From, To any](p *Paging, rest []From, key func(From) string, show func(From) To) client.List[To] {
	if len(rest) <= p.Limit {
		return client.List[To]{Items: xslices.Map(rest, show)}
	}
	next := base64.RawURLEncoding.EncodeToString([]byte(cursorPrefix + key(rest[p.Limit-1])))
	return client.List[To]{Items: xslices.Map(rest[:p.Limit], show), Next: next}
}

// oldestFirst and newestFirst make sort keys.
func oldestFirst(at fleet.Instant, id string) string { return fmt.Sprintf("%019d %s", at, id) }
func newestFirst(at fleet.Instant, id string) string { return oldestFirst(math.MaxInt64-at, id) }
