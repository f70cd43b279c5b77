package store

// An export is a gzip stream of CBOR values: a dumpHeader, then for each table a dumpTable,
// one array for each row and an empty array, and last a dumpTable with no name. It holds
// no time of its own, so the same data always gives the same bytes.

const dumpFormat = "ajar export"

type dumpHeader struct {
	Format string `cbor:"format"`
	// Schema is the version of the database that was exported.
	Schema int `cbor:"schema"`
}

type dumpTable struct {
	Name    string   `cbor:"table"`
	Columns []string `cbor:"columns"`
}

// Progress hears how many rows have been copied so far, and of which table the last was.
type Progress func(table string, rows int64)

// progressInterval is how many rows pass between calls to a Progress.
const progressInterval = 5000

type dumpedTable struct {
	name, order string
	// omit are the columns that stay behind.
	omit []string
}

// A queue's id only orders its rows, and each database gives out its own.
var queueID = []string{"id"}

// undumped lists the tables about running processes, in this schema and in earlier ones, children first.
// No dumped table refers to them.
var undumped = []string{"claims", "judges", "lease", "latency_shards", "receipts", "uploads"}

// dumped lists every other table, parents first.
var dumped = []dumpedTable{
	{name: "installation", order: "id"},
	{name: "shards", order: "id", omit: []string{"holder", "fence"}},
	{name: "files", order: "digest"},
	{name: "orgs", order: "id"},
	{name: "pages", order: "slug"},
	{name: "reserved", order: "kind, digest"},
	{name: "users", order: "id"},
	{name: "identities", order: "issuer, subject"},
	{name: "sessions", order: "hash"},
	{name: "factors", order: "id"},
	{name: "recovery_codes", order: "user_id, hash"},
	{name: "known_networks", order: "user_id, digest"},
	{name: "allowances", order: "digest"},
	{name: "links", order: "hash"},
	{name: "members", order: "org_id, user_id"},
	{name: "founders", order: "org_id"},
	{name: "invitations", order: "id"},
	{name: "tokens", order: "id"},
	{name: "regions", order: "id"},
	{name: "probers", order: "region_id, id"},
	{name: "fleets", order: "id"},
	{name: "revisions", order: "fleet_id, revision"},
	{name: "check_ins", order: "fleet_id"},
	{name: "signals", order: "fleet_id, at, kind"},
	{name: "spans", order: "fleet_id, span_start"},
	{name: "evidence", order: "fleet_id, round_start"},
	{name: "standings", order: "fleet_id"},
	{name: "verdicts", order: "fleet_id"},
	{name: "ledgers", order: "fleet_id"},
	{name: "latencies", order: "fleet_id"},
	{name: "latency_steps", order: "fleet_id, tier, step_start"},
	{name: "incidents", order: "id"},
	{name: "incident_notes", order: "id"},
	{name: "imported_history", order: "org_id, fleet_id, component"},
	{name: "imported_once", order: "org_id, digest"},
	{name: "registrations", order: "domain"},
	{name: "domain_warnings", order: "org_id, domain"},
	{name: "subscribers", order: "token"},
	{name: "unsubscribed", order: "digest"},
	{name: "told", order: "page"},
	{name: "audit", order: "id", omit: queueID},
	{name: "alerts", order: "id"},
	{name: "deliveries", order: "id", omit: queueID},
	{name: "alarms", order: "id", omit: queueID},
	{name: "attributions", order: "alert_id"},
	{name: "groupings", order: "org_id, destination"},
	{name: "acknowledgements", order: "alert_id"},
	{name: "mutes", order: "org_id, fleet_id"},
	{name: "held_alarms", order: "alert_id"},
	{name: "reminders", order: "alert_id, destination"},
	{name: "follow_ups", order: "org_id"},
	{name: "unconfirmed", order: "alert_id, destination"},
	{name: "former_destinations", order: "org_id, destination"},
	{name: "former_labels", order: "org_id, destination"},
	{name: "failing_destinations", order: "org_id, destination"},
	{name: "letters", order: "id"},
	{name: "findings", order: "day, digest"},
	{name: "reports", order: "round_start, fleet_id, round_end, region_id"},
	{name: "arrivals", order: "id", omit: queueID},
	{name: "latency_abandoned", order: "fleet_id"},
	{name: "latency_queue", order: "id", omit: queueID},
	{name: "latency_backfill", order: "next_start"},
}

// columns lists a table's columns, or nothing if it does not exist.
func (q *queries) columns(table string) []string {
	if !q.hasTable(table) {
		return nil
	}
	rows, err := q.on.QueryContext(q.ctx, `SELECT * FROM `+table+` LIMIT 0`)
	q.fail(err)
	if err != nil {
		return nil
	}
	defer rows.Close()
	names, err := rows.Columns()
	q.fail(err)
	q.fail(rows.Err())
	return names
}
