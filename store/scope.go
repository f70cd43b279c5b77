package store

import "ajar/fleet"

// A scope says who a fleet or a destination belongs to: the name under which a file was applied, or one of these.
const (
	// ByHand is the scope of what was made in the dashboard, or by its own route in the API.
	ByHand = ""
	// Unclaimed is the scope of what may have come from a file, such as one that the operator has
	// released. No apply removes it, and the first that names it takes it.
	Unclaimed = "*"
)

// unclaimDestinations finishes the migration that added scopes.
func (q *queries) unclaimDestinations() {
	stored := map[OrgID][]fleet.Destination{}
	var org OrgID
	var body string
	q.query(`SELECT id, destinations FROM orgs`).each(func() {
		stored[org] = fromJSON[[]fleet.Destination](q, body)
	}, &org, &body)
	for org, destinations := range stored {
		for i := range destinations {
			destinations[i].Scope = Unclaimed
		}
		q.run(`UPDATE orgs SET destinations = ? WHERE id = ?`, q.toJSON(destinations), org)
	}
}
