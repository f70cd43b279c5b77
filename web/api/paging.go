package api

import (
	"encoding/base64"
	"fmt"
	"math"
	"slices"
	"sort"
	"strconv"
	"strings"

	"ajar/fleet"
	"ajar/internal/refusal"
)

// Paging asks for one page of a list.
type Paging struct {
	Limit  int    `query:"limit" minimum:"1" maximum:"500" default:"100" doc:"The most items to return."`
	Cursor string `query:"cursor" maxLength:"1000" doc:"The previous page's next."`
}

// List is one page of a list.
type List[T any] struct {
	Items []T    `json:"items" nullable:"false"`
	Next  string `json:"next,omitempty" doc:"The cursor of the next page. The last page has none."`
}

var errCursor = refusal.Invalid("The cursor is not one that this list gave.")

// The mark tells a cursor from any other text that happens to be base64.
const cursorMark = "after "

// after is the key of the previous page's last item, or empty.
func (p Paging) after() (string, error) {
	decoded, err := base64.RawURLEncoding.DecodeString(p.Cursor)
	key, marked := strings.CutPrefix(string(decoded), cursorMark)
	if p.Cursor != "" && (err != nil || !marked) {
		return "", errCursor
	}
	return key, nil
}

// maxPageText is how much of people's text a page holds before it ends early.
const maxPageText = 1 << 20

// fit lowers the limit for a page whose items have so many bytes of text each.
func (p *Paging) fit(lengths []int) {
	total := 0
	for i, length := range lengths {
		total += length
		if total > maxPageText {
			p.Limit = i + 1
			return
		}
	}
}

// pageOf orders a whole list by a unique key and cuts one page from it. A cursor holds
// a key, not a place, so that nothing is skipped when earlier items go.
func pageOf[From, To any](p *Paging, all []From, key func(From) string, show func(From) To) (List[To], error) {
	type keyed struct {
		key  string
		item *From
	}
	sorted := make([]keyed, len(all))
	for i := range all {
		sorted[i] = keyed{key(all[i]), &all[i]}
	}
	slices.SortFunc(sorted, func(a, b keyed) int { return strings.Compare(a.key, b.key) })
	return pageOfSorted(p, sorted, func(k keyed) string { return k.key }, func(k keyed) To { return show(*k.item) })
}

// pageOfSorted is pageOf for a list that is in the order of its keys already.
func pageOfSorted[From, To any](p *Paging, all []From, key func(From) string, show func(From) To) (List[To], error) {
	after, err := p.after()
	return cut(p, all[sort.Search(len(all), func(i int) bool { return key(all[i]) > after }):], key, show), err
}

// pageOfLog reads one page of rows that the database numbers, newest first.
func pageOfLog[From, To any](p *Paging, read func(before int64, most int) ([]From, error), id func(From) int64, show func(From) To) (List[To], error) {
	after, err := p.after()
	before, notNumber := strconv.ParseInt(after, 10, 64)
	if err != nil || after != "" && notNumber != nil {
		return List[To]{}, errCursor
	}
	rows, err := read(before, p.Limit+1)
	return cut(p, rows, func(row From) string { return strconv.FormatInt(id(row), 10) }, show), err
}

func cut[From, To any](p *Paging, rest []From, key func(From) string, show func(From) To) List[To] {
	if len(rest) <= p.Limit {
		return List[To]{Items: each(rest, show)}
	}
	return List[To]{Items: each(rest[:p.Limit], show), Next: base64.RawURLEncoding.EncodeToString([]byte(cursorMark + key(rest[p.Limit-1])))}
}

func oldestFirst(at fleet.Instant, id string) string { return fmt.Sprintf("%019d %s", at, id) }
func newestFirst(at fleet.Instant, id string) string { return oldestFirst(math.MaxInt64-at, id) }
