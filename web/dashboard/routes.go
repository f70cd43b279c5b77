package dashboard

import (
	"slices"
	"strings"

	"ajar/account"
	"ajar/store"
)

// Who a route is for, below the roles of an organisation.
const (
	anybody  store.Role = -1
	signedIn store.Role = 0
)

type handler func(*visit) error

// route is one address under /app.
type route struct {
	path string
	need store.Role
	// act takes a posted form. If it fails, page is shown with the reason and what was typed.
	act, page handler
}

func get(path string, need store.Role, page handler) route {
	return route{path: path, need: need, page: page}
}

func post(path string, need store.Role, act, page handler) route {
	return route{path: path, need: need, act: act, page: page}
}

// both is a page whose form posts to its own address.
func both(path string, need store.Role, act, page handler) []route {
	return []route{get(path, need, page), post(path, need, act, page)}
}

func routes() []route {
	inOrg := slices.Concat(fleetRoutes(), responseRoutes(), teamRoutes())
	for i := range inOrg {
		inOrg[i].path = "/o/:org" + inOrg[i].path
	}
	return append(accountRoutes(), inOrg...)
}

func accountRoutes() []route {
	return slices.Concat(
		both("/setup/:token", anybody, setUp, showSetup),
		both("/sign-in", anybody, signIn, showSignIn),
		both("/sign-up", anybody, signUp, showSignUp),
		both("/forgot", anybody, askReset, showForgot),
		both("/reset/:token", anybody, reset, showReset),
		both("/invite/:token", anybody, acceptInvitation, showInvitation),
		both("/verify/:token", signedIn, verify, showVerify),
		[]route{
			get("/oidc", anybody, beginOIDC),
			get(strings.TrimPrefix(account.OIDCCallback, "/app"), anybody, finishOIDC),
			get("", signedIn, land),
			get("/", signedIn, land),
			post("/sign-out", anybody, signOut, showSignIn),
			get("/account", signedIn, showAccount),
			post("/account/password", signedIn, changePassword, showAccount),
			post("/account/verify", signedIn, askVerification, showAccount),
			post("/account/organisations", signedIn, addOrg, showAccount),
			post("/account/leave/:org", signedIn, leave, showAccount),
			post("/account/delete", signedIn, deleteAccount, showAccount),
		})
}

func fleetRoutes() []route {
	return slices.Concat(
		both("/new/fleet", store.Editor, saveProposals, showSurvey),
		both("/new/form", store.Editor, addByForm, showNewForm),
		both("/new/yaml", store.Editor, addByYAML, showNewYAML),
		both("/new/timer", store.Editor, addTimer, showNewTimer),
		both("/fleets/:fleet/edit", store.Editor, saveByForm, showForm),
		[]route{
			get("", store.Viewer, showHome),
			post("/new/survey", store.Editor, lookUp, showSurvey),
			get("/fleets", store.Viewer, showFleets),
			get("/timers", store.Viewer, showTimers),
			get("/fleets/:fleet", store.Viewer, showFleet),
			get("/fleets/:fleet/:date", store.Viewer, showDay),
			get("/fleets/:fleet/doors/:door", store.Viewer, showDoor),
			get("/fleets/:fleet/yaml", store.Viewer, showYAML),
			post("/fleets/:fleet/yaml", store.Editor, saveByYAML, showYAML),
			post("/fleets/:fleet/delete", store.Editor, deleteFleet, showFleet),
			get("/certificates", store.Viewer, showCertificates),
			get("/regions", store.Viewer, showRegions),
		})
}

func responseRoutes() []route {
	return slices.Concat(
		both("/new/incident", store.Editor, openIncident, showNewIncident),
		both("/new/destination/:channel", store.Editor, addDestination, showNewDestination),
		both("/destinations/:id", store.Editor, editDestination, showDestination),
		both("/new/page", store.Editor, addPage, showNewPage),
		both("/pages/:page", store.Editor, savePage, showPage),
		[]route{
			get("/incidents", store.Viewer, showIncidents),
			get("/incidents/:id", store.Viewer, showIncident),
			post("/incidents/:id", store.Editor, updateIncident, showIncident),
			get("/maintenance", store.Viewer, showMaintenance),
			post("/maintenance", store.Editor, startMaintenance, showMaintenance),
			post("/maintenance/:fleet/end", store.Editor, endMaintenance, showMaintenance),
			post("/maintenance/:fleet/cancel", store.Editor, cancelPlan, showMaintenance),
			get("/destinations", store.Viewer, showDestinations),
			post("/destinations/:id/test", store.Editor, testDestination, showDestinations),
			post("/destinations/:id/delete", store.Editor, deleteDestination, showDestinations),
			get("/deliveries", store.Viewer, showDeliveries),
			post("/deliveries/:id", store.Editor, redeliver, showDeliveries),
			get("/pages", store.Viewer, showPages),
			post("/pages/:page/prove", store.Editor, proveDomain, showPage),
			post("/pages/:page/delete", store.Editor, deletePage, showPage),
		})
}

func teamRoutes() []route {
	return append(both("/tokens", store.Editor, addToken, showTokens),
		post("/tokens/:id/revoke", store.Editor, revokeToken, showTokens),
		get("/members", store.Viewer, showMembers),
		post("/members/:id/role", store.Owner, setRole, showMembers),
		post("/members/:id/remove", store.Owner, removeMember, showMembers),
		post("/invitations", store.Owner, invite, showMembers),
		post("/invitations/:id/revoke", store.Owner, revokeInvitation, showMembers),
		get("/audit", store.Owner, showAudit),
		get("/settings", store.Viewer, showSettings),
		post("/settings/name", store.Owner, rename, showSettings),
		post("/settings/export", store.Owner, export, showSettings),
		post("/settings/delete", store.Owner, deleteOrg, showSettings),
	)
}
