package dashboard

import "net/http"

// Routes lists each route's method and path, for tests that run the whole server and so cannot be in this package.
func Routes() (all []string) {
	for _, r := range routes() {
		method := http.MethodGet
		if r.action != nil {
			method = http.MethodPost
		}
		all = append(all, method+" /app"+r.path)
	}
	return all
}
