// Package fdlimit divides the process's file descriptors, so that neither probes nor visitors
// can take those that the database, the spool and alerts need.
package fdlimit

// Shares are how many sockets each part may hold. What they leave over is the reserve.
type Shares struct{ Probes, Visitors, Alerts int }

// ForServer divides the limit of a process that serves visitors, and may probe too.
func ForServer() Shares {
	n := limit()
	// Alerts may overshoot for a while, and idle connections are not counted, so theirs leaves much over.
	return Shares{Probes: n * 3 / 8, Visitors: n * 3 / 8, Alerts: n / 16}
}

// ForProber divides the limit of a process that only probes.
func ForProber() Shares {
	const minReserve = 48
	n := limit()
	reserve := min(max(n/16, minReserve), n/2)
	return Shares{Probes: n - reserve}
}

// maxDescriptors stands in where the system sets no limit, or a vast one.
const maxDescriptors = 1 << 16
