package store

import (
	"context"
	"slices"
	"strings"

	"ajar/fleet"
	"ajar/fleet/wire"
)

// rowsPerLookup keeps each query short, and its parameters few enough for both databases.
const rowsPerLookup = 500

// TimedReport is a stored report with its findings and timings read.
type TimedReport struct {
	Region   int64
	Revision int64
	// Findings are shared, and must not be changed.
	Findings *fleet.Findings
	// Timings has one entry for each of Findings.Doors.
	Timings []fleet.Timing
}

// TimedReports reads the reports of many rounds in a few queries. It leaves out any whose findings have been deleted.
func (s *Store) TimedReports(ctx context.Context, rounds []RoundKey) (map[RoundKey][]TimedReport, error) {
	timed := make(map[RoundKey][]TimedReport, len(rounds))
	err := s.readDirect(ctx, "reading timings", func(q *queries) {
		for chunk := range slices.Chunk(rounds, rowsPerLookup) {
			reports := q.reportsOfRounds(chunk)
			findings := s.findingsOf(q, reports)
			for _, r := range reports {
				found := findings[r.Digest]
				if found == nil {
					continue
				}
				timings, err := wire.DecodeTimings(r.Timings, len(found.Doors))
				q.fail(err)
				report := TimedReport{Region: r.Region, Revision: r.Revision, Findings: found, Timings: timings}
				timed[r.RoundKey] = append(timed[r.RoundKey], report)
			}
		}
	})
	if err != nil {
		return nil, err
	}
	return timed, nil
}

func (q *queries) reportsOfRounds(rounds []RoundKey) (reports []Report) {
	rows := make([]string, len(rounds))
	for i, key := range rounds {
		rows[i] = numbers([]int64{int64(key.Round.Start), int64(key.Fleet), int64(key.Round.End)})
	}
	var r Report
	var fleetID, start, end int64
	var digest []byte
	q.query(`WITH wanted (round_start, fleet_id, round_end) AS (VALUES `+strings.Join(rows, ",")+`)
		SELECT r.fleet_id, r.round_start, r.round_end, r.region_id, r.revision, r.digest, r.timings
		FROM wanted w CROSS JOIN reports r
		WHERE r.round_start = w.round_start AND r.fleet_id = w.fleet_id AND r.round_end = w.round_end`).
		each(func() {
			r.RoundKey = roundKey(fleetID, start, end)
			copy(r.Digest[:], digest)
			reports = append(reports, r)
		}, &fleetID, &start, &end, &r.Region, &r.Revision, &digest, &r.Timings)
	return reports
}

// findingsOf reads the reports' findings through the cache. An aggregator has seen few of those that others judge.
func (s *Store) findingsOf(q *queries, reports []Report) map[wire.Digest]*fleet.Findings {
	findings := make(map[wire.Digest]*fleet.Findings, len(reports))
	missing := map[int64][]any{}
	for _, r := range reports {
		if _, listed := findings[r.Digest]; listed {
			continue
		}
		findings[r.Digest] = s.findings.get(r.Digest)
		if findings[r.Digest] == nil {
			day := r.FindingsKey().Day
			missing[day] = append(missing[day], r.Digest[:])
		}
	}
	var digest, body []byte
	decode := func() {
		decoded, err := s.DecodeFindings(wire.Digest(digest), body)
		q.fail(err)
		findings[wire.Digest(digest)] = decoded
	}
	for day, digests := range missing {
		for chunk := range slices.Chunk(digests, rowsPerLookup) {
			q.query(`SELECT digest, body FROM findings WHERE day = ? AND digest IN `+placeholders(len(chunk)),
				append([]any{day}, chunk...)...).each(decode, &digest, &body)
		}
	}
	return findings
}
